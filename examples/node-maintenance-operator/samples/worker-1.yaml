apiVersion: examples.keelson.dev/v1
kind: NodeMaintenance
metadata:
  name: worker-1 # the node
