//! A node's first process. It moves onto the node's disk, then runs containerd and the kubelet.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, mount_change,
    mount_remount, unmount,
};
use rustix::process::{WaitOptions, pivot_root, wait};
use serde_json::json;

use super::credentials::system_kubeconfig;
use super::daemon::{self, Daemon};
use super::plan::Node;
use super::{cgroups, control_plane, network};
use crate::image::busybox;
use crate::process::Run;

/// Where the disk is mounted until it becomes the root.
const DISK: &str = "/run/disk";
const CONTAINERD_SOCKET: &str = "/run/containerd/containerd.sock";

/// What a node borrows from the machine, read-only.
const BORROWED: &str = "/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache \
                        /etc/passwd /etc/group /etc/mke2fs.conf";

/// The kubelet insists on these, and would set them for the whole machine. It reads private files.
const KERNEL_SETTINGS: [(&str, &str); 6] = [
    ("kernel/keys/root_maxbytes", "25000000"),
    ("kernel/keys/root_maxkeys", "1000000"),
    ("kernel/panic", "10"),
    ("kernel/panic_on_oops", "1"),
    ("vm/overcommit_memory", "1"),
    ("vm/panic_on_oom", "0"),
];

pub fn run(node: Node) -> Result<()> {
    daemon::record_outer_pid(&node.pid_file())?;
    network::enter(node)?;
    let groups = cgroups::enter(&node.cluster.plan.layout, &node.id())?;
    move_onto_disk(node).context("cannot set up the node's root")?;
    cgroups::mount_all(&groups).context("cannot mount the node's cgroups")?;
    set_identity(node)?;
    mount_change("/", MountPropagationFlags::SHARED | MountPropagationFlags::REC)?;

    let containerd = start_containerd(node)?;
    load_images(node)?;
    // A kubelet that finds no API server backs off for seconds.
    let api = control_plane::api(node.cluster)?;
    containerd.wait_until(|| api.text("/readyz").map(drop))?;
    let kubelet = start_kubelet(node)?;
    loop {
        wait(WaitOptions::empty())?;
        for daemon in [&containerd, &kubelet] {
            if !daemon.is_running() {
                return daemon.wait_until(|| bail!("it ended"));
            }
        }
    }
}

/// With the disk as its root, no host path of a pod can reach the machine's files.
fn move_onto_disk(node: Node) -> Result<()> {
    let plan = node.cluster.plan;
    fs::create_dir_all(DISK)?;
    Command::new("mount").args(["-o", "loop,noinit_itable"]).arg(node.disk()).arg(DISK).read()?;
    std::env::set_current_dir(DISK)?;
    for dir in ["dev", "etc/cni/net.d", "proc", "run", "sys", "tmp", "var/lib", "var/log"] {
        fs::create_dir_all(dir)?;
    }
    fs::set_permissions("tmp", fs::Permissions::from_mode(0o1777))?;
    if !Path::new("var/run").is_symlink() {
        symlink("../run", "var/run")?;
    }
    for (kind, dir) in [("proc", "proc"), ("sysfs", "sys"), ("tmpfs", "run")] {
        mount(kind, dir, kind, MountFlags::empty(), None)?;
    }
    mount_bind_recursive("/dev", "dev")?;

    let system = BORROWED.split_whitespace().map(Path::new).filter(|path| path.exists());
    let ours = plan.shown_to_nodes.iter().chain(&plan.images).map(|path| path.as_path());
    for path in system.chain(ours) {
        show(path, MountFlags::RDONLY).with_context(|| format!("cannot mount {}", path.display()))?;
    }
    show(plan.layout.dir(), MountFlags::empty())?;

    pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    Ok(std::env::set_current_dir("/")?)
}

/// Mounts a file or folder of the machine at the same path on the disk.
fn show(path: &Path, flags: MountFlags) -> Result<()> {
    let target = Path::new(DISK).join(path.strip_prefix("/")?);
    if path.is_dir() {
        fs::create_dir_all(&target)?;
    } else if !target.exists() {
        fs::create_dir_all(target.with_file_name(""))?;
        File::create(&target)?;
    }
    mount_bind(path, &target)?;
    Ok(mount_remount(&target, MountFlags::BIND | flags, "")?)
}

