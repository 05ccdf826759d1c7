apiVersion: v1
kind: Service
metadata:
  namespace: database-operator
  name: database-operator
spec:
  selector: { app.kubernetes.io/name: database-operator }
  ports: [{ name: webhooks, port: 9443 }]
  # A replica is ready once it has listed the Databases, and that list may need its conversion webhook.
  publishNotReadyAddresses: true
---
# The operator fills these in. Shipping them empty spares it the right to create webhook configurations.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: database-operator
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: database-operator
