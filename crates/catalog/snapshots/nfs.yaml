apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: csi-nfs
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: nfs
  name: nfs.csi.k8s.io
spec:
  attachRequired: false
  fsGroupPolicy: File
  podInfoOnMount: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: csi-nfs-controller-sa
  namespace: csi-nfs
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: dunnage-nfs-controller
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
  - update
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
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotclasses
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
  - update
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents/status
  verbs:
  - update
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - watch
  - update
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
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: dunnage-nfs-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-nfs-controller
subjects:
- kind: ServiceAccount
  name: csi-nfs-controller-sa
  namespace: csi-nfs
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: dunnage-nfs-controller
  namespace: csi-nfs
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: dunnage-nfs-controller
  namespace: csi-nfs
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-nfs-controller
subjects:
- kind: ServiceAccount
  name: csi-nfs-controller-sa
  namespace: csi-nfs
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: nfs
  name: csi-nfs-controller
  namespace: csi-nfs
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: nfs
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: nfs
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: nfs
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
        - --endpoint=unix:///csi/csi.sock
        - --nodeid=$(NODE_NAME)
        - --v=2
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: registry.k8s.io/sig-storage/nfsplugin:v4.13.4
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29720
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: nfs
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29720
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29721
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=20m
        - --retry-interval-max=30m
        image: registry.k8s.io/sig-storage/csi-provisioner:v6.3.0
        name: csi-provisioner
        ports:
        - containerPort: 29721
          name: provisioner
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29722
        - --leader-election
        - --v=2
        - --handle-volume-inuse-error=false
        image: registry.k8s.io/sig-storage/csi-resizer:v2.2.0
        name: csi-resizer
        ports:
        - containerPort: 29722
          name: resizer
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29723
        - --leader-election
        - --v=2
        - --timeout=20m
        - --retry-interval-max=30m
        image: registry.k8s.io/sig-storage/csi-snapshotter:v8.6.0
        name: csi-snapshotter
        ports:
        - containerPort: 29723
          name: snapshotter
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29720
        - --probe-timeout=3s
        - --v=2
        image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 29720
          name: health
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      dnsPolicy: ClusterFirstWithHostNet
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-nfs-controller-sa
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      volumes:
      - emptyDir:
          medium: Memory
        name: socket
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: nfs
  name: csi-nfs-node-sa
  namespace: csi-nfs
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: nfs
  name: csi-nfs-node
  namespace: csi-nfs
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: nfs
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: nfs
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: nfs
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
        - --endpoint=unix:///csi/csi.sock
        - --nodeid=$(NODE_NAME)
        - --v=2
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: registry.k8s.io/sig-storage/nfsplugin:v4.13.4
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29700
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: nfs
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29700
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-csi-nfsplugin
        - mountPath: /var/lib/kubelet/pods
          mountPropagation: Bidirectional
          name: host-pods
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29701
        - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-nfsplugin/csi.sock
        - --v=2
        image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.17.0
        livenessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29701
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 29701
          name: registrar
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-csi-nfsplugin
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29700
        - --probe-timeout=3s
        - --v=2
        image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 29700
          name: health
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-csi-nfsplugin
      dnsPolicy: ClusterFirstWithHostNet
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-nfs-node-sa
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/csi-nfsplugin
          type: DirectoryOrCreate
        name: host-csi-nfsplugin
      - hostPath:
          path: /var/lib/kubelet/pods
          type: Directory
        name: host-pods
      - hostPath:
          path: /var/lib/kubelet/plugins_registry
          type: Directory
        name: host-plugins-registry
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  labels:
    app.kubernetes.io/name: nfs
  name: nfs
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: "true"
deletionPolicy: Delete
driver: nfs.csi.k8s.io
