//! A node from the outside: its disk, and turning it on and off.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1;

use super::daemon::{self, Daemon, STOP_LIMIT};
use super::plan::Node;
use super::{cgroups, control_plane, loops};
use crate::process::Run;

/// The file is sparse, so only what is written takes room.
const DISK_BYTES: u64 = 64 << 30;

fn machine(node: Node<'_>) -> Daemon<'_> {
    Daemon::new(node.cluster.plan, node.id())
}

pub fn make_disk(node: Node) -> Result<()> {
    File::create(node.disk())?.set_len(DISK_BYTES)?;
    let options = "-q -m 0 -i 131072 -E lazy_itable_init=1,lazy_journal_init=1,nodiscard";
    Command::new("mkfs.ext4").args(options.split(' ')).arg(node.disk()).read().map(drop)
}

pub fn start(node: Node) -> Result<()> {
    ensure!(!machine(node).is_running(), "{} is already running", node.name());
    fs::write(node.boot_id_file(), fs::read("/proc/sys/kernel/random/uuid")?)?;
    let mut boot = node.cluster.plan.in_new_namespaces();
    machine(node).start(boot.args(["--context", &node.cluster.name(), "boot-node", &node.name()]))
}

/// Waits until this boot's kubelet reports Ready, and pods may be scheduled.
pub fn wait_ready(node: Node) -> Result<()> {
    let api = control_plane::api(node.cluster)?;
    let boot_id = fs::read_to_string(node.boot_id_file())?;
    machine(node).wait_until(|| {
        let seen: Option<v1::Node> = api.json(&format!("/api/v1/nodes/{}", node.name()))?;
        let seen = seen.context("the kubelet has not registered")?;
        let status = seen.status.unwrap_or_default();
        let current = status.node_info.is_some_and(|info| info.boot_id == boot_id.trim());
        let ready = status.conditions.iter().flatten().any(|c| c.type_ == "Ready" && c.status == "True");
        ensure!(current && ready, "the kubelet has not reported Ready");
        let taints = seen.spec.and_then(|spec| spec.taints).unwrap_or_default();
        let down = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
        ensure!(!taints.iter().any(|taint| down.contains(&&*taint.key)), "it is still tainted");
        Ok(())
    })
}

/// Like a reboot, this keeps only what is on the disk.
pub fn stop(node: Node) -> Result<()> {
    if !daemon::kill_recorded(&node.pid_file()) {
        machine(node).kill()?;
    }
    let _ = fs::remove_file(node.pid_file());
    loops::detach_under(&node.dir(), STOP_LIMIT)?;
    machine(node).wait_gone()?;
    cgroups::remove(&node.cluster.plan.layout, &node.id(), STOP_LIMIT)
}

/// Replaces this process with a command on the node, and so returns only an error.
pub fn exec(node: Node, command: &[OsString]) -> Result<()> {
    let pid = daemon::recorded(&node.pid_file());
    let pid = pid.with_context(|| format!("{} is not running", node.name()))?;
    let mut enter = Command::new("nsenter");
    enter.args(["--all", "--target", &pid.to_string(), "--"]).args(command);
    Err(enter.env("PATH", node.cluster.plan.system_path()?).exec().into())
}
