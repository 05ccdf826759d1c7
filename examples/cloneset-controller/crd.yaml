apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clonesets.examples.keelson.dev
spec:
  group: examples.keelson.dev
  scope: Namespaced
  names: { kind: CloneSet, plural: clonesets }
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.labelSelector
      additionalPrinterColumns:
        - { name: Desired, type: integer, jsonPath: .spec.replicas }
        - { name: Current, type: integer, jsonPath: .status.replicas }
        - { name: Updated, type: integer, jsonPath: .status.updatedReplicas }
        - { name: Available, type: integer, jsonPath: .status.availableReplicas }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          description: Keeps a number of interchangeable pods running, each with volume claims of its own.
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties:
                # With an instance id, it still fits the 63 characters of a host name.
                name: { type: string, maxLength: 52 }
            spec:
              type: object
              required: [selector, template]
              properties:
                replicas: { type: integer, minimum: 0, maximum: 10000, default: 1 }
                selector:
                  description: The pods that belong to the set. It must match the template's labels.
                  type: object
                  required: [matchLabels]
                  x-kubernetes-validations:
                    - { rule: self == oldSelf, message: the selector cannot be changed }
                  properties:
                    matchLabels:
                      type: object
                      minProperties: 1
                      additionalProperties: { type: string }
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: { type: string }
                          operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                          values: { type: array, items: { type: string } }
                template:
                  description: The labels, annotations and spec of each pod. A change replaces the pods.
                  type: object
                  required: [spec]
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    spec: { type: object, x-kubernetes-preserve-unknown-fields: true }
                volumeClaimTemplates:
                  description: Each pod gets a claim from each of these, as a volume with the template's name.
                  type: array
                  items:
                    type: object
                    required: [metadata, spec]
                    properties:
                      metadata:
                        type: object
                        required: [name]
                        properties:
                          name: { type: string }
                          labels: { type: object, additionalProperties: { type: string } }
                          annotations: { type: object, additionalProperties: { type: string } }
                      spec: { type: object, x-kubernetes-preserve-unknown-fields: true }
                maxUnavailable:
                  description: A rollout deletes no available pod while this many are unavailable.
                  type: integer
                  minimum: 1
                  default: 1
                minReadySeconds:
                  description: How long a pod must be ready before it counts as available.
                  type: integer
                  minimum: 0
                  default: 0
                revisionHistoryLimit:
                  description: How many revisions that no pod uses are kept.
                  type: integer
                  minimum: 0
                  default: 10
            status:
              type: object
              properties:
                observedGeneration: { type: integer, format: int64 }
                replicas: { type: integer }
                readyReplicas: { type: integer }
                availableReplicas: { type: integer }
                updatedReplicas: { type: integer }
                updateRevision: { type: string }
                labelSelector: { type: string }
