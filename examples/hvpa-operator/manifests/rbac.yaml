apiVersion: v1
kind: Namespace
metadata: { name: hvpa-system }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: hvpa-controller, namespace: hvpa-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: hvpa-controller }
rules:
  - apiGroups: [autoscaling.k8s.io]
    resources: [hvpas]
    verbs: [get, list, watch]
  # Some clusters ask for the second before a child may block its owner's deletion.
  - apiGroups: [autoscaling.k8s.io]
    resources: [hvpas/status, hvpas/finalizers]
    verbs: [update]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets, daemonsets]
    verbs: [get, update]
  - apiGroups: ['']
    resources: [replicationcontrollers]
    verbs: [get, update]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch]
  # To learn whether an eviction was for lack of memory.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: hvpa-controller }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hvpa-controller }
subjects:
  - { kind: ServiceAccount, name: hvpa-controller, namespace: hvpa-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: hvpa-controller, namespace: hvpa-system }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [hvpa-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: hvpa-controller, namespace: hvpa-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: hvpa-controller }
subjects:
  - { kind: ServiceAccount, name: hvpa-controller, namespace: hvpa-system }
