apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/audit: restricted
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  name: snapshot-controller
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/814
  name: volumesnapshotclasses.snapshot.storage.k8s.io
spec:
  group: snapshot.storage.k8s.io
  names:
    kind: VolumeSnapshotClass
    plural: volumesnapshotclasses
    shortNames:
    - vsclass
    - vsclasses
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .driver
      name: Driver
      type: string
    - jsonPath: .deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: How one driver takes snapshots.
        properties:
          deletionPolicy:
            description: Whether the data goes with its VolumeSnapshot.
            enum:
            - Delete
            - Retain
            type: string
          driver:
            description: The CSI driver's name.
            type: string
          parameters:
            additionalProperties:
              type: string
            description: Passed to the driver.
            type: object
        required:
        - driver
        - deletionPolicy
        type: object
    served: true
    storage: true
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/814
  name: volumesnapshots.snapshot.storage.k8s.io
spec:
  group: snapshot.storage.k8s.io
  names:
    kind: VolumeSnapshot
    plural: volumesnapshots
    shortNames:
    - vs
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.source.persistentVolumeClaimName
      name: SourcePVC
      type: string
    - jsonPath: .spec.source.volumeSnapshotContentName
      name: SourceSnapshotContent
      type: string
    - jsonPath: .status.restoreSize
      name: RestoreSize
      type: string
    - jsonPath: .spec.volumeSnapshotClassName
      name: SnapshotClass
      type: string
    - jsonPath: .status.boundVolumeSnapshotContentName
      name: SnapshotContent
      type: string
    - jsonPath: .status.creationTime
      name: CreationTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A request for a copy of a volume as it is now, or a claim on a copy that exists.
        properties:
          spec:
            properties:
              source:
                properties:
                  persistentVolumeClaimName:
                    description: The claim to copy.
                    type: string
                  volumeSnapshotContentName:
                    description: The existing copy to bind to.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either persistentVolumeClaimName or volumeSnapshotContentName
                  rule: has(self.persistentVolumeClaimName) != has(self.volumeSnapshotContentName)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeSnapshotClassName:
                description: Without it, the driver's default class.
                minLength: 1
                type: string
            required:
            - source
            type: object
          status:
            properties:
              boundVolumeSnapshotContentName:
                type: string
              creationTime:
                description: The moment that the copy shows.
                format: date-time
                type: string
              error:
                description: The last failure, until a retry succeeds.
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                description: Whether a volume can be restored from it.
                type: boolean
              restoreSize:
                description: The smallest volume that it can be restored to.
                pattern: ^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+\.?[0-9]*|\.[0-9]+))?$
                type: string
                x-kubernetes-int-or-string: true
              volumeGroupSnapshotName:
                description: The group snapshot that it is part of.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/955
  name: volumesnapshotcontents.snapshot.storage.k8s.io
spec:
  group: snapshot.storage.k8s.io
  names:
    kind: VolumeSnapshotContent
    plural: volumesnapshotcontents
    shortNames:
    - vsc
    - vscs
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .status.restoreSize
      name: RestoreSize
      type: integer
    - jsonPath: .spec.deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .spec.driver
      name: Driver
      type: string
    - jsonPath: .spec.volumeSnapshotClassName
      name: VolumeSnapshotClass
      type: string
    - jsonPath: .spec.volumeSnapshotRef.name
      name: VolumeSnapshot
      type: string
    - jsonPath: .spec.volumeSnapshotRef.namespace
      name: VolumeSnapshotNamespace
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A snapshot in the storage system. It is to a VolumeSnapshot what a volume is to a claim.
        properties:
          spec:
            properties:
              deletionPolicy:
                description: Whether the data goes with its VolumeSnapshot.
                enum:
                - Delete
                - Retain
                type: string
              driver:
                description: The CSI driver's name.
                type: string
              source:
                properties:
                  snapshotHandle:
                    description: The driver's id of an existing copy.
                    type: string
                  volumeHandle:
                    description: The driver's id of the volume to copy.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either volumeHandle or snapshotHandle
                  rule: has(self.volumeHandle) != has(self.snapshotHandle)
                - message: the source cannot change
                  rule: self == oldSelf
              sourceVolumeMode:
                description: Filesystem or Block, as the copied volume was.
                type: string
              volumeSnapshotClassName:
                type: string
              volumeSnapshotRef:
                description: The VolumeSnapshot that it is bound to.
                properties:
                  apiVersion:
                    type: string
                  fieldPath:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                  resourceVersion:
                    type: string
                  uid:
                    type: string
                required:
                - name
                - namespace
                type: object
                x-kubernetes-map-type: atomic
            required:
            - driver
            - deletionPolicy
            - source
            - volumeSnapshotRef
            type: object
            x-kubernetes-validations:
            - message: sourceVolumeMode cannot change once it is set
              rule: "!has(oldSelf.sourceVolumeMode) || has(self.sourceVolumeMode) && self.sourceVolumeMode == oldSelf.sourceVolumeMode"
          status:
            properties:
              creationTime:
                description: The moment that it shows, in nanoseconds since 1970.
                format: int64
                type: integer
              error:
                description: The last failure, until a retry succeeds.
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                description: Whether a volume can be restored from it.
                type: boolean
              restoreSize:
                description: The smallest volume that it fits, in bytes.
                format: int64
                minimum: 0
                type: integer
              snapshotHandle:
                description: The driver's id of the copy.
                type: string
              volumeGroupSnapshotHandle:
                description: The driver's id of the group that it is part of.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/1337
  name: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io
