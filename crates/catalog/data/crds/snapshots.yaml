# The VolumeSnapshot API. `cargo xtask corpus` proves that these take every field that upstream's do.
# v1beta1 is listed, unserved, because a cluster that once stored it refuses a CRD without it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshotclasses.snapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/814"}
spec:
  group: snapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeSnapshotClass, plural: volumesnapshotclasses, shortNames: [vsclass, vsclasses]}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Driver, type: string, jsonPath: .driver}
        - {name: DeletionPolicy, type: string, jsonPath: .deletionPolicy}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: How one driver takes snapshots.
          type: object
          required: [driver, deletionPolicy]
          properties:
            driver: {type: string, description: The CSI driver's name.}
            deletionPolicy: {type: string, enum: [Delete, Retain], description: Whether the data goes with its VolumeSnapshot.}
            parameters: {type: object, additionalProperties: {type: string}, description: Passed to the driver.}
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshots.snapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/814"}
spec:
  group: snapshot.storage.k8s.io
  scope: Namespaced
  names: {kind: VolumeSnapshot, plural: volumesnapshots, shortNames: [vs]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: ReadyToUse, type: boolean, jsonPath: .status.readyToUse}
        - {name: SourcePVC, type: string, jsonPath: .spec.source.persistentVolumeClaimName}
        - {name: SourceSnapshotContent, type: string, jsonPath: .spec.source.volumeSnapshotContentName}
        - {name: RestoreSize, type: string, jsonPath: .status.restoreSize}
        - {name: SnapshotClass, type: string, jsonPath: .spec.volumeSnapshotClassName}
        - {name: SnapshotContent, type: string, jsonPath: .status.boundVolumeSnapshotContentName}
        - {name: CreationTime, type: date, jsonPath: .status.creationTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A request for a copy of a volume as it is now, or a claim on a copy that exists.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [source]
              properties:
                source:
                  type: object
                  properties:
                    persistentVolumeClaimName: {type: string, description: The claim to copy.}
                    volumeSnapshotContentName: {type: string, description: The existing copy to bind to.}
                  x-kubernetes-validations:
                    - rule: has(self.persistentVolumeClaimName) != has(self.volumeSnapshotContentName)
                      message: give either persistentVolumeClaimName or volumeSnapshotContentName
                    - {rule: self == oldSelf, message: the source cannot change}
                volumeSnapshotClassName: {type: string, minLength: 1, description: "Without it, the driver's default class."}
            status:
              type: object
              properties:
                boundVolumeSnapshotContentName: {type: string}
                creationTime: {type: string, format: date-time, description: The moment that the copy shows.}
                readyToUse: {type: boolean, description: Whether a volume can be restored from it.}
                restoreSize:
                  description: The smallest volume that it can be restored to.
                  type: string
                  x-kubernetes-int-or-string: true
                  pattern: '^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+\.?[0-9]*|\.[0-9]+))?$'
                volumeGroupSnapshotName: {type: string, description: The group snapshot that it is part of.}
                error:
                  description: The last failure, until a retry succeeds.
                  type: object
                  properties: {message: {type: string}, time: {type: string, format: date-time}}
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshotcontents.snapshot.storage.k8s.io
  annotations: {api-approved.kubernetes.io: "https://github.com/kubernetes-csi/external-snapshotter/pull/955"}
spec:
  group: snapshot.storage.k8s.io
  scope: Cluster
  names: {kind: VolumeSnapshotContent, plural: volumesnapshotcontents, shortNames: [vsc, vscs]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: ReadyToUse, type: boolean, jsonPath: .status.readyToUse}
        - {name: RestoreSize, type: integer, jsonPath: .status.restoreSize}
        - {name: DeletionPolicy, type: string, jsonPath: .spec.deletionPolicy}
        - {name: Driver, type: string, jsonPath: .spec.driver}
        - {name: VolumeSnapshotClass, type: string, jsonPath: .spec.volumeSnapshotClassName}
        - {name: VolumeSnapshot, type: string, jsonPath: .spec.volumeSnapshotRef.name}
        - {name: VolumeSnapshotNamespace, type: string, jsonPath: .spec.volumeSnapshotRef.namespace}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A snapshot in the storage system. It is to a VolumeSnapshot what a volume is to a claim.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [driver, deletionPolicy, source, volumeSnapshotRef]
              x-kubernetes-validations:
                - rule: "!has(oldSelf.sourceVolumeMode) || has(self.sourceVolumeMode) && self.sourceVolumeMode == oldSelf.sourceVolumeMode"
                  message: sourceVolumeMode cannot change once it is set
              properties:
                driver: {type: string, description: The CSI driver's name.}
                deletionPolicy: {type: string, enum: [Delete, Retain], description: Whether the data goes with its VolumeSnapshot.}
                sourceVolumeMode: {type: string, description: "Filesystem or Block, as the copied volume was."}
                volumeSnapshotClassName: {type: string}
                source:
                  type: object
                  properties:
                    volumeHandle: {type: string, description: The driver's id of the volume to copy.}
                    snapshotHandle: {type: string, description: The driver's id of an existing copy.}
                  x-kubernetes-validations:
                    - {rule: has(self.volumeHandle) != has(self.snapshotHandle), message: give either volumeHandle or snapshotHandle}
                    - {rule: self == oldSelf, message: the source cannot change}
                volumeSnapshotRef:
                  description: The VolumeSnapshot that it is bound to.
                  type: object
                  required: [name, namespace]
                  x-kubernetes-map-type: atomic
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    namespace: {type: string}
                    name: {type: string}
                    uid: {type: string}
                    resourceVersion: {type: string}
                    fieldPath: {type: string}
            status:
              type: object
              properties:
                snapshotHandle: {type: string, description: The driver's id of the copy.}
                volumeGroupSnapshotHandle: {type: string, description: The driver's id of the group that it is part of.}
                creationTime: {type: integer, format: int64, description: "The moment that it shows, in nanoseconds since 1970."}
                readyToUse: {type: boolean, description: Whether a volume can be restored from it.}
                restoreSize: {type: integer, format: int64, minimum: 0, description: "The smallest volume that it fits, in bytes."}
                error:
                  description: The last failure, until a retry succeeds.
                  type: object
                  properties: {message: {type: string}, time: {type: string, format: date-time}}
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
