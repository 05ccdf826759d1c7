# The schema checks types only. The controller checks the rest, and reports in status.lastError.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hvpas.autoscaling.k8s.io
  annotations:
    # The server demands this of every CRD in a k8s.io group.
    api-approved.kubernetes.io: unapproved, kept for compatibility with existing Hvpa objects
spec:
  group: autoscaling.k8s.io
  scope: Namespaced
  names: { kind: Hvpa, listKind: HvpaList, plural: hvpas, singular: hvpa }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.targetSelector
      additionalPrinterColumns:
        - { name: Kind, type: string, jsonPath: .spec.targetRef.kind }
        - { name: Target, type: string, jsonPath: .spec.targetRef.name }
        - { name: Scaled, type: date, jsonPath: .status.lastScaling.lastScaleTime }
        - { name: Error, type: string, jsonPath: .status.lastError.description }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          type: object
          description: Scales one workload both horizontally and vertically.
          properties:
            spec:
              type: object
              required: [targetRef]
              properties:
                targetRef: &reference
                  type: object
                  required: [kind, name]
                  properties:
                    apiVersion: { type: string }
                    kind: { type: string }
                    name: { type: string }
                replicas: { type: integer, format: int32 }
                maintenanceTimeWindow:
                  type: object
                  description: Two times of day, each as HHMMSS+hhmm.
                  required: [begin, end]
                  properties: { begin: { type: string }, end: { type: string } }
                weightBasedScalingIntervals:
                  type: array
                  description: The first interval that holds the target's replica count gives the weight.
                  items:
                    type: object
                    properties:
                      vpaWeight: { type: integer, format: int32, minimum: 0, maximum: 100 }
                      startReplicaCount: { type: integer, format: int32 }
                      lastReplicaCount: { type: integer, format: int32 }
                hpa:
                  type: object
                  properties:
                    deploy: { type: boolean }
                    selector: &selector
                      type: object
                      properties:
                        matchLabels: { type: object, additionalProperties: { type: string } }
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: { type: string }
                              operator: { type: string }
                              values: &strings { type: array, items: { type: string } }
                    scaleUp: &scalePolicy
                      type: object
                      properties:
                        updatePolicy: &updatePolicy
                          type: object
                          properties:
                            updateMode:
                              { type: string, description: 'Auto (the default), Off or MaintenanceWindow.' }
                        stabilizationDuration:
                          type: string
                          description: The least time since the last scaling, such as 1h30m.
                        minChange: &changes
                          type: object
                          properties:
                            cpu: &change
                              type: object
                              properties:
                                { value: { type: string }, percentage: { type: integer, format: int32 } }
                            memory: *change
                            replicas: *change
                    scaleDown: *scalePolicy
                    template:
                      type: object
                      properties:
                        metadata: &metadata { type: object, x-kubernetes-preserve-unknown-fields: true }
                        spec:
                          type: object
                          required: [maxReplicas]
                          properties:
                            minReplicas: { type: integer, format: int32 }
                            maxReplicas: { type: integer, format: int32 }
                            metrics:
                              type: array
                              description: In the shape of autoscaling/v2beta1.
                              items:
                                type: object
                                required: [type]
                                properties:
                                  type: { type: string }
                                  resource:
                                    type: object
                                    required: [name]
                                    properties:
                                      name: { type: string }
                                      targetAverageUtilization: { type: integer, format: int32 }
                                      targetAverageValue: &quantity
                                        x-kubernetes-int-or-string: true
                                        pattern: '^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$'
                                  containerResource:
                                    type: object
                                    required: [name, container]
                                    properties:
                                      name: { type: string }
                                      container: { type: string }
                                      targetAverageUtilization: { type: integer, format: int32 }
                                      targetAverageValue: *quantity
                                  pods:
                                    type: object
                                    required: [metricName, targetAverageValue]
                                    properties:
                                      metricName: { type: string }
                                      selector: *selector
                                      targetAverageValue: *quantity
                                  object:
                                    type: object
                                    required: [target, metricName, targetValue]
                                    properties:
                                      target: *reference
                                      metricName: { type: string }
                                      selector: *selector
                                      targetValue: *quantity
                                      averageValue: *quantity
                                  external:
                                    type: object
                                    required: [metricName]
                                    properties:
                                      metricName: { type: string }
                                      metricSelector: *selector
                                      targetValue: *quantity
                                      targetAverageValue: *quantity
                vpa:
                  type: object
                  properties:
                    deploy: { type: boolean }
                    selector: *selector
                    scaleUp: *scalePolicy
                    scaleDown: *scalePolicy
                    limitsRequestsGapScaleParams: *changes
                    template:
                      type: object
                      properties:
                        metadata: *metadata
                        spec:
                          type: object
                          properties:
                            resourcePolicy:
                              type: object
                              properties:
                                containerPolicies:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      containerName: { type: string }
                                      mode: { type: string, enum: [Auto, 'Off'] }
                                      minAllowed: &amounts { type: object, additionalProperties: *quantity }
                                      maxAllowed: *amounts
                                      controlledResources: *strings
                                      controlledValues:
                                        { type: string, enum: [RequestsAndLimits, RequestsOnly] }
            status:
              type: object
              properties:
                replicas: { type: integer, format: int32 }
                targetSelector: { type: string }
                hpaScaleUpUpdatePolicy: *updatePolicy
                hpaScaleDownUpdatePolicy: *updatePolicy
                vpaScaleUpUpdatePolicy: *updatePolicy
                vpaScaleDownUpdatePolicy: *updatePolicy
                hpaWeight: { type: integer, format: int32 }
                vpaWeight: { type: integer, format: int32 }
                overrideScaleUpStabilization: { type: boolean }
                lastScaling: &scaling
                  type: object
                  properties:
                    lastScaleTime: &time { type: string, format: date-time }
                    hpaStatus:
                      type: object
                      properties:
                        {
                          currentReplicas: { type: integer, format: int32 },
                          desiredReplicas: { type: integer, format: int32 },
                        }
                    vpaStatus:
                      type: object
                      properties:
                        recommendation:
                          type: object
                          properties:
                            containerRecommendations:
                              type: array
                              items:
                                type: object
                                properties: { containerName: { type: string }, target: *amounts }
                lastBlockedScaling:
                  type: array
                  items:
                    type: object
                    properties: { reason: { type: string }, scalingStatus: *scaling }
                lastError:
                  type: object
                  properties:
                    { description: { type: string }, lastOperation: { type: string }, lastUpdateTime: *time }
