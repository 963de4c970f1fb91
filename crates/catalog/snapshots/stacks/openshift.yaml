# A service principal, merged with each node's cloud.conf, and metrics over TLS.
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  platform: openshift
  addons:
    - driver: azure-disk
      namespace: azure-disk
      settings: {credentialsSecret: azure-disk-credentials, serviceMonitor: true}
