apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: local
summary: Volumes on each node's own disks, with enforced sizes, snapshots and clones
about: Built into Dunnage, so it needs no other image. A volume lives on one node, and is lost with it.
proof: Mounted. The test suite writes, grows, snapshots and restores its volumes on real nodes.
provisioner: local.dunnage.dev
namespace: dunnage-local
image: dunnage
volumes: {smallest: 8Mi, dedicated: true, nodeLocal: true, block: true, clones: true}

settings:
  pools:
    kind: map
    keys: label
    of: path
    default: {default: /var/lib/dunnage/local}
    locatesData: true
    about: The folders that hold volumes on each node, by name.
  reserve:
    default: 20%
    pattern: '\d{1,2}%|\d+(\.\d+)?([KMGTPE]i|[kMGTPE])?'
    example: 10Gi
    about: How much of each pool's disk is never promised to volumes, as a percentage or a size.

parameters:
  pool: {keyOf: pools, default: default, about: The pool that holds the class's volumes.}
  thin: {kind: bool, default: false, about: Take disk space as it is written instead of at once.}
  csi.storage.k8s.io/fstype: {choices: [ext4, xfs], default: ext4, about: The file system.}

install:
  csi:
    registersItself: true
    storageCapacity: true
    fsGroupPolicy: File
    seLinuxMount: true
  node:
    name: dunnage-local
    container: driver
    privileged: true
    readOnlyRoot: true
    args:
      - driver
      - --kubelet-dir=<kubeletDir>
      - --listen=:9810
      - --reserve=<reserve>
      - {each: pools, then: --pool=<key>=<value>}
    env:
      NODE_NAME: {field: spec.nodeName}
      POD_NAME: {field: metadata.name}
      POD_NAMESPACE: {field: metadata.namespace}
      POD_UID: {field: metadata.uid}
    mounts:
      - {host: <kubeletDir>, bidirectional: true}
      - {host: /dev}
      - {each: pools, host: <value>, type: DirectoryOrCreate}
    ports:
      metrics: {port: 9810}
    probes:
      readiness: {port: metrics, path: /readyz, periodSeconds: 1, timeoutSeconds: 3}
      liveness: {port: metrics, path: /healthz, timeoutSeconds: 5, failureThreshold: 6}
    permissions:
      - {resource: persistentvolumes, verbs: [get, list, watch, create, patch, delete], to: create and delete volumes}
      - {resource: persistentvolumeclaims, verbs: [get, list, watch, patch], to: serve claims}
      - {resource: persistentvolumeclaims/status, verbs: [patch], to: record a claim's new size}
      - {resource: storageclasses.storage.k8s.io, verbs: [list, watch], to: read the class of a claim}
      - {resource: events, verbs: [create, patch], to: report progress and failures}
      - {resource: volumesnapshots.snapshot.storage.k8s.io, verbs: [get], to: restore snapshots}
      - {resource: volumesnapshotcontents.snapshot.storage.k8s.io, verbs: [get, list, watch, patch], to: take snapshots}
      - {resource: volumesnapshotcontents.snapshot.storage.k8s.io/status, verbs: [patch], to: mark snapshots ready}
      - resource: customresourcedefinitions.apiextensions.k8s.io
        names: [volumesnapshotcontents.snapshot.storage.k8s.io]
        verbs: [list, watch]
        to: see when snapshots become possible
      - {resource: csistoragecapacities.storage.k8s.io, verbs: [create, patch, delete], scope: pod, to: publish free capacity}
      - {resource: leases.coordination.k8s.io, verbs: [create], scope: pod, to: elect a router}
      - resource: leases.coordination.k8s.io
        names: [dunnage-local-router]
        verbs: [get, list, watch, update]
        scope: pod
        to: elect a router
  classDefaults: {allowVolumeExpansion: true}
  classes:
    - name: local
  snapshotClass: {name: local}
  objects:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: dunnage-local}
      spec:
        failurePolicy: Fail
        matchConstraints:
          resourceRules:
            - apiGroups: [""]
              apiVersions: ["*"]
              operations: [CREATE, UPDATE, DELETE]
              resources: [persistentvolumes, persistentvolumeclaims, persistentvolumeclaims/status]
            - apiGroups: [snapshot.storage.k8s.io]
              apiVersions: ["*"]
              operations: [UPDATE]
              resources: [volumesnapshotcontents, volumesnapshotcontents/status]
            - apiGroups: [storage.k8s.io]
              apiVersions: ["*"]
              operations: [CREATE, UPDATE, DELETE]
              resources: [csistoragecapacities]
        matchConditions:
          - name: the-driver
            expression: request.userInfo.username == 'system:serviceaccount:<namespace>:<nodeAccount>'
        variables:
          - name: node
            expression: request.userInfo.extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
        validations:
          - expression: variables.node != ''
            message: the driver's token must be bound to a pod on a node
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: dunnage-local}
      spec: {policyName: dunnage-local, validationActions: [Deny]}
