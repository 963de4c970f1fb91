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
      # Huge pages would double the memory of a process this small.
      MIMALLOC_ALLOW_THP: "0"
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
          # A pattern for the node's name as it stands in labels and handles, where a long one is shortened.
          - name: here
            expression: >-
              (size(variables.node) > 63 ? variables.node.substring(0, 47) + '[0-9a-f]{16}' : variables.node)
              .replace('.', '[.]')
          - {name: kind, expression: request.resource.resource}
          - {name: key, expression: "'local.dunnage.dev/node'"}
          - {name: selected, expression: "'volume.kubernetes.io/selected-node'"}
          - {name: before, expression: "dyn(request.operation == 'CREATE' ? object : oldObject)"}
          - {name: after, expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"}
          - {name: labelsBefore, expression: "variables.before.metadata.?labels.orValue({})"}
          - {name: labelsAfter, expression: "variables.after.metadata.?labels.orValue({})"}
          - {name: notesBefore, expression: "variables.before.metadata.?annotations.orValue({})"}
          - {name: notesAfter, expression: "variables.after.metadata.?annotations.orValue({})"}
          - {name: sameStatus, expression: variables.before.?status == variables.after.?status}
          - {name: sameFinalizers, expression: variables.before.metadata.?finalizers == variables.after.metadata.?finalizers}
        validations:
          - expression: variables.node != ''
            message: the driver's token must be bound to a pod on a node
          - expression: >-
              variables.kind != 'persistentvolumes' || [variables.before, variables.after].all(volume,
                volume.spec.?csi.driver.orValue('') == 'local.dunnage.dev'
                && volume.spec.csi.volumeHandle.matches('@' + variables.here + '$')
                && has(volume.spec.nodeAffinity)
                && volume.spec.nodeAffinity.required.nodeSelectorTerms.all(term,
                  term.?matchExpressions.orValue([]).exists(rule,
                    rule.key == variables.key && rule.operator == 'In'
                    && rule.values.all(value, value.matches('^' + variables.here + '$')))))
            message: a node may write only this driver's volumes on that node
          - expression: >-
              variables.kind != 'persistentvolumes' || request.operation != 'CREATE'
              || ['controllerPublish', 'controllerExpand', 'nodeStage', 'nodePublish', 'nodeExpand']
                .all(step, !(step + 'SecretRef' in variables.after.spec.?csi.orValue({})))
            message: a local volume names no Secret, which its node could then read
          - expression: >-
              variables.kind != 'persistentvolumes' || variables.before.spec.?claimRef == variables.after.spec.?claimRef
            message: a node may not bind a volume to another claim
          - expression: >-
              !(variables.kind in ['persistentvolumeclaims', 'volumesnapshotcontents'])
              || (variables.before.spec == variables.after.spec
                && variables.before.metadata.?ownerReferences == variables.after.metadata.?ownerReferences
                && [variables.labelsBefore, variables.labelsAfter].all(labels, labels.all(name,
                  name == variables.key || variables.labelsBefore[?name] == variables.labelsAfter[?name]))
                && [variables.notesBefore, variables.notesAfter].all(notes, notes.all(name,
                  variables.notesBefore[?name] == variables.notesAfter[?name]
                  || (name == variables.selected && !(name in variables.notesAfter)
                    && notes[name] == variables.node))))
            message: a node may only label a claim or content, or give back a claim that was sent to it
          - expression: >-
              variables.kind != 'persistentvolumeclaims'
              || (variables.notesBefore[?'volume.kubernetes.io/storage-provisioner'].orValue('') == 'local.dunnage.dev'
                && variables.sameFinalizers
                && (!has(variables.before.spec.volumeName) || !(variables.key in variables.labelsBefore)
                  || variables.labelsBefore[?variables.key] == variables.labelsAfter[?variables.key])
                && (variables.sameStatus
                  || (has(variables.before.spec.volumeName)
                    && variables.labelsBefore[?variables.key].orValue('').matches('^' + variables.here + '$'))))
            message: a node may write only this driver's claims, and the status only of those bound to that node
          - expression: >-
              variables.kind != 'volumesnapshotcontents'
              || (variables.before.spec.driver == 'local.dunnage.dev'
                && ((variables.sameStatus && variables.sameFinalizers)
                  || variables.before.spec.source.?snapshotHandle.or(variables.before.spec.source.?volumeHandle)
                    .orValue('').matches('@' + variables.here + '$')))
            message: a node may write only this driver's snapshots on that node
          - expression: >-
              variables.kind != 'csistoragecapacities' || [variables.before, variables.after].all(capacity,
                capacity.?nodeTopology.matchLabels[?variables.key].orValue('').matches('^' + variables.here + '$'))
            message: a node may publish only its own capacity
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: dunnage-local}
      spec: {policyName: dunnage-local, validationActions: [Deny]}
