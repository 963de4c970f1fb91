apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: disk.csi.azure.com
spec:
  attachRequired: true
  fsGroupPolicy: File
  podInfoOnMount: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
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
  - nodes
  verbs:
  - get
  - list
  - watch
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
  - update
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
  - csinodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments/status
  verbs:
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattributesclasses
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
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-azure-disk-controller
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resourceNames:
  - no-cloud-config
  resources:
  - secrets
  verbs:
  - get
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
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-controller
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-azure-disk-controller
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-controller-sa
  namespace: kube-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    dunnage.dev/calls-out: azuredisk
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-controller
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: azure-disk
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: azuredisk
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: azure-disk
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
        - --allow-empty-cloud-config=false
        - --cloud-config-secret-name=no-cloud-config
        - --cloud-config-secret-namespace=kube-system
        - --v=2
        - --metrics-address=127.0.0.1:29761
        env:
        - name: AZURE_CREDENTIAL_FILE
          value: /etc/azure/cloud-config
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29760
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: azuredisk
        ports:
        - containerPort: 29761
          name: metrics
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29760
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /etc/azure/cloud-config
          name: host-azure-json
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29762
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=30s
        - --strict-topology
        - --retry-interval-max=30m
        - --kube-api-qps=50
        - --kube-api-burst=100
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-provisioner:v6.3.0
        name: csi-provisioner
        ports:
        - containerPort: 29762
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
        - --http-endpoint=127.0.0.1:29763
        - --leader-election
        - --v=2
        - --timeout=20m
        - --worker-threads=1000
        - --kube-api-qps=200
        - --kube-api-burst=400
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-attacher:v4.12.0
        name: csi-attacher
        ports:
        - containerPort: 29763
          name: attacher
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
        - --http-endpoint=127.0.0.1:29764
        - --leader-election
        - --v=2
        - --timeout=4m
        - --handle-volume-inuse-error=false
        - --retry-interval-max=30m
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-resizer:v2.2.0
        name: csi-resizer
        ports:
        - containerPort: 29764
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
        - --http-endpoint=127.0.0.1:29765
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=20m
        - --worker-threads=250
        - --retry-interval-max=30m
        - --kube-api-qps=100
        - --kube-api-burst=200
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-snapshotter:v8.6.0
        name: csi-snapshotter
        ports:
        - containerPort: 29765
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
        - --http-endpoint=127.0.0.1:29760
        - --probe-timeout=3s
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 29760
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
      dnsPolicy: Default
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-azuredisk-controller-sa
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      volumes:
      - emptyDir:
          medium: Memory
        name: socket
      - hostPath:
          path: /etc/kubernetes/azure.json
          type: File
        name: host-azure-json
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-node-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - patch
- apiGroups:
  - storage.k8s.io
  resources:
  - csinodes
  verbs:
  - get
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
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
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-azure-disk-node
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-node-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resourceNames:
  - no-cloud-config
  resources:
  - secrets
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: dunnage-azure-disk-node
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-azure-disk-node
subjects:
- kind: ServiceAccount
  name: csi-azuredisk-node-sa
  namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    dunnage.dev/calls-out: azuredisk
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: azure-disk
  name: csi-azuredisk-node
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: azure-disk
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: azuredisk
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: azure-disk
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
        - --enable-perf-optimization=true
        - --cloud-config-secret-name=no-cloud-config
        - --cloud-config-secret-namespace=kube-system
        - --v=2
        - --metrics-address=127.0.0.1:29741
        env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: AZURE_CREDENTIAL_FILE
          value: /etc/azure/cloud-config
        - name: KUBE_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/azuredisk-csi:v1.34.5
        lifecycle:
          preStop:
            exec:
              command:
              - /azurediskplugin
              - --pre-stop-hook=true
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29740
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 12
        name: azuredisk
        ports:
        - containerPort: 29741
          name: metrics
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29740
          periodSeconds: 5
          timeoutSeconds: 12
        resources:
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-disk-csi-azure-com
        - mountPath: /etc/azure/cloud-config
          name: host-azure-json
          readOnly: true
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: host-kubelet
        - mountPath: /dev
          name: host-dev
        - mountPath: /sys/bus/scsi/devices
          name: host-devices
        - mountPath: /sys/class
          name: host-class
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29742
        - --kubelet-registration-path=/var/lib/kubelet/plugins/disk.csi.azure.com/csi.sock
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/csi-node-driver-registrar:v2.17.0
        livenessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29742
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 29742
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
          name: host-disk-csi-azure-com
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29740
        - --probe-timeout=10s
        - --v=2
        image: mcr.microsoft.com/oss/v2/kubernetes-csi/livenessprobe:v2.19.0
        name: livenessprobe
        ports:
        - containerPort: 29740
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
          name: host-disk-csi-azure-com
      dnsPolicy: Default
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: csi-azuredisk-node-sa
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/disk.csi.azure.com
          type: DirectoryOrCreate
        name: host-disk-csi-azure-com
      - hostPath:
          path: /etc/kubernetes/azure.json
          type: File
        name: host-azure-json
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: host-kubelet
      - hostPath:
          path: /dev
          type: Directory
        name: host-dev
      - hostPath:
          path: /sys/bus/scsi/devices
          type: Directory
        name: host-devices
      - hostPath:
          path: /sys/class
          type: Directory
        name: host-class
      - hostPath:
          path: /var/lib/kubelet/plugins_registry
          type: Directory
        name: host-plugins-registry
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: azure-disk
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
allowVolumeExpansion: true
parameters:
  skuName: StandardSSD_LRS
provisioner: disk.csi.azure.com
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  labels:
    app.kubernetes.io/name: azure-disk
  name: azure-disk
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: "true"
deletionPolicy: Delete
driver: disk.csi.azure.com
parameters:
  incremental: "true"
