//! The ports that pods open and probe, for the rules beside this file.

use dunnage_manifest::Node;

use crate::model::{Container, Workload};

/// A port that a pod takes on its node.
pub struct HostPort<'a> {
    pub number: i64,
    pub protocol: &'a str,
    /// Empty for every address.
    pub address: &'a str,
    /// It is in `ports`, so the scheduler knows of it.
    pub is_declared: bool,
    pub node: &'a Node,
}

pub fn host_ports<'a>(workload: &'a Workload<'a>) -> Vec<HostPort<'a>> {
    let is_on_host = workload.is_on_host_network();
    let field = if is_on_host { "containerPort" } else { "hostPort" };
    let declared = workload.running().flat_map(|it| it.node["ports"].items()).filter_map(|port| {
        Some(HostPort {
            number: port[field].as_i64().filter(|&number| number > 0)?,
            protocol: port["protocol"].as_str().unwrap_or("TCP"),
            address: port["hostIP"].text(),
            is_declared: true,
            node: &port[field],
        })
    });
    let opened = workload.running().filter(|_| is_on_host).flat_map(|container| {
        container.listeners().into_iter().map(move |listener| HostPort {
            number: listener.port.into(),
            protocol: "TCP",
            address: listener.host,
            is_declared: false,
            node: container.word_or_name(listener.index),
        })
    });
    let mut ports: Vec<_> = declared.chain(opened).collect();
    ports.sort_by_key(|port| (port.number, port.protocol));
    ports.dedup_by_key(|port| (port.number, port.protocol));
    ports
}

pub fn is_loopback(address: &str) -> bool {
    matches!(address, "localhost" | "127.0.0.1" | "::1")
}

/// Whether two programs that listen on one port of these addresses get in each other's way.
pub fn addresses_overlap(one: &str, other: &str) -> bool {
    let is_any = |address| matches!(address, "" | "0.0.0.0" | "::");
    one == other || is_any(one) || is_any(other) || is_loopback(one) && is_loopback(other)
}

pub fn probes<'a>(container: &Container<'a>) -> impl Iterator<Item = (&'static str, &'a Node)> {
    let node = container.node;
    let named = ["livenessProbe", "readinessProbe", "startupProbe"].map(|name| (name, &node[name]));
    named.into_iter().filter(|(_, probe)| probe.is_map())
}
