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
  # Tainting and draining: what `drainRbacRules()` returns.
  - { apiGroups: [''], resources: [nodes, pods], verbs: [get, list, patch, watch] }
  - { apiGroups: [''], resources: [pods/eviction], verbs: [create] }
  - { apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [get, list] }
  - { apiGroups: [batch], resources: [jobs], verbs: [get, list] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
  - apiGroups: ['']
    resources: [replicationcontrollers, persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: ['']
    resources: [namespaces, resourcequotas, persistentvolumes, services]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list]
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
