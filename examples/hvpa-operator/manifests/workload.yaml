apiVersion: apps/v1
kind: Deployment
metadata: { name: hvpa-controller, namespace: hvpa-system }
spec:
  replicas: 2
  selector:
    matchLabels: { app: hvpa-controller }
  template:
    metadata:
      labels: { app: hvpa-controller }
    spec:
      serviceAccountName: hvpa-controller
      containers:
        - name: operator
          # Yours: Node 24 with this repository installed, and node examples/hvpa-operator/src/main.ts as its entry point.
          image: hvpa-operator
          args: [--leader-elect, --health-port=8081]
          ports:
            - { name: metrics, containerPort: 9569 }
            - { name: health, containerPort: 8081 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
          readinessProbe:
            httpGet: { path: /readyz, port: health }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
