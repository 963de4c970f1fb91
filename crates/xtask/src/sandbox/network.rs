//! A star: the API servers live in the sandbox's own network, which has no default route, and
//! every node hangs off it by one link. Pods of all clusters reach each other and every API server.

use std::fs::{self, File};
use std::os::fd::AsFd;
use std::process::Command;

use anyhow::Result;
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use super::plan::{Node, Plan};
use crate::process::Run;

pub fn create(plan: &Plan) -> Result<()> {
    // This setting belongs to the network namespace, not to the machine.
    fs::write("/proc/sys/net/ipv4/ip_forward", "1")?;
    let addresses = plan.clusters().map(|cluster| format!("address add {}/32 dev lo\n", cluster.address()));
    ip(plan, &[], &format!("link set lo up\n{}", addresses.collect::<String>()))?;
    plan.nodes().try_for_each(connect)
}

fn connect(node: Node) -> Result<()> {
    let (plan, id, link) = (node.cluster.plan, node.id(), format!("node{}", node.number()));
    let (gateway, address, pods) = (node.gateway(), node.address(), node.pod_range());
    let outside = format!(
        "netns add {id}
         link add {link} type veth peer name eth0 netns {id}
         address add {gateway}/24 dev {link}
         link set {link} up
         route add {pods} via {address}\n"
    );
    let inside = format!(
        "link set lo up
         address add {address}/24 dev eth0
         link set eth0 up
         route add default via {gateway}\n"
    );
    ip(plan, &[], &outside)?;
    ip(plan, &["-netns", &id], &inside)
}

/// Moves this process into a node's network, which outlives restarts of the node.
pub fn enter(node: Node) -> Result<()> {
    let namespace = File::open(format!("/run/netns/{}", node.id()))?;
    Ok(move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))?)
}

fn ip(plan: &Plan, options: &[&str], commands: &str) -> Result<()> {
    let batch = plan.layout.dir().join("ip-commands");
    fs::write(&batch, commands)?;
    Command::new("ip").args(options).arg("-batch").arg(batch).read().map(drop)
}
