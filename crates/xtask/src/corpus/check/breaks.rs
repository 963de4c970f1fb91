//! The ways in which a working driver is broken. Each is a mistake that people make when they edit one.
//! A break gives None where it does not apply.

use serde_json::{Value, json};

use super::set::{Set, append, drop_items, items, misspell, put, rename, substitute, take, text};

pub type Break = (&'static str, fn(&mut Set) -> Option<()>);

const PROVISIONERS: &[&str] = &["csi-provisioner", "local-path-provisioner", "nfs-provisioner"];
const DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";

#[rustfmt::skip]
pub const ALL: &[Break] = &[
    // Schema
    ("a misspelt field", |set| rename(set.driver()?, "image", "imgae")),
    ("a field in the wrong case", |set| rename(set.driver()?, "volumeMounts", "volumemounts")),
    ("a field at the wrong depth", |set| put(&mut set.workload()["spec"]["hostNetwork"], true)),
    ("a boolean in quotes", |set| put(&mut set.pod()["hostNetwork"], "true")),
    ("a number for a string", |set| append(&mut set.driver()?["env"], json!({"name": "PORT", "value": 80}))),
    ("a string for a list", |set| put(&mut set.driver()?["args"], "--v=2")),
    ("a value that is no choice", |set| put(&mut set.driver()?["imagePullPolicy"], "IfAbsent")),
    ("a quantity with a bad unit", |set| put(&mut set.driver()?["resources"], json!({"limits": {"memory": "1GB"}}))),
    ("no selector", |set| take(&mut set.workload()["spec"], "selector")),
    ("no name", |set| take(&mut set.workload()["metadata"], "name")),
    ("an invalid name", |set| put(&mut set.workload()["metadata"]["name"], "CSI_driver")),
    ("a removed workload API", |set| put(&mut set.workload()["apiVersion"], "extensions/v1beta1")),
    ("a removed RBAC API", |set| put(&mut set.role()?["apiVersion"], "rbac.authorization.k8s.io/v1beta1")),
    ("a misspelt kind", |set| misspell(&mut set.workload()["kind"])),
    ("an object twice", |set| { let mut copy = set.workload().clone(); copy["spec"]["minReadySeconds"] = 7.into(); set.objects.push(copy); Some(()) }),
    ("a retired node label", |set| put(&mut set.pod()["nodeSelector"], json!({"beta.kubernetes.io/os": "linux"}))),
    ("a CRD under the wrong name", |set| misspell(&mut set.first("CustomResourceDefinition")?["metadata"]["name"])),
    // Pods
    ("labels that miss the selector", |set| put(&mut set.workload()["spec"]["template"]["metadata"]["labels"], json!({"app": "other"}))),
    ("a renamed volume", |set| misspell(set.pod().pointer_mut("/volumes/0/name")?)),
    ("a container twice", |set| { let copy = set.driver()?.clone(); append(&mut set.pod()["containers"], copy) }),
    ("an image without its tag", |set| { let image = &mut set.driver()?["image"]; put(image, format!("{}:", text(image).split(':').next()?)) }),
    ("a request over its limit", |set| put(&mut set.driver()?["resources"], json!({"requests": {"cpu": "2"}, "limits": {"cpu": "500m"}}))),
    ("a lost variable", |set| take(items(&mut set.pod()["containers"]).find(|it| it["args"].to_string().contains("$("))?, "env")),
    ("a shell's variable", |set| substitute(set.driver()?, "$(CSI_ENDPOINT)", "$CSI_ENDPOINT")),
    ("a misspelt pod field", |set| substitute(set.pod(), "spec.nodeName", "spec.nodename")),
    ("quotes around a value", |set| append(&mut set.driver()?["args"], "--kubeconfig=\"\"")),
    ("a flag and its value in one word", |set| append(&mut set.driver()?["args"], "--v 2")),
    ("a probe on an unnamed port", |set| put(set.driver()?.pointer_mut("/livenessProbe/httpGet/port")?, "status")),
    ("a probe on the wrong port", |set| put(set.driver()?.pointer_mut("/livenessProbe/httpGet/port")?, 9999)),
    ("a probe that misses loopback", |set| take(set.driver()?.pointer_mut("/livenessProbe/httpGet")?, "host")),
    ("no liveness sidecar", |set| { set.driver()?.get("livenessProbe")?; set.drop_container("livenessprobe") }),
    ("two sidecars on one port", |set| ["csi-provisioner", "csi-resizer"].iter().try_for_each(|it| { set.container("csi-resizer")?; append(&mut set.container(it)?["args"], "--http-endpoint=:8080") })),
    ("two drivers on one host port", host_port_clash),
    ("propagation without privilege", |set| { set.propagated_mount()?; take(set.driver()?, "securityContext") }),
    ("a restart policy for a Job", |set| put(&mut set.pod()["restartPolicy"], "OnFailure")),
    ("a toleration without its operator", |set| append(&mut set.pod()["tolerations"], json!({"effect": "NoSchedule"}))),
    ("a misspelt priority class", |set| misspell(set.pod().get_mut("priorityClassName")?)),
    ("a namespace that forbids privilege", restricted_namespace),
    // References
    ("a misspelt account", |set| misspell(set.account()?)),
    ("no account", |set| { let name = set.account()?.clone(); set.drop_objects(|it| it["kind"] == "ServiceAccount" && it["metadata"]["name"] == name) }),
    ("a pod on the default account", |set| { set.binding()?; take(set.pod(), "serviceAccountName").or_else(|| take(set.pod(), "serviceAccount")) }),
    ("a workload moved without its account", |set| put(set.workload().pointer_mut("/metadata/namespace")?, "elsewhere")),
    ("a subject in the wrong namespace", |set| put(&mut set.binding()?["subjects"][0]["namespace"], "elsewhere")),
    ("a subject without its namespace", |set| take(&mut set.binding()?["subjects"][0], "namespace")),
    ("a misspelt subject", |set| misspell(&mut set.binding()?["subjects"][0]["name"])),
    ("a misspelt role", |set| misspell(&mut set.binding()?["roleRef"]["name"])),
    ("no binding", |set| { let binding = set.binding()?.clone(); set.drop_objects(|it| *it == binding) }),
    ("no role", |set| { let role = set.role()?.clone(); set.drop_objects(|it| *it == role) }),
    ("a binding for one namespace only", |set| put(&mut set.binding()?["kind"], "RoleBinding")),
    ("a Role for a ClusterRole", |set| put(&mut set.binding()?["roleRef"]["kind"], "Role")),
    ("a misspelt ConfigMap", |set| misspell(&mut set.first("ConfigMap")?["metadata"]["name"])),
    ("a lost ConfigMap key", |set| take(&mut set.first("ConfigMap")?["data"], "setup")),
    ("a lost CRD", |set| set.drop_objects(|it| ["volumesnapshotcontents.", "secretproviderclasspodstatuses."].iter().any(|name| text(&it["metadata"]["name"]).starts_with(name)))),
    // Sidecars
    ("no right to create volumes", |set| set.revoke(PROVISIONERS, "persistentvolumes", "create")),
    ("no right to delete volumes", |set| set.revoke(PROVISIONERS, "persistentvolumes", "delete")),
    ("no right to patch volumes", |set| set.revoke(&["csi-provisioner"], "persistentvolumes", "patch")),
    ("no right to watch claims", |set| set.revoke(PROVISIONERS, "persistentvolumeclaims", "watch")),
    ("no right to list classes", |set| set.revoke(PROVISIONERS, "storageclasses", "list")),
    ("no right to record events", |set| set.revoke(PROVISIONERS, "events", "create")),
    ("no right to mark attachments", |set| set.revoke(&["csi-attacher"], "volumeattachments/status", "patch")),
    ("no right to record growth", |set| set.revoke(&["csi-resizer"], "persistentvolumeclaims/status", "patch")),
    ("no right to patch snapshots", |set| set.revoke(&["csi-snapshotter", "snapshot-controller"], "volumesnapshotcontents", "patch")),
    ("no right to a lease", |set| { set.standard().filter(|it| it["args"].to_string().contains("leader-election"))?; set.revoke(&[""], "leases", "update") }),
    ("no right to a driver's own kind", |set| set.revoke(&["secrets-store"], "secretproviderclasses", "list")),
    ("a rule in the wrong group", |set| { set.role()?; set.objects.iter_mut().filter_map(|it| it.get_mut("rules")).try_for_each(|it| substitute(it, "[\"\"]", "[\"apps\"]")) }),
    ("no token", |set| { set.binding()?; put(&mut set.pod()["automountServiceAccountToken"], false) }),
    ("a misspelt flag", |set| append(&mut set.standard()?["args"], "--leader-elect")),
    ("a flag that was removed", |set| append(&mut set.standard()?["args"], "--logtostderr")),
    ("a duration without its unit", |set| append(&mut set.container("csi-provisioner")?["args"], "--timeout=60")),
    ("a feature gate that was removed", |set| append(&mut set.container("csi-provisioner")?["args"], "--feature-gates=HonorPVReclaimPolicy=true")),
    ("an old image under new flags", |set| { let it = set.container("csi-provisioner").filter(|it| it["args"].to_string().contains("leader"))?; put(&mut it["image"], "quay.io/k8scsi/csi-provisioner:v1.6.0") }),
    ("capacity without its variables", |set| append(&mut set.container("csi-provisioner")?["args"], "--enable-capacity")),
    ("replicas without an election", |set| { put(set.workload().pointer_mut("/spec/replicas")?, 3)?; drop_items(&mut set.standard()?["args"], |it| text(it).contains("leader-election")) }),
    // CSI wiring
    ("a sidecar on the wrong socket", |set| substitute(set.sidecar()?, "csi.sock", "driver.sock")),
    ("a driver on the wrong socket", |set| substitute(set.driver()?, "csi.sock", "driver.sock")),
    ("a sidecar without the socket's volume", |set| take(set.sidecar()?, "volumeMounts")),
    ("a driver without the socket's volume", |set| drop_items(set.driver()?.get_mut("volumeMounts")?, |it| ["socket-dir", "plugin-dir"].contains(&text(&it["name"])))),
    ("a socket that the kubelet cannot reach", |set| { let volume = set.host_volume("/plugins/")?; take(volume, "hostPath")?; put(&mut volume["emptyDir"], json!({})) }),
    ("a socket folder that must exist", |set| put(&mut set.host_volume("/plugins/")?["hostPath"]["type"], "Directory")),
    ("a moved socket folder", |set| substitute(set.host_volume("/plugins/")?, "/plugins/", "/plugins/new-")),
    ("a wrong registration path", |set| substitute(set.container("registrar")?, "kubelet/plugins/", "kubelet/plugins/new-")),
    ("no registration path", |set| drop_items(&mut set.container("registrar")?["args"], |it| text(it).contains("kubelet-registration-path"))),
    ("a wrong registration folder", |set| substitute(set.host_volume("plugins_registry")?, "plugins_registry", "plugin_registry")),
    ("no registrar", |set| set.drop_container("registrar")),
    ("a kubelet folder moved in part", |set| substitute(set.host_volume("plugins_registry")?, "/var/lib/", "/var/lib/k0s/")),
    ("no propagation", |set| take(set.propagated_mount()?, "mountPropagation")),
    ("propagation one way", |set| put(&mut set.propagated_mount()?["mountPropagation"], "HostToContainer")),
    ("the kubelet's folder under another path", |set| put(&mut set.propagated_mount()?["mountPath"], "/kubelet")),
    ("no devices", |set| { set.first("CSIDriver").filter(|it| it["spec"]["attachRequired"] == true)?; drop_items(&mut set.node_driver()?["volumeMounts"], |it| it["mountPath"] == "/dev") }),
    ("no attacher", |set| set.drop_container("csi-attacher")),
    ("attaching that nothing does", |set| { set.container("csi-provisioner")?; take(set.first("CSIDriver")?.get_mut("spec").filter(|it| it["attachRequired"] == false)?, "attachRequired") }),
    ("disks that are never attached", |set| { let it = set.first("CSIDriver")?.pointer_mut("/spec/attachRequired")?; put(it, false) }),
    ("no CSIDriver", |set| { set.first("CSIDriver").filter(|it| it["spec"]["attachRequired"] == false)?; set.drop_objects(|it| it["kind"] == "CSIDriver") }),
    ("a misspelt CSIDriver", |set| misspell(&mut set.first("CSIDriver")?["metadata"]["name"])),
    ("a class for a misspelt driver", |set| misspell(&mut set.first("StorageClass")?["provisioner"])),
    ("a snapshot class for a misspelt driver", |set| misspell(&mut set.first("VolumeSnapshotClass")?["driver"])),
    ("growth without a resizer", |set| { set.first("StorageClass")?.get("allowVolumeExpansion")?; set.drop_container("csi-resizer") }),
    ("snapshots without a snapshotter", |set| { set.first("VolumeSnapshotClass")?; set.drop_container("csi-snapshotter") }),
    ("a misspelt class parameter", |set| rename(set.first("StorageClass")?.get_mut("parameters")?, "server", "sever")),
    ("half of a class's Secret", |set| put(&mut set.first("StorageClass")?["parameters"]["csi.storage.k8s.io/provisioner-secret-name"], "cloud")),
    ("local volumes bound at once", |set| take(set.all("StorageClass").find(|it| it["volumeBindingMode"] == "WaitForFirstConsumer")?, "volumeBindingMode")),
    ("two default classes", two_defaults),
];

fn host_port_clash(set: &mut Set) -> Option<()> {
    set.node_driver()?;
    put(&mut set.pod()["hostNetwork"], true)?;
    let mut rival = set.workload().clone();
    substitute(&mut rival, "/plugins/", "/plugins/other-")?;
    rival["metadata"]["name"] = "other-driver".into();
    set.objects.push(rival);
    Some(())
}

fn restricted_namespace(set: &mut Set) -> Option<()> {
    set.node_driver()?;
    let name = set.workload()["metadata"].get("namespace")?.clone();
    let labels = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    set.objects.push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}));
    Some(())
}

fn two_defaults(set: &mut Set) -> Option<()> {
    let class = set.first("StorageClass")?;
    class["metadata"]["annotations"] = json!({DEFAULT: "true"});
    let mut second: Value = class.clone();
    second["metadata"]["name"] = "second".into();
    set.objects.push(second);
    Some(())
}
