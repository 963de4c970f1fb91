# Azure disks on OpenShift. An init container merges each node's cloud.conf with the credentials in a Secret.
#
#   dunnage apply --var HTTPS_PROXY=http://proxy.example.com:3128
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  platform: openshift
  proxy:
    httpsProxy: ${HTTPS_PROXY}
  trustedCA:
    configMap: trusted-ca-bundle
  addons:
    - driver: azure-disk
      namespace: openshift-cluster-csi-drivers
      settings:
        credentialsSecret: azure-disk-credentials
