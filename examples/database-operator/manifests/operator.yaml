apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: database-operator
  name: database-operator
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: database-operator }
  template:
    metadata:
      labels: { app.kubernetes.io/name: database-operator }
    spec:
      serviceAccountName: database-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: database-operator }
      containers:
        - name: operator
          image: example.com/database-operator:0.1.0
          env: [{ name: BIND_ADDRESS, value: '0.0.0.0' }]
          ports:
            - { name: webhooks, containerPort: 9443 }
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 10
          # The Service routes to a pod for a moment after its deletion.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
# While no replica runs, nobody can write a Database.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: database-operator
  name: database-operator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: database-operator }
