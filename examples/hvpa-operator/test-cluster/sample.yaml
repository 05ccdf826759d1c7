apiVersion: apps/v1
kind: Deployment
metadata: { name: shop, namespace: default }
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: app
          image: shop
          resources:
            requests: { cpu: 500m, memory: 1G }
---
apiVersion: autoscaling.k8s.io/v1alpha1
kind: Hvpa
metadata: { name: shop, namespace: default }
spec:
  targetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  weightBasedScalingIntervals:
    - { vpaWeight: 100 }
  hpa:
    deploy: false
    selector:
      matchLabels: { hvpa: shop }
    template:
      metadata:
        labels: { hvpa: shop }
      spec: { maxReplicas: 1 }
  vpa:
    deploy: true
    selector:
      matchLabels: { hvpa: shop }
    template:
      metadata:
        labels: { hvpa: shop }
    scaleUp: { stabilizationDuration: 3m }
    scaleDown: { stabilizationDuration: 1h }