spec:
  group: groupsnapshot.storage.k8s.io
  names:
    kind: VolumeGroupSnapshotClass
    plural: volumegroupsnapshotclasses
    shortNames:
    - vgsclass
    - vgsclasses
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .driver
      name: Driver
      type: string
    - jsonPath: .deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: How one driver takes snapshots of several volumes at once.
        properties:
          deletionPolicy:
            enum:
            - Delete
            - Retain
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          driver:
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          parameters:
            additionalProperties:
              type: string
            type: object
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
        required:
        - driver
        - deletionPolicy
        type: object
    served: true
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .driver
      name: Driver
      type: string
    - jsonPath: .deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: How one driver takes snapshots of several volumes at once.
        properties:
          deletionPolicy:
            enum:
            - Delete
            - Retain
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          driver:
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          parameters:
            additionalProperties:
              type: string
            type: object
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
        required:
        - driver
        - deletionPolicy
        type: object
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: .driver
      name: Driver
      type: string
    - jsonPath: .deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: How one driver takes snapshots of several volumes at once.
        properties:
          deletionPolicy:
            enum:
            - Delete
            - Retain
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          driver:
            type: string
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
          parameters:
            additionalProperties:
              type: string
            type: object
            x-kubernetes-validations:
            - message: it cannot change
              rule: self == oldSelf
        required:
        - driver
        - deletionPolicy
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/1337
  name: volumegroupsnapshots.groupsnapshot.storage.k8s.io
spec:
  group: groupsnapshot.storage.k8s.io
  names:
    kind: VolumeGroupSnapshot
    plural: volumegroupsnapshots
    shortNames:
    - vgs
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .status.boundVolumeGroupSnapshotContentName
      name: VolumeGroupSnapshotContent
      type: string
    - jsonPath: .status.creationTime
      name: CreationTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A request for copies of several volumes at one moment.
        properties:
          spec:
            properties:
              source:
                properties:
                  selector:
                    description: The labels of the claims to copy.
                    properties:
                      matchExpressions:
                        items:
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                            values:
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  volumeGroupSnapshotContentName:
                    description: The existing copies to bind to.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either selector or volumeGroupSnapshotContentName
                  rule: has(self.selector) != has(self.volumeGroupSnapshotContentName)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                minLength: 1
                type: string
            required:
            - source
            type: object
          status:
            properties:
              boundVolumeGroupSnapshotContentName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .status.boundVolumeGroupSnapshotContentName
      name: VolumeGroupSnapshotContent
      type: string
    - jsonPath: .status.creationTime
      name: CreationTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A request for copies of several volumes at one moment.
        properties:
          spec:
            properties:
              source:
                properties:
                  selector:
                    description: The labels of the claims to copy.
                    properties:
                      matchExpressions:
                        items:
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                            values:
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  volumeGroupSnapshotContentName:
                    description: The existing copies to bind to.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either selector or volumeGroupSnapshotContentName
                  rule: has(self.selector) != has(self.volumeGroupSnapshotContentName)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                minLength: 1
                type: string
            required:
            - source
            type: object
          status:
            properties:
              boundVolumeGroupSnapshotContentName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .status.boundVolumeGroupSnapshotContentName
      name: VolumeGroupSnapshotContent
      type: string
    - jsonPath: .status.creationTime
      name: CreationTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A request for copies of several volumes at one moment.
        properties:
          spec:
            properties:
              source:
                properties:
                  selector:
                    description: The labels of the claims to copy.
                    properties:
                      matchExpressions:
                        items:
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                            values:
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  volumeGroupSnapshotContentName:
                    description: The existing copies to bind to.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: give either selector or volumeGroupSnapshotContentName
                  rule: has(self.selector) != has(self.volumeGroupSnapshotContentName)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                minLength: 1
                type: string
            required:
            - source
            type: object
          status:
            properties:
              boundVolumeGroupSnapshotContentName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubernetes-csi/external-snapshotter/pull/1337
  name: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
