//! Hands out the ports of one pod.

use dunnage_catalog::driver::{Component, Pod};
use k8s_openapi::api::core::v1::{ContainerPort, HTTPGetAction};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::context::Context;
use super::meta::text;

/// Each driver has this many ports on the host's network: half for its node pod, half for its controller.
pub(super) const PORTS_PER_DRIVER: u16 = 40;

const FIRST_POD_PORT: u16 = 9808;
const LOOPBACK: &str = "127.0.0.1";

pub(super) struct Ports {
    next: u16,
    declared: Vec<u16>,
    host_network: bool,
}

/// A port that one container listens on.
#[derive(Clone, Debug)]
pub(super) struct Listener {
    pub name: String,
    pub port: u16,
    /// On the host's network the kubelet can reach loopback, so nothing else need be able to.
    pub loopback: bool,
}

impl Ports {
    pub fn new(context: &Context, component: Component, pod: &Pod) -> Self {
        let next = match (context.first_port().filter(|_| pod.host_network), component) {
            (None, _) => FIRST_POD_PORT,
            (Some(first), Component::Node) => first,
            (Some(first), Component::Controller) => first + PORTS_PER_DRIVER / 2,
        };
        Self { next, declared: pod.ports.values().map(|port| port.port).collect(), host_network: pod.host_network }
    }

    pub fn take(&mut self, name: &str) -> Listener {
        while self.declared.contains(&self.next) {
            self.next = self.next.saturating_add(1);
        }
        let port = self.next;
        self.next = port.saturating_add(1);
        Listener { name: name.to_owned(), port, loopback: self.host_network }
    }
}

impl Listener {
    pub fn address(&self) -> String {
        format!("{}:{}", if self.loopback { LOOPBACK } else { "" }, self.port)
    }

    /// Declared even on loopback, so that the scheduler keeps two pods that want it apart.
    pub fn container_port(&self) -> ContainerPort {
        ContainerPort { name: text(&self.name), container_port: self.port.into(), ..Default::default() }
    }

    /// By number, because a probe can name only its own container's ports.
    pub fn get(&self, path: &str) -> HTTPGetAction {
        HTTPGetAction {
            host: self.loopback.then(|| LOOPBACK.to_owned()),
            path: text(path),
            port: IntOrString::Int(self.port.into()),
            ..Default::default()
        }
    }
}
