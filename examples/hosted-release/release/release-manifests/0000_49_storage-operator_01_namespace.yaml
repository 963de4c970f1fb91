apiVersion: v1
kind: Namespace
metadata:
  name: openshift-cluster-storage-operator
  annotations:
    include.release.openshift.io/ibm-cloud-managed: "true"
