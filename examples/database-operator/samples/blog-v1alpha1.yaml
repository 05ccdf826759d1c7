apiVersion: examples.keelson.dev/v1alpha1
kind: Database
metadata:
  name: blog
spec:
  version: 16
  size: 1Gi
  keepData: false
