apiVersion: v1
kind: Namespace
metadata: { name: cloneset }
---
apiVersion: v1
kind: ServiceAccount
metadata: { namespace: cloneset, name: cloneset-controller }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: cloneset-controller }
rules:
  - apiGroups: [examples.keelson.dev]
    resources: [clonesets]
    verbs: [get, list, watch]
  # Some clusters ask for `finalizers` before a child may block its owner's deletion.
  - apiGroups: [examples.keelson.dev]
    resources: [clonesets/status, clonesets/finalizers]
    verbs: [update]
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, update, delete]
  # To see which zone a pod is in.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: cloneset-controller }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cloneset-controller }
subjects:
  - { kind: ServiceAccount, namespace: cloneset, name: cloneset-controller }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { namespace: cloneset, name: cloneset-controller-election }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloneset-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { namespace: cloneset, name: cloneset-controller-election }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: cloneset-controller-election }
subjects:
  - { kind: ServiceAccount, namespace: cloneset, name: cloneset-controller }
