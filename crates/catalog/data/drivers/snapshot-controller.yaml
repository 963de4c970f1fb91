apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: snapshot-controller
summary: The snapshot API and its one controller, shared by every driver
about: A driver with the snapshotter sidecar brings it along, unless the cluster has its own. List it to give `local` snapshots.
proof: >-
  Run, by hand. Upstream's program took and restored a snapshot of the host-path driver through these CRDs, and was
  refused no request. Group snapshots were only accepted by the API server.
namespace: snapshot-controller
image: registry.k8s.io/sig-storage/snapshot-controller
versions:
  - version: v8.6.0
  - version: v8.5.0
oldest: v8.0.0

settings:
  groupSnapshots: {kind: bool, default: false, about: Serve VolumeGroupSnapshots too.}

install:
  controller:
    name: snapshot-controller
    readOnlyRoot: true
    metricsFlag: --http-endpoint
    args:
      - --leader-election
      - --v=<logLevel>
      - {when: groupSnapshots, then: --feature-gates=CSIVolumeGroupSnapshot=true}
  crds: [snapshots, group-snapshots]
  refusals:
    - {when: groupSnapshots and version < v8.5, then: "`groupSnapshots` needs v8.5.0 or newer"}
