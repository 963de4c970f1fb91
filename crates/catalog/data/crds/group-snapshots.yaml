# The VolumeGroupSnapshot API. No webhook converts between its versions, so all three share one schema,
# which has the fields of each.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/1337"}
spec:
  group: groupsnapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeGroupSnapshotClass, plural: volumegroupsnapshotclasses, shortNames: [vgsclass, vgsclasses]}
  versions:
    - &version
      name: v1
      served: true
      storage: false
      additionalPrinterColumns:
        - {name: Driver, type: string, jsonPath: .driver}
        - {name: DeletionPolicy, type: string, jsonPath: .deletionPolicy}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: How one driver takes snapshots of several volumes at once.
          type: object
          required: [driver, deletionPolicy]
          properties:
            driver:
              type: string
              x-kubernetes-validations: &fixed [{rule: self == oldSelf, message: it cannot change}]
            deletionPolicy: {type: string, enum: [Delete, Retain], x-kubernetes-validations: *fixed}
            parameters: {type: object, additionalProperties: {type: string}, x-kubernetes-validations: *fixed}
    - {<<: *version, name: v1beta2, storage: true}
    - {<<: *version, name: v1beta1, deprecated: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumegroupsnapshots.groupsnapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/1337"}
spec:
  group: groupsnapshot.storage.k8s.io
  scope: Namespaced
  names: {kind: VolumeGroupSnapshot, plural: volumegroupsnapshots, shortNames: [vgs]}
  versions:
    - &version
      name: v1
      served: true
      storage: false
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: ReadyToUse, type: boolean, jsonPath: .status.readyToUse}
        - {name: VolumeGroupSnapshotClass, type: string, jsonPath: .spec.volumeGroupSnapshotClassName}
        - {name: VolumeGroupSnapshotContent, type: string, jsonPath: .status.boundVolumeGroupSnapshotContentName}
        - {name: CreationTime, type: date, jsonPath: .status.creationTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A request for copies of several volumes at one moment.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [source]
              properties:
                volumeGroupSnapshotClassName: {type: string, minLength: 1}
                source:
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.selector) != has(self.volumeGroupSnapshotContentName)
                      message: give either selector or volumeGroupSnapshotContentName
                    - {rule: self == oldSelf, message: the source cannot change}
                  properties:
                    volumeGroupSnapshotContentName: {type: string, description: The existing copies to bind to.}
                    selector:
                      description: The labels of the claims to copy.
                      type: object
                      x-kubernetes-map-type: atomic
                      properties:
                        matchLabels: {type: object, additionalProperties: {type: string}}
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: {type: string}
                              operator: {type: string}
                              values: {type: array, items: {type: string}}
            status:
              type: object
              properties:
                boundVolumeGroupSnapshotContentName:
                  type: string
                  x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot change}]
                creationTime: {type: string, format: date-time}
                readyToUse: {type: boolean}
                error: {type: object, properties: {message: {type: string}, time: {type: string, format: date-time}}}
    - {<<: *version, name: v1beta2, storage: true}
    - {<<: *version, name: v1beta1, deprecated: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/1337"}
spec:
  group: groupsnapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeGroupSnapshotContent, plural: volumegroupsnapshotcontents, shortNames: [vgsc, vgscs]}
  versions:
    - &version
      name: v1
      served: true
      storage: false
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: ReadyToUse, type: boolean, jsonPath: .status.readyToUse}
        - {name: DeletionPolicy, type: string, jsonPath: .spec.deletionPolicy}
        - {name: Driver, type: string, jsonPath: .spec.driver}
        - {name: VolumeGroupSnapshotClass, type: string, jsonPath: .spec.volumeGroupSnapshotClassName}
        - {name: VolumeGroupSnapshotNamespace, type: string, jsonPath: .spec.volumeGroupSnapshotRef.namespace}
        - {name: VolumeGroupSnapshot, type: string, jsonPath: .spec.volumeGroupSnapshotRef.name}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A group of snapshots in the storage system.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [driver, deletionPolicy, source, volumeGroupSnapshotRef]
              properties:
                driver: &fixedText
                  type: string
                  x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot change}]
                volumeGroupSnapshotClassName: *fixedText
                deletionPolicy: {type: string, enum: [Delete, Retain]}
                source:
                  type: object
                  x-kubernetes-validations:
                    - rule: has(self.volumeHandles) != has(self.groupSnapshotHandles)
                      message: give either volumeHandles or groupSnapshotHandles
                    - {rule: self == oldSelf, message: the source cannot change}
                  properties:
                    volumeHandles: {type: array, items: {type: string}, description: The driver's ids of the volumes to copy.}
                    groupSnapshotHandles:
                      description: The driver's ids of an existing group and its members.
                      type: object
                      required: [volumeGroupSnapshotHandle, volumeSnapshotHandles]
                      properties:
                        volumeGroupSnapshotHandle: {type: string}
                        volumeSnapshotHandles: {type: array, items: {type: string}}
                volumeGroupSnapshotRef:
                  description: The VolumeGroupSnapshot that it is bound to.
                  type: object
                  required: [name, namespace]
                  x-kubernetes-map-type: atomic
                  x-kubernetes-validations:
                    - {rule: "!has(oldSelf.uid) || has(self.uid)", message: the uid cannot be removed}
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    namespace: *fixedText
                    name: *fixedText
                    uid: *fixedText
                    resourceVersion: {type: string}
                    fieldPath: {type: string}
            status:
              type: object
              properties:
                volumeGroupSnapshotHandle: *fixedText
                creationTime: {type: string, format: date-time}
                readyToUse: {type: boolean}
                error: {type: object, properties: {message: {type: string}, time: {type: string, format: date-time}}}
                volumeSnapshotInfoList:
                  description: The group's members.
                  type: array
                  items:
                    type: object
                    properties:
                      volumeHandle: {type: string}
                      snapshotHandle: {type: string}
                      creationTime: {type: integer, format: int64}
                      readyToUse: {type: boolean}
                      restoreSize: {type: integer, format: int64}
                volumeSnapshotHandlePairList:
                  description: The group's members, as v1beta1 lists them.
                  type: array
                  items:
                    type: object
                    required: [volumeHandle, snapshotHandle]
                    properties: {volumeHandle: {type: string}, snapshotHandle: {type: string}}
    - {<<: *version, name: v1beta2, storage: true}
    - {<<: *version, name: v1beta1, deprecated: true}
