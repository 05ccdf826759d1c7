# Three replicas, of which one may be down at a time.
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: default }
spec:
  replicas: 3
  # Two copies never run side by side, so these are evicted within their budget, not surged.
  strategy: { type: Recreate }
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: web, image: web }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web, namespace: default }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: web } } }
---
# One replica that must never be down. kubectl drain waits for it for ever.
apiVersion: apps/v1
kind: Deployment
metadata: { name: checkout, namespace: default }
spec:
  replicas: 1
  selector: { matchLabels: { app: checkout } }
  template:
    metadata: { labels: { app: checkout } }
    spec: { containers: [{ name: checkout, image: checkout }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: checkout, namespace: default }
spec: { minAvailable: 1, selector: { matchLabels: { app: checkout } } }
---
apiVersion: v1
kind: Service
metadata: { name: checkout, namespace: default }
spec: { selector: { app: checkout }, ports: [{ port: 80 }] }
---
# It cannot be surged, and is too large for the other two nodes.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db, namespace: default }
spec:
  replicas: 1
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { containers: [{ name: db, image: db, resources: { requests: { memory: 16Gi } } }] }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: logs, namespace: default }
spec:
  selector: { matchLabels: { app: logs } }
  template:
    metadata: { labels: { app: logs } }
    spec: { containers: [{ name: logs, image: logs }] }
