apiVersion: v1
kind: Namespace
metadata:
  name: database-operator
  labels: { pod-security.kubernetes.io/enforce: restricted }
