apiVersion: examples.keelson.dev/v1
kind: Database
metadata:
  name: shop
spec:
  version: 17
  storage: { size: 10Gi }
  backup: {}
