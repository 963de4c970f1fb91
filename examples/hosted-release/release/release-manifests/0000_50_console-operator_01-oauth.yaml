apiVersion: v1
kind: ConfigMap
metadata:
  name: console-oauth
  namespace: openshift-config-managed
  annotations:
    include.release.openshift.io/ibm-cloud-managed: "true"
data:
  client: console
