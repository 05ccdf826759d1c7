apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodemaintenances.examples.keelson.dev
spec:
  group: examples.keelson.dev
  scope: Cluster
  names:
    kind: NodeMaintenance
    plural: nodemaintenances
    singular: nodemaintenance
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - { name: State, type: string, jsonPath: '.status.conditions[?(@.type=="Drained")].reason' }
        - { name: Remaining, type: integer, jsonPath: .status.remainingPods }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Takes the node of the same name out of service, for as long as it exists.
          type: object
          properties:
            spec:
              type: object
              properties:
                force:
                  description: Evict pods that nothing will recreate. Disruption budgets still hold.
                  type: boolean
                deleteEmptyDirData:
                  description: Evict pods with emptyDir volumes, whose data is lost.
                  type: boolean
            status:
              type: object
              properties:
                remainingPods:
                  description: How many pods must still leave the node.
                  type: integer
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ['True', 'False', Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer }
                      lastTransitionTime: { type: string, format: date-time }
