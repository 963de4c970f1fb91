apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  labels:
    app.kubernetes.io/name: aws-ebs
  name: ebs.csi.aws.com
spec:
  attachRequired: true
  fsGroupPolicy: File
  podInfoOnMount: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ebs
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-controller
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
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-aws-ebs-controller
subjects:
- kind: ServiceAccount
  name: ebs-csi-controller-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-controller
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
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-controller
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-aws-ebs-controller
subjects:
- kind: ServiceAccount
  name: ebs-csi-controller-sa
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-controller-sa
  namespace: clusters-blue
  ownerReferences:
  - apiVersion: hypershift.openshift.io/v1beta1
    kind: HostedControlPlane
    name: blue
    uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    dunnage.dev/calls-out: ebs-plugin
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-controller
  namespace: clusters-blue
  ownerReferences:
  - apiVersion: hypershift.openshift.io/v1beta1
    kind: HostedControlPlane
    name: blue
    uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: aws-ebs
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: ebs-plugin
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: aws-ebs
        hypershift.openshift.io/hosted-control-plane: clusters-blue
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: hypershift.openshift.io/control-plane
                operator: In
                values:
                - "true"
            weight: 50
          - preference:
              matchExpressions:
              - key: hypershift.openshift.io/cluster
                operator: In
                values:
                - clusters-blue
            weight: 100
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  hypershift.openshift.io/hosted-control-plane: clusters-blue
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - args:
        - controller
        - --endpoint=unix:///csi/csi.sock
        - --batching=true
        - --v=2
        - --http-endpoint=:9809
        - --kubeconfig=/var/run/secrets/guest/kubeconfig
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        - name: AWS_REGION
          value: eu-west-1
        - name: AWS_ROLE_ARN
          value: arn:aws:iam::111122223333:role/ebs
        - name: AWS_WEB_IDENTITY_TOKEN_FILE
          value: /var/run/secrets/aws/token
        - name: CSI_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.64.0
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 9808
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 62
        name: ebs-plugin
        ports:
        - containerPort: 9809
          name: metrics
        readinessProbe:
          httpGet:
            path: /healthz
            port: 9808
          periodSeconds: 5
          timeoutSeconds: 62
        resources:
          requests:
            cpu: 10m
            memory: 40Mi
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
        - mountPath: /var/run/secrets/aws
          name: token-sts-amazonaws-com
          readOnly: true
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9810
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --timeout=60s
        - --default-fstype=ext4
        - --retry-interval-max=30m
        - --kube-api-qps=20
        - --kube-api-burst=100
        - --kubeconfig=/var/run/secrets/guest/kubeconfig
        - --leader-election-namespace=kube-system
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        image: public.ecr.aws/csi-components/csi-provisioner:v6.3.0-eksbuild.4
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
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9811
        - --leader-election
        - --v=2
        - --timeout=6m
        - --worker-threads=100
        - --kube-api-qps=20
        - --kube-api-burst=100
        - --kubeconfig=/var/run/secrets/guest/kubeconfig
        - --leader-election-namespace=kube-system
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        image: public.ecr.aws/csi-components/csi-attacher:v4.12.0-eksbuild.5
        name: csi-attacher
        ports:
        - containerPort: 9811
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
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9812
        - --leader-election
        - --v=2
        - --timeout=60s
        - --extra-modify-metadata
        - --handle-volume-inuse-error=false
        - --workers=100
        - --retry-interval-max=30m
        - --kube-api-qps=20
        - --kube-api-burst=100
        - --kubeconfig=/var/run/secrets/guest/kubeconfig
        - --leader-election-namespace=kube-system
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        image: public.ecr.aws/csi-components/csi-resizer:v2.2.1-eksbuild.3
        name: csi-resizer
        ports:
        - containerPort: 9812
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
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9813
        - --leader-election
        - --v=2
        - --extra-create-metadata
        - --worker-threads=100
        - --retry-interval-max=30m
        - --kube-api-qps=20
        - --kube-api-burst=100
        - --kubeconfig=/var/run/secrets/guest/kubeconfig
        - --leader-election-namespace=kube-system
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        image: public.ecr.aws/csi-components/csi-snapshotter:v8.6.0-eksbuild.5
        name: csi-snapshotter
        ports:
        - containerPort: 9813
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
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9808
        - --probe-timeout=60s
        - --v=2
        env:
        - name: KUBECONFIG
          value: /var/run/secrets/guest/kubeconfig
        image: public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.5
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
        - mountPath: /var/run/secrets/guest
          name: guest-account
          readOnly: true
      - args:
        - agent
        - mint-token
        - --kubeconfig=/etc/guest-admin/kubeconfig
        - --namespace=kube-system
        - --service-account=ebs-csi-controller-sa
        - --token-file=/var/run/secrets/guest/token
        - --write-kubeconfig=/var/run/secrets/guest/kubeconfig
        image: example.com/dunnage:snapshot
        name: renew-guest-token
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
        - mountPath: /etc/guest-admin
          name: secret
          readOnly: true
        - mountPath: /var/run/secrets/guest
          name: guest-account
      - args:
        - agent
        - mint-token
        - --kubeconfig=/etc/guest-admin/kubeconfig
        - --namespace=kube-system
        - --service-account=ebs-csi-controller-sa
        - --token-file=/var/run/secrets/guest/token
        - --audience=sts.amazonaws.com
        image: example.com/dunnage:snapshot
        name: renew-cloud-token-1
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
        - mountPath: /etc/guest-admin
          name: secret
          readOnly: true
        - mountPath: /var/run/secrets/guest
          name: token-sts-amazonaws-com
      initContainers:
      - args:
        - agent
        - wait-for-api
        - --kubeconfig=/etc/guest-admin/kubeconfig
        image: example.com/dunnage:snapshot
        name: wait-for-api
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
        - mountPath: /etc/guest-admin
          name: secret
          readOnly: true
      - args:
        - agent
        - mint-token
        - --kubeconfig=/etc/guest-admin/kubeconfig
        - --namespace=kube-system
        - --service-account=ebs-csi-controller-sa
        - --token-file=/var/run/secrets/guest/token
        - --write-kubeconfig=/var/run/secrets/guest/kubeconfig
        - --once
        image: example.com/dunnage:snapshot
        name: mint-guest-token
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
        - mountPath: /etc/guest-admin
          name: secret
          readOnly: true
        - mountPath: /var/run/secrets/guest
          name: guest-account
      - args:
        - agent
        - mint-token
        - --kubeconfig=/etc/guest-admin/kubeconfig
        - --namespace=kube-system
        - --service-account=ebs-csi-controller-sa
        - --token-file=/var/run/secrets/guest/token
        - --audience=sts.amazonaws.com
        - --once
        image: example.com/dunnage:snapshot
        name: mint-cloud-token-1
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
        - mountPath: /etc/guest-admin
          name: secret
          readOnly: true
        - mountPath: /var/run/secrets/guest
          name: token-sts-amazonaws-com
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: control-plane
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: ebs-csi-controller-sa
      tolerations:
      - effect: NoSchedule
        key: hypershift.openshift.io/control-plane
        operator: Equal
        value: "true"
      - effect: NoSchedule
        key: hypershift.openshift.io/cluster
        operator: Equal
        value: clusters-blue
      volumes:
      - emptyDir:
          medium: Memory
        name: socket
      - emptyDir:
          medium: Memory
        name: token-sts-amazonaws-com
      - emptyDir:
          medium: Memory
        name: guest-account
      - name: secret
        secret:
          secretName: service-network-admin-kubeconfig
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-controller
  namespace: clusters-blue
  ownerReferences:
  - apiVersion: hypershift.openshift.io/v1beta1
    kind: HostedControlPlane
    name: blue
    uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: aws-ebs
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
    dunnage.dev/metrics: "true"
  name: ebs-csi-controller-metrics
  namespace: clusters-blue
  ownerReferences:
  - apiVersion: hypershift.openshift.io/v1beta1
    kind: HostedControlPlane
    name: blue
    uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9809
  - name: provisioner
    port: 9810
  - name: attacher
    port: 9811
  - name: resizer
    port: 9812
  - name: snapshotter
    port: 9813
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-controller-metrics
  namespace: clusters-blue
  ownerReferences:
  - apiVersion: hypershift.openshift.io/v1beta1
    kind: HostedControlPlane
    name: blue
    uid: 6f0e6d52-8d0b-4b0c-9c59-3b1d3f6f1a11
