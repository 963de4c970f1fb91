//! The sandbox keeps the promises that the other suites rely on. The first cluster is shared; the
//! second belongs to the test that restarts things.
#![cfg(any(feature = "sandbox", clippy))]

mod endings;

use dunnage_e2e::{Cluster, Cmd, Namespace, Scope, unique, wait_until};
use k8s_openapi::api::core::v1::{ConfigMap, Pod};

fn start_shell(cluster: &Cluster) -> Namespace {
    let namespace = cluster.new_namespace("shell");
    namespace.kubectl("run shell --image=busybox:1 -- sh -c").arg("echo up; sleep 9999").ok();
    namespace.wait_pod("shell", "Running");
    namespace
}

#[test]
fn every_route_stays_inside() {
    let routes = Cmd::new("ip").words("route show").ok().stdout;
    assert!(routes.lines().count() > 0 && routes.lines().all(|route| route.starts_with("10.")));
}

#[test]
fn pods_give_logs_run_commands_and_reach_the_api_server() {
    let namespace = start_shell(&Cluster::first());
    wait_until("the pod's log", || namespace.kubectl("logs shell").run().stdout == "up\n");
    // Plain HTTP draws a plain answer from the TLS port.
    let ask = r"printf 'GET / HTTP/1.0\r\n\r\n' | nc $KUBERNETES_SERVICE_HOST 443";
    namespace.exec("shell", ask).run().says("HTTPS server");
}

#[test]
fn the_image_runs_its_programs_without_root() {
    let namespace = Cluster::first().new_namespace("image");
    let script = "dunnage --version; cd /tmp; mkfs.ext4 -q disk 16M; tune2fs -L data disk; \
                  resize2fs disk 32M; fsck.ext4 -fn disk; mkfs.xfs -q -d file,name=x,size=300m; \
                  xfs_admin -f -U generate x; xfs_repair -fn x; xfs_growfs -V; echo finished";
    namespace
        .kubectl("run tools --restart=Never --command --image")
        .arg(dunnage_e2e::image())
        .arg(r#"--overrides={"spec":{"securityContext":{"runAsUser":65532}}}"#)
        .args(["--", "sh", "-ec", script])
        .ok();
    namespace.wait("tools", |pod: &Pod| {
        let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
        matches!(phase, Some("Succeeded" | "Failed"))
    });
    namespace.kubectl("logs tools").ok().says("finished");
}

#[test]
fn a_node_writes_to_its_own_disk() {
    let file = format!("/opt/{}", unique("mine"));
    let node = Cluster::first().node("node-a");
    node.sh(&format!("mkdir -p /opt; echo data >{file}")).ok();
    assert_eq!(std::fs::read_to_string(node.path(&file)).unwrap(), "data\n");
    assert!(!std::path::Path::new(&file).exists());
}

#[test]
fn the_audit_log_tells_writes_from_refusals() {
    let cluster = Cluster::first();
    let namespace = cluster.new_namespace("audit");
    let restricted = namespace.kubeconfig_of("default");
    let audit = cluster.audit();
    namespace.kubectl("create configmap real").ok();
    namespace.kubectl("create configmap rehearsed --dry-run=server").ok();
    namespace.kubectl("get secrets").env("KUBECONFIG", restricted).exits(1);

    let ours = |request: &dunnage_e2e::Request| request.object.namespace == namespace.name();
    let written: Vec<_> = audit.writes().into_iter().filter(ours).map(|r| r.object.name).collect();
    assert_eq!(written, ["real"]);
    let refused: Vec<_> = audit.forbidden().into_iter().filter(ours).collect();
    assert_eq!(refused.len(), 1);
    assert_eq!(refused[0].user(), format!("system:serviceaccount:{}:default", namespace.name()));
}

#[test]
fn restarts_keep_objects_and_disks_but_not_mounts_or_loop_devices() {
    let cluster = Cluster::nth(1);
    let namespace = start_shell(&cluster);
    let node = cluster.node("node-a");
    node.sh("cd /var/lib; mkdir mounted; mkfs.ext4 -q volume 16M; mount -o loop volume mounted
             echo kept >mounted/file; sync mounted/file
             truncate -s 1M raw; losetup --find $(losetup --find --show raw); rm raw")
        .ok();
    assert_eq!(node.loop_devices().len(), 3);

    node.restart();
    assert_eq!(node.loop_devices(), [""; 0]);
    node.sh("cd /var/lib; test ! -e mounted/file; mount -o loop volume mounted; cat mounted/file").ok().says("kept");
    wait_until("the pod to come back", || namespace.exec("shell", "true").run().success());

    namespace.kubectl("create configmap kept").ok();
    cluster.stop_api_server();
    namespace.kubectl("get configmaps").exits(1).says("refused");
    cluster.start_api_server();
    namespace.get::<ConfigMap>("kept");
    assert!(Cluster::first().namespace(namespace.name()).find::<ConfigMap>("kept").is_none());
}
