apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterversions.config.openshift.io
  annotations:
    include.release.openshift.io/ibm-cloud-managed: "true"
spec:
  group: config.openshift.io
  names: {kind: ClusterVersion, plural: clusterversions}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