spec:
  endpoints:
  - path: /metrics
    port: metrics
    relabelings:
    - action: replace
      replacement: blue
      targetLabel: _id
  - path: /metrics
    port: provisioner
    relabelings:
    - action: replace
      replacement: blue
      targetLabel: _id
  - path: /metrics
    port: attacher
    relabelings:
    - action: replace
      replacement: blue
      targetLabel: _id
  - path: /metrics
    port: resizer
    relabelings:
    - action: replace
      replacement: blue
      targetLabel: _id
  - path: /metrics
    port: snapshotter
    relabelings:
    - action: replace
      replacement: blue
      targetLabel: _id
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: aws-ebs
      dunnage.dev/metrics: "true"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-node-sa
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-node
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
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
    app.kubernetes.io/name: aws-ebs
  name: dunnage-aws-ebs-node
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-aws-ebs-node
subjects:
- kind: ServiceAccount
  name: ebs-csi-node-sa
  namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: node
    app.kubernetes.io/name: aws-ebs
  name: ebs-csi-node
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: node
      app.kubernetes.io/name: aws-ebs
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: ebs-plugin
      labels:
        app.kubernetes.io/component: node
        app.kubernetes.io/name: aws-ebs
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
                - auto
                - hybrid
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      containers:
      - args:
        - node
        - --endpoint=unix:///csi/csi.sock
        - --csi-mount-point-prefix=/var/lib/kubelet/plugins/kubernetes.io/csi/ebs.csi.aws.com/
        - --v=2
        env:
        - name: CSI_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.64.0
        lifecycle:
          preStop:
            exec:
              command:
              - /bin/aws-ebs-csi-driver
              - pre-stop-hook
        livenessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 9808
          initialDelaySeconds: 30
          periodSeconds: 20
          timeoutSeconds: 5
        name: ebs-plugin
        readinessProbe:
          httpGet:
            path: /healthz
            port: 9808
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 40Mi
        securityContext:
          privileged: true
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /csi
          name: host-ebs-csi-aws-com
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: host-kubelet
        - mountPath: /dev
          name: host-dev
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9809
        - --kubelet-registration-path=/var/lib/kubelet/plugins/ebs.csi.aws.com/csi.sock
        - --v=2
        image: public.ecr.aws/csi-components/csi-node-driver-registrar:v2.17.0-eksbuild.5
        livenessProbe:
          httpGet:
            path: /healthz
            port: 9809
          initialDelaySeconds: 30
          periodSeconds: 30
          timeoutSeconds: 10
        name: csi-node-driver-registrar
        ports:
        - containerPort: 9809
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
          name: host-ebs-csi-aws-com
        - mountPath: /registration
          name: host-plugins-registry
      - args:
        - --csi-address=/csi/csi.sock
        - --http-endpoint=:9808
        - --probe-timeout=3s
        - --v=2
        image: public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.5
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
          name: host-ebs-csi-aws-com
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: ebs-csi-node-sa
      tolerations:
      - operator: Exists
      volumes:
      - hostPath:
          path: /var/lib/kubelet/plugins/ebs.csi.aws.com
          type: DirectoryOrCreate
        name: host-ebs-csi-aws-com
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: host-kubelet
      - hostPath:
          path: /dev
          type: Directory
        name: host-dev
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
    app.kubernetes.io/name: aws-ebs
  name: aws-ebs
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
allowVolumeExpansion: true
parameters:
  encrypted: "true"
  type: gp3
provisioner: ebs.csi.aws.com
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata:
  labels:
    app.kubernetes.io/name: aws-ebs
  name: aws-ebs
  annotations:
    snapshot.storage.kubernetes.io/is-default-class: "true"
deletionPolicy: Delete
driver: ebs.csi.aws.com
