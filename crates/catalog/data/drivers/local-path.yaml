apiVersion: dunnage.dev/v1alpha1
kind: Driver
name: local-path
summary: A folder on the node for each volume, by Rancher's provisioner
about: Sizes are not enforced, and volumes can neither grow nor be snapshotted. `local` does all three.
proof: >-
  Mounted. Upstream's program passed `verify` under these manifests, by hand, and was refused no request.
provisioner: rancher.io/local-path
namespace: local-path-storage
image: docker.io/rancher/local-path-provisioner
images:
  helper: docker.io/library/busybox:1.37.0
versions:
  - version: v0.0.37
  - version: v0.0.36
oldest: v0.0.24
volumes: {elastic: true, nodeLocal: true}

settings:
  path:
    kind: path
    default: /opt/local-path-provisioner
    locatesData: true
    about: The folder that holds volumes on each node.
  nodePaths:
    kind: map
    keys: name
    of: path
    locatesData: true
    about: Another folder for some nodes, by node name.
  provisioner:
    default: rancher.io/local-path
    locatesData: true
    about: The provisioner's name. Change it to run beside another copy, such as the one in k3s.

parameters:
  nodePath: {kind: path, about: Which of a node's folders to use.}
  pathPattern: {about: "A Go template for a volume's folder. It must begin with the claim's namespace and name."}
  allowUnsafePathPattern: {kind: bool, default: false, about: Lift that rule.}
  nodeAffinityKey: {default: kubernetes.io/hostname, about: The node label that ties a volume to its node.}
  userPattern: {about: A Go template for the folder's owner.}
  groupPattern: {about: A Go template for the folder's group.}
  permPattern: {about: A Go template for the folder's mode.}

install:
  controller:
    name: local-path-provisioner
    account: local-path-provisioner-service-account
    container: local-path-provisioner
    single: true
    readOnlyRoot: true
    startsHostPods: true
    command: [local-path-provisioner]
    args:
      - start
      - --config=/etc/config/config.json
      - --provisioner-name=<provisioner>
      - --service-account-name=<controllerAccount>
    env:
      POD_NAMESPACE: {field: metadata.namespace}
    mounts:
      - {configMap: local-path-config, at: /etc/config}
    ports:
      health: {when: version >= v0.0.37, port: 8080}
    probes:
      when: version >= v0.0.37
      liveness: {port: health, path: /health, failureThreshold: 6}
      readiness: {port: health, path: /ready, periodSeconds: 5, timeoutSeconds: 5}
  classes:
    - name: local-path
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: local-path-config, namespace: <namespace>}
      data:
        config.json:
          nodePathMap:
            - {node: DEFAULT_PATH_FOR_NON_LISTED_NODES, paths: [<path>]}
            - {each: nodePaths, node: <key>, paths: [<value>]}
        helperPod.yaml:
          apiVersion: v1
          kind: Pod
          metadata: {name: helper-pod}
          spec:
            automountServiceAccountToken: false
            priorityClassName: system-node-critical
            tolerations: [{operator: Exists}]
            imagePullSecrets: [{each: imagePullSecrets, name: <value>}]
            containers:
              - name: helper
                image: <image.helper>
                securityContext: {when: openshift, seLinuxOptions: {type: spc_t}}
        setup: |
          set -eu
          mkdir -p -m 0777 "$VOL_DIR"
          if printenv VOL_USER | grep -q .; then chown "$VOL_USER" "$VOL_DIR"; fi
          if printenv VOL_GROUP | grep -q .; then chgrp "$VOL_GROUP" "$VOL_DIR"; fi
          if printenv VOL_PERM | grep -q .; then chmod "$VOL_PERM" "$VOL_DIR"; fi
        teardown: |
          set -eu
          rm -rf -- "$VOL_DIR"
