# An OpenShift release for a hosted cluster, without the operators that run beside its control plane.
# `./release` is a small stand-in for a release image. Run this against the management cluster; it waits for
# the guest's API:
#
#   dunnage apply --var CONTROL_PLANE_NAMESPACE=clusters-blue --var CLUSTER_ID=$(uuidgen)
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: release
spec:
  hosted:
    namespace: ${CONTROL_PLANE_NAMESPACE}
  variables:
    OAUTH: enabled
  addons:
    - name: bootstrap # the version operator's own definitions, without the operator itself
      payload: ./release
      profile: ibm-cloud-managed
      omit:
        - files: ["release-manifests/*", "manifests/*_deployment.yaml"]
    - name: cluster
      manifests: ./created-once.yaml
      dependsOn: [bootstrap]
    - name: release
      payload: ./release
      profile: ibm-cloud-managed
      dependsOn: [cluster]
      omit:
        - files: ["manifests/*"]
        - files: ["*_console-operator_01-oauth.yaml"]
          when: {variables: {OAUTH: disabled}}
        - object: {kind: Deployment, name: cluster-storage-operator}
          when: &elsewhere {notPlatform: [ibmcloud, powervs]}
      remove: # what earlier releases ran in the guest
        - {apiVersion: apps/v1, kind: Deployment, namespace: openshift-network-operator, name: network-operator}
        - apiVersion: apps/v1
          kind: Deployment
          namespace: openshift-cluster-storage-operator
          name: cluster-storage-operator
          when: *elsewhere
