apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: dunnage-local
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: dunnage-local
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: request.userInfo.username == 'system:serviceaccount:dunnage-local:dunnage-local'
    name: the-driver
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - persistentvolumes
      - persistentvolumeclaims
      - persistentvolumeclaims/status
    - apiGroups:
      - snapshot.storage.k8s.io
      apiVersions:
      - "*"
      operations:
      - UPDATE
      resources:
      - volumesnapshotcontents
      - volumesnapshotcontents/status
    - apiGroups:
      - storage.k8s.io
      apiVersions:
      - "*"
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - csistoragecapacities
  validations:
  - expression: variables.node != ''
    message: the driver's token must be bound to a pod on a node
  - expression: |-
      variables.kind != 'persistentvolumes' || [variables.before, variables.after].all(volume,
        volume.spec.?csi.driver.orValue('') == 'local.dunnage.dev'
        && volume.spec.csi.volumeHandle.matches('@' + variables.here + '$')
        && has(volume.spec.nodeAffinity)
        && volume.spec.nodeAffinity.required.nodeSelectorTerms.all(term,
          term.?matchExpressions.orValue([]).exists(rule,
            rule.key == variables.key && rule.operator == 'In'
            && rule.values.all(value, value.matches('^' + variables.here + '$')))))
    message: a node may write only this driver's volumes on that node
  - expression: |-
      variables.kind != 'persistentvolumes' || request.operation != 'CREATE' || ['controllerPublish', 'controllerExpand', 'nodeStage', 'nodePublish', 'nodeExpand']
        .all(step, !(step + 'SecretRef' in variables.after.spec.?csi.orValue({})))
    message: a local volume names no Secret, which its node could then read
  - expression: variables.kind != 'persistentvolumes' || variables.before.spec.?claimRef == variables.after.spec.?claimRef
    message: a node may not bind a volume to another claim
  - expression: |-
      !(variables.kind in ['persistentvolumeclaims', 'volumesnapshotcontents']) || (variables.before.spec == variables.after.spec
        && variables.before.metadata.?ownerReferences == variables.after.metadata.?ownerReferences
        && [variables.labelsBefore, variables.labelsAfter].all(labels, labels.all(name,
          name == variables.key || variables.labelsBefore[?name] == variables.labelsAfter[?name]))
        && [variables.notesBefore, variables.notesAfter].all(notes, notes.all(name,
          variables.notesBefore[?name] == variables.notesAfter[?name]
          || (name == variables.selected && !(name in variables.notesAfter)
            && notes[name] == variables.node))))
    message: a node may only label a claim or content, or give back a claim that was sent to it
  - expression: |-
      variables.kind != 'persistentvolumeclaims' || (variables.notesBefore[?'volume.kubernetes.io/storage-provisioner'].orValue('') == 'local.dunnage.dev'
        && variables.sameFinalizers
        && (!has(variables.before.spec.volumeName) || !(variables.key in variables.labelsBefore)
          || variables.labelsBefore[?variables.key] == variables.labelsAfter[?variables.key])
        && (variables.sameStatus
          || (has(variables.before.spec.volumeName)
            && variables.labelsBefore[?variables.key].orValue('').matches('^' + variables.here + '$'))))
    message: a node may write only this driver's claims, and the status only of those bound to that node
  - expression: |-
      variables.kind != 'volumesnapshotcontents' || (variables.before.spec.driver == 'local.dunnage.dev'
        && ((variables.sameStatus && variables.sameFinalizers)
          || variables.before.spec.source.?snapshotHandle.or(variables.before.spec.source.?volumeHandle)
            .orValue('').matches('@' + variables.here + '$')))
    message: a node may write only this driver's snapshots on that node
  - expression: |-
      variables.kind != 'csistoragecapacities' || [variables.before, variables.after].all(capacity,
        capacity.?nodeTopology.matchLabels[?variables.key].orValue('').matches('^' + variables.here + '$'))
    message: a node may publish only its own capacity
  variables:
  - expression: request.userInfo.extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
    name: node
  - expression: "(size(variables.node) > 63 ? variables.node.substring(0, 47) + '[0-9a-f]{16}' : variables.node) .replace('.', '[.]')"
    name: here
  - expression: request.resource.resource
    name: kind
  - expression: "'local.dunnage.dev/node'"
    name: key
  - expression: "'volume.kubernetes.io/selected-node'"
    name: selected
  - expression: "dyn(request.operation == 'CREATE' ? object : oldObject)"
    name: before
  - expression: "dyn(request.operation == 'DELETE' ? oldObject : object)"
    name: after
  - expression: variables.before.metadata.?labels.orValue({})
    name: labelsBefore
  - expression: variables.after.metadata.?labels.orValue({})
    name: labelsAfter
  - expression: variables.before.metadata.?annotations.orValue({})
    name: notesBefore
  - expression: variables.after.metadata.?annotations.orValue({})
    name: notesAfter
  - expression: variables.before.?status == variables.after.?status
    name: sameStatus
  - expression: variables.before.metadata.?finalizers == variables.after.metadata.?finalizers
    name: sameFinalizers
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: dunnage-local
spec:
  policyName: dunnage-local
  validationActions:
  - Deny
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: local
  name: local.dunnage.dev
spec:
  attachRequired: false
  fsGroupPolicy: File
  podInfoOnMount: false
  seLinuxMount: true
  storageCapacity: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local
  namespace: dunnage-local
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local-node
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - volumesnapshotcontents.snapshot.storage.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents/status
  verbs:
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-local-node
subjects:
- kind: ServiceAccount
  name: dunnage-local
  namespace: dunnage-local
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local-node
  namespace: dunnage-local
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - dunnage-local-router
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - storage.k8s.io
  resources:
  - csistoragecapacities
  verbs:
  - create
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local-node
  namespace: dunnage-local
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-local-node
subjects:
- kind: ServiceAccount
  name: dunnage-local
  namespace: dunnage-local
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    dunnage.dev/data-locations: "{\"pools.default\":\"/var/lib/dunnage/local\"}"
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
  name: dunnage-local
  namespace: dunnage-local
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: local
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: driver
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: local
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      containers:
      - args:
        - driver
        - --kubelet-dir=/var/lib/kubelet
        - --listen=:9810
        - --reserve=20%
        - --pool=default=/var/lib/dunnage/local
        env:
        - name: MIMALLOC_ALLOW_THP
          value: "0"
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: POD_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.uid
        image: example.com/dunnage:snapshot
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: 9810
          timeoutSeconds: 5
        name: driver
        ports:
        - containerPort: 9810
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: 9810
          periodSeconds: 1
          timeoutSeconds: 3
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: host-kubelet
        - mountPath: /dev
          name: host-dev
        - mountPath: /var/lib/dunnage/local
          name: host-local
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: dunnage-local
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: host-kubelet
      - hostPath:
          path: /dev
          type: Directory
        name: host-dev
      - hostPath:
          path: /var/lib/dunnage/local
          type: DirectoryOrCreate
        name: host-local
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
    dunnage.dev/metrics: "true"
  name: dunnage-local-metrics
  namespace: dunnage-local
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9810
  selector:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: local
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  labels:
    app.kubernetes.io/name: local
  name: local
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
allowVolumeExpansion: true
provisioner: local.dunnage.dev
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
