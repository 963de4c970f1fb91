# These belong to the cluster's administrators once they exist.
apiVersion: v1
kind: Namespace
metadata:
  name: openshift-config
  annotations: {release.openshift.io/create-only: "true"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: openshift-config-managed
  annotations: {release.openshift.io/create-only: "true"}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  annotations: {release.openshift.io/create-only: "true"}
spec:
  clusterID: "${CLUSTER_ID}"
