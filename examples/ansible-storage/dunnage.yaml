# Node-local volumes, shared volumes and secrets for a bare cluster, as files that an Ansible role applies:
#
#   dunnage export kustomize --out roles/storage/files
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  addons:
    - driver: local-path
    - driver: nfs-server # exports a claim of the class above
      namespace: nfs-provisioner # its bindings follow
      dependsOn: [local-path]
    - driver: secrets-store
