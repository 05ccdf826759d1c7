apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: database-operator
  name: database-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: database-operator
rules:
  # Its own kind. The patch is for the finalizer, and databases/finalizers is for owner references.
  - { apiGroups: [examples.keelson.dev], resources: [databases], verbs: [get, list, watch, patch] }
  - {
      apiGroups: [examples.keelson.dev],
      resources: [databases/status, databases/finalizers],
      verbs: [update],
    }
  # Children. Those that can be switched off are also deleted.
  - { apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch] }
  - { apiGroups: [''], resources: [services], verbs: [get, list, watch, create, patch] }
  - { apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch, create, patch, delete] }
  - {
      apiGroups: [monitoring.coreos.com],
      resources: [podmonitors],
      verbs: [get, list, watch, create, patch, delete],
    }
  # Data, passwords and the databases' certificates.
  - {
      apiGroups: [''],
      resources: [persistentvolumeclaims],
      verbs: [get, list, watch, create, update, delete],
    }
  - { apiGroups: [''], resources: [secrets], verbs: [get, list, watch, create, delete] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get] }
  # Registering its webhooks.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [database-operator]
    verbs: [get, list, watch, update]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [databases.examples.keelson.dev]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: database-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: database-operator }
subjects:
  - { kind: ServiceAccount, namespace: database-operator, name: database-operator }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: database-operator
  name: database-operator
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
  # Rotating the webhook certificate.
  - { apiGroups: [''], resources: [secrets], resourceNames: [webhook-certificate], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: database-operator
  name: database-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: database-operator }
subjects:
  - { kind: ServiceAccount, namespace: database-operator, name: database-operator }
