apiVersion: examples.keelson.dev/v1
kind: CloneSet
metadata: { namespace: default, name: web }
spec:
  replicas: 6
  maxUnavailable: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - { name: web, image: 'nginx:1.27' }
