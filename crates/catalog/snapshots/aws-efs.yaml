apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: aws-efs
  name: efs.csi.aws.com
spec:
  attachRequired: false
  podInfoOnMount: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: efs-csi-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-controller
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
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-aws-efs-controller
subjects:
- kind: ServiceAccount
  name: efs-csi-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-controller
  namespace: kube-system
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
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-controller
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-aws-efs-controller
subjects:
- kind: ServiceAccount
  name: efs-csi-controller-sa
  namespace: kube-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    dunnage.dev/calls-out: efs-plugin
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: efs-csi-controller
  namespace: kube-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: aws-efs
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: efs-plugin
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: aws-efs
    spec:
      containers:
      - args:
        - --endpoint=unix:///csi/csi.sock
        - --delete-access-point-root-dir=false
        - --v=2
        - --http-endpoint=:9809
        env:
        - name: CSI_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: PORT_RANGE_UPPER_BOUND
          value: "21049"
        image: public.ecr.aws/efs-csi-driver/amazon/aws-efs-csi-driver:v3.4.1
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 9808
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: efs-plugin
        ports:
        - containerPort: 9809
          name: metrics
        readinessProbe:
          httpGet:
            path: /healthz
            port: 9808
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: socket
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9810
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=15s
        image: public.ecr.aws/csi-components/csi-provisioner:v6.3.0-eksbuild.2
        name: csi-provisioner
        ports:
        - containerPort: 9810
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
        - --http-endpoint=:9808
        - --probe-timeout=3s
        - --v=2
        image: public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.3
        name: livenessprobe
        ports:
        - containerPort: 9808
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
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: efs-csi-controller-sa
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: aws-efs
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: aws-efs
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir:
          medium: Memory
        name: socket
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
  name: efs-csi-controller
  namespace: kube-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: aws-efs
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
    dunnage.dev/metrics: "true"
  name: efs-csi-controller-metrics
  namespace: kube-system
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9809
  - name: provisioner
    port: 9810
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-efs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-efs
  name: efs-csi-node-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-node
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-efs
  name: dunnage-aws-efs-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-aws-efs-node
subjects:
- kind: ServiceAccount
  name: efs-csi-node-sa
  namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    dunnage.dev/calls-out: efs-plugin
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-efs
  name: efs-csi-node
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: aws-efs
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: efs-plugin
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: aws-efs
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
        - --v=2
        env:
        - name: CSI_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: PORT_RANGE_UPPER_BOUND
          value: "21049"
        image: public.ecr.aws/efs-csi-driver/amazon/aws-efs-csi-driver:v3.4.1
        livenessProbe:
          failureThreshold: 5
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29780
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: efs-plugin
        readinessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29780
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 128Mi
        securityContext:
          privileged: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-efs-csi-aws-com
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: host-kubelet
        - mountPath: /var/run/efs
          name: host-efs
        - mountPath: /var/amazon/efs
          name: host-efs--2
        - mountPath: /etc/amazon/efs-legacy
          name: host-efs--3
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29781
        - --kubelet-registration-path=/var/lib/kubelet/plugins/efs.csi.aws.com/csi.sock
        - --v=2
        image: public.ecr.aws/csi-components/csi-node-driver-registrar:v2.17.0-eksbuild.3
        livenessProbe:
          httpGet:
            host: "127.0.0.1"
            path: /healthz
            port: 29781
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 29781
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
          name: host-efs-csi-aws-com
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=127.0.0.1:29780
        - --probe-timeout=3s
        - --v=2
        image: public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.3
        name: livenessprobe
        ports:
        - containerPort: 29780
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
          name: host-efs-csi-aws-com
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
      serviceAccountName: efs-csi-node-sa
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/efs.csi.aws.com
          type: DirectoryOrCreate
        name: host-efs-csi-aws-com
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: host-kubelet
      - hostPath:
          path: /var/run/efs
          type: DirectoryOrCreate
        name: host-efs
      - hostPath:
          path: /var/amazon/efs
          type: DirectoryOrCreate
        name: host-efs--2
      - hostPath:
          path: /etc/amazon/efs
          type: DirectoryOrCreate
        name: host-efs--3
      - hostPath:
          path: /var/lib/kubelet/plugins_registry
          type: Directory
        name: host-plugins-registry
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
