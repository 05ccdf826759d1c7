apiVersion: v1
kind: Namespace
metadata:
  name: node-maintenance
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: node-maintenance
  name: node-maintenance-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-maintenance-operator
rules:
  # Its own kind. The patch is for the finalizer.
  - { apiGroups: [examples.keelson.dev], resources: [nodemaintenances], verbs: [get, list, watch, patch] }
  - { apiGroups: [examples.keelson.dev], resources: [nodemaintenances/status], verbs: [update] }
  # Tainting and draining.
  - { apiGroups: [''], resources: [nodes], verbs: [get, list, watch, patch] }
  - { apiGroups: [''], resources: [pods], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [get] }
  # Surging.
  - { apiGroups: [''], resources: [pods], verbs: [patch] }
  - { apiGroups: [''], resources: [services], verbs: [list] }
  - { apiGroups: [''], resources: [persistentvolumeclaims], verbs: [get] }
  - { apiGroups: [apps], resources: [replicasets], verbs: [get, list, watch] }
  - { apiGroups: [apps], resources: [deployments], verbs: [get] }
  # Events.
  - { apiGroups: [''], resources: [events], verbs: [create, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-maintenance-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-maintenance-operator }
subjects:
  - { kind: ServiceAccount, namespace: node-maintenance, name: node-maintenance-operator }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: node-maintenance
  name: leader-election
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: node-maintenance
  name: leader-election
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election }
subjects:
  - { kind: ServiceAccount, namespace: node-maintenance, name: node-maintenance-operator }