spec:
  group: groupsnapshot.storage.k8s.io
  names:
    kind: VolumeGroupSnapshotContent
    plural: volumegroupsnapshotcontents
    shortNames:
    - vgsc
    - vgscs
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .spec.driver
      name: Driver
      type: string
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.namespace
      name: VolumeGroupSnapshotNamespace
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.name
      name: VolumeGroupSnapshot
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A group of snapshots in the storage system.
        properties:
          spec:
            properties:
              deletionPolicy:
                enum:
                - Delete
                - Retain
                type: string
              driver:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              source:
                properties:
                  groupSnapshotHandles:
                    description: The driver's ids of an existing group and its members.
                    properties:
                      volumeGroupSnapshotHandle:
                        type: string
                      volumeSnapshotHandles:
                        items:
                          type: string
                        type: array
                    required:
                    - volumeGroupSnapshotHandle
                    - volumeSnapshotHandles
                    type: object
                  volumeHandles:
                    description: The driver's ids of the volumes to copy.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-validations:
                - message: give either volumeHandles or groupSnapshotHandles
                  rule: has(self.volumeHandles) != has(self.groupSnapshotHandles)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotRef:
                description: The VolumeGroupSnapshot that it is bound to.
                properties:
                  apiVersion:
                    type: string
                  fieldPath:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  namespace:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  resourceVersion:
                    type: string
                  uid:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                required:
                - name
                - namespace
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: the uid cannot be removed
                  rule: "!has(oldSelf.uid) || has(self.uid)"
            required:
            - driver
            - deletionPolicy
            - source
            - volumeGroupSnapshotRef
            type: object
          status:
            properties:
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
              volumeGroupSnapshotHandle:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeSnapshotHandlePairList:
                description: The group's members, as v1beta1 lists them.
                items:
                  properties:
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  required:
                  - volumeHandle
                  - snapshotHandle
                  type: object
                type: array
              volumeSnapshotInfoList:
                description: The group's members.
                items:
                  properties:
                    creationTime:
                      format: int64
                      type: integer
                    readyToUse:
                      type: boolean
                    restoreSize:
                      format: int64
                      type: integer
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .spec.driver
      name: Driver
      type: string
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.namespace
      name: VolumeGroupSnapshotNamespace
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.name
      name: VolumeGroupSnapshot
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A group of snapshots in the storage system.
        properties:
          spec:
            properties:
              deletionPolicy:
                enum:
                - Delete
                - Retain
                type: string
              driver:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              source:
                properties:
                  groupSnapshotHandles:
                    description: The driver's ids of an existing group and its members.
                    properties:
                      volumeGroupSnapshotHandle:
                        type: string
                      volumeSnapshotHandles:
                        items:
                          type: string
                        type: array
                    required:
                    - volumeGroupSnapshotHandle
                    - volumeSnapshotHandles
                    type: object
                  volumeHandles:
                    description: The driver's ids of the volumes to copy.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-validations:
                - message: give either volumeHandles or groupSnapshotHandles
                  rule: has(self.volumeHandles) != has(self.groupSnapshotHandles)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotRef:
                description: The VolumeGroupSnapshot that it is bound to.
                properties:
                  apiVersion:
                    type: string
                  fieldPath:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  namespace:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  resourceVersion:
                    type: string
                  uid:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                required:
                - name
                - namespace
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: the uid cannot be removed
                  rule: "!has(oldSelf.uid) || has(self.uid)"
            required:
            - driver
            - deletionPolicy
            - source
            - volumeGroupSnapshotRef
            type: object
          status:
            properties:
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
              volumeGroupSnapshotHandle:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeSnapshotHandlePairList:
                description: The group's members, as v1beta1 lists them.
                items:
                  properties:
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  required:
                  - volumeHandle
                  - snapshotHandle
                  type: object
                type: array
              volumeSnapshotInfoList:
                description: The group's members.
                items:
                  properties:
                    creationTime:
                      format: int64
                      type: integer
                    readyToUse:
                      type: boolean
                    restoreSize:
                      format: int64
                      type: integer
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.readyToUse
      name: ReadyToUse
      type: boolean
    - jsonPath: .spec.deletionPolicy
      name: DeletionPolicy
      type: string
    - jsonPath: .spec.driver
      name: Driver
      type: string
    - jsonPath: .spec.volumeGroupSnapshotClassName
      name: VolumeGroupSnapshotClass
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.namespace
      name: VolumeGroupSnapshotNamespace
      type: string
    - jsonPath: .spec.volumeGroupSnapshotRef.name
      name: VolumeGroupSnapshot
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A group of snapshots in the storage system.
        properties:
          spec:
            properties:
              deletionPolicy:
                enum:
                - Delete
                - Retain
                type: string
              driver:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              source:
                properties:
                  groupSnapshotHandles:
                    description: The driver's ids of an existing group and its members.
                    properties:
                      volumeGroupSnapshotHandle:
                        type: string
                      volumeSnapshotHandles:
                        items:
                          type: string
                        type: array
                    required:
                    - volumeGroupSnapshotHandle
                    - volumeSnapshotHandles
                    type: object
                  volumeHandles:
                    description: The driver's ids of the volumes to copy.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-validations:
                - message: give either volumeHandles or groupSnapshotHandles
                  rule: has(self.volumeHandles) != has(self.groupSnapshotHandles)
                - message: the source cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotClassName:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeGroupSnapshotRef:
                description: The VolumeGroupSnapshot that it is bound to.
                properties:
                  apiVersion:
                    type: string
                  fieldPath:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  namespace:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                  resourceVersion:
                    type: string
                  uid:
                    type: string
                    x-kubernetes-validations:
                    - message: it cannot change
                      rule: self == oldSelf
                required:
                - name
                - namespace
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: the uid cannot be removed
                  rule: "!has(oldSelf.uid) || has(self.uid)"
            required:
            - driver
            - deletionPolicy
            - source
            - volumeGroupSnapshotRef
            type: object
          status:
            properties:
              creationTime:
                format: date-time
                type: string
              error:
                properties:
                  message:
                    type: string
                  time:
                    format: date-time
                    type: string
                type: object
              readyToUse:
                type: boolean
              volumeGroupSnapshotHandle:
                type: string
                x-kubernetes-validations:
                - message: it cannot change
                  rule: self == oldSelf
              volumeSnapshotHandlePairList:
                description: The group's members, as v1beta1 lists them.
                items:
                  properties:
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  required:
                  - volumeHandle
                  - snapshotHandle
                  type: object
                type: array
              volumeSnapshotInfoList:
                description: The group's members.
                items:
                  properties:
                    creationTime:
                      format: int64
                      type: integer
                    readyToUse:
                      type: boolean
                    restoreSize:
                      format: int64
                      type: integer
                    snapshotHandle:
                      type: string
                    volumeHandle:
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: snapshot-controller
  namespace: snapshot-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: dunnage-snapshot-controller-controller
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
  - persistentvolumes
  verbs:
  - get
  - list
  - watch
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
  - create
  - update
  - patch
  - delete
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
  - list
  - watch
  - update
  - patch
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots/status
  verbs:
  - update
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: dunnage-snapshot-controller-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: dunnage-snapshot-controller-controller
subjects:
- kind: ServiceAccount
  name: snapshot-controller
  namespace: snapshot-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: dunnage-snapshot-controller-controller
  namespace: snapshot-controller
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
    app.kubernetes.io/name: snapshot-controller
  name: dunnage-snapshot-controller-controller
  namespace: snapshot-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dunnage-snapshot-controller-controller
subjects:
- kind: ServiceAccount
  name: snapshot-controller
  namespace: snapshot-controller
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: snapshot-controller
  namespace: snapshot-controller
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: snapshot-controller
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: snapshot-controller
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: snapshot-controller
    spec:
      containers:
      - args:
        - --leader-election
        - --v=2
        - --http-endpoint=:9808
        image: registry.k8s.io/sig-storage/snapshot-controller:v8.6.0
        name: snapshot-controller
        ports:
        - containerPort: 9808
          name: metrics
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
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-cluster-critical
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: snapshot-controller
      tolerations:
      - key: CriticalAddonsOnly
        operator: Exists
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: snapshot-controller
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app.kubernetes.io/component: controller
            app.kubernetes.io/name: snapshot-controller
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
  name: snapshot-controller
  namespace: snapshot-controller
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/name: snapshot-controller
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
    dunnage.dev/metrics: "true"
  name: snapshot-controller-metrics
  namespace: snapshot-controller
spec:
  clusterIP: None
  ipFamilyPolicy: PreferDualStack
  ports:
  - name: metrics
    port: 9808
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/name: snapshot-controller