fn set_identity(node: Node) -> Result<()> {
    rustix::system::sethostname(node.name().as_bytes())?;
    fs::write("/etc/hosts", format!("127.0.0.1 localhost\n{} {}\n", node.address(), node.name()))?;
    fs::write("/etc/resolv.conf", "")?;
    fs::write("/etc/machine-id", format!("{:032x}\n", u32::from(node.number()) + 1))?;
    mount_bind(node.boot_id_file(), "/proc/sys/kernel/random/boot_id")?;
    for (setting, value) in KERNEL_SETTINGS {
        let private = format!("/run/{}", setting.replace('/', "."));
        fs::write(&private, value)?;
        mount_bind(&private, format!("/proc/sys/{setting}"))?;
    }
    Ok(())
}

fn service<'a>(node: Node<'a>, name: &str) -> Daemon<'a> {
    Daemon::new(node.cluster.plan, format!("{}-{name}", node.id()))
}

fn start_containerd(node: Node<'_>) -> Result<Daemon<'_>> {
    let network = json!({"cniVersion": "0.4.0", "name": "pods", "plugins": [{
        "type": "bridge",
        "bridge": "cni0",
        "isDefaultGateway": true,
        "ipam": {"type": "host-local", "subnet": node.pod_range(), "dataDir": "/run/cni"},
    }]});
    fs::write("/etc/cni/net.d/pods.conflist", network.to_string())?;
    let config = format!(
        r#"version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
restrict_oom_score_adj = true
device_ownership_from_security_context = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {{bin_dir = {plugins}, conf_dir = "/etc/cni/net.d"}}
"#,
        pause = busybox::NAME,
        plugins = json!(node.cluster.plan.cni_plugins),
    );
    fs::write("/etc/containerd.toml", config)?;
    let containerd = service(node, "containerd");
    containerd.start(Command::new("containerd").arg("--config=/etc/containerd.toml"))?;
    containerd.wait_until(|| Ok(UnixStream::connect(CONTAINERD_SOCKET).map(drop)?))?;
    Ok(containerd)
}

fn load_images(node: Node) -> Result<()> {
    let loaded = Path::new("/var/lib/images-loaded");
    if !loaded.exists() {
        for archive in &node.cluster.plan.images {
            Command::new("ctr").args(["--namespace=k8s.io", "images", "import"]).arg(archive).read()?;
        }
        File::create(loaded)?;
    }
    Ok(())
}

fn start_kubelet(node: Node<'_>) -> Result<Daemon<'_>> {
    let config = json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": true}, "webhook": {"enabled": false}},
        "authorization": {"mode": "AlwaysAllow"},
        "tlsCertFile": node.cluster.dir().join("serving.crt"),
        "tlsPrivateKeyFile": node.cluster.dir().join("serving.key"),
        "containerRuntimeEndpoint": format!("unix://{CONTAINERD_SOCKET}"),
        "cgroupDriver": "cgroupfs",
        "cgroupsPerQOS": false,
        "enforceNodeAllocatable": [],
        "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
        "imageGCHighThresholdPercent": 100,
        "failSwapOn": false,
        "makeIPTablesUtilChains": false,
        "maxPods": 250,
        "oomScoreAdj": 0,
        "protectKernelDefaults": true,
        // There is no DNS. This makes look-ups fail at once, and spares every pod a warning.
        "clusterDNS": ["127.0.0.1"],
        "resolvConf": "",
        "volumePluginDir": "/var/lib/kubelet/flex-volumes",
    });
    fs::write("/etc/kubelet.json", config.to_string())?;
    let kubelet = service(node, "kubelet");
    kubelet.start(
        Command::new("kubelet")
            .args(["--config=/etc/kubelet.json", "--node-ip", &node.address(), "--kubeconfig"])
            .arg(system_kubeconfig(node.cluster)),
    )?;
    Ok(kubelet)
}
