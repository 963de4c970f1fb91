//! The container that runs the driver itself.

use dunnage_catalog::driver::{self, Component, Mount, Pod};
use dunnage_manifest::Problem;
use k8s_openapi::api::core::v1::{
    Container, ContainerPort, ExecAction, Lifecycle, LifecycleHandler, Probe, TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::meta::{some, text};
use super::pod::{self, Assembly, Run};
use super::ports::Listener;
use super::volumes;
use super::workload::Workload;

pub(super) const METRICS_PORT: &str = "metrics";

const USUAL_PROBE_TIMEOUT_SECONDS: i32 = 3;

/// What a driver needs in order to see that SELinux is on, and mount volumes with a context.
const SELINUX_PATHS: [(&str, &str); 2] = [("/etc/selinux", "DirectoryOrCreate"), ("/sys/fs", "Directory")];

impl Assembly<'_> {
    /// `health` is where the liveness sidecar answers, if there is one.
    pub fn add_driver(&mut self, health: Option<&Listener>) -> Result<(), Problem> {
        let Workload { context, component, pod, .. } = *self.workload;
        let mut args = pod.args.clone();
        let mut ports = declared_ports(pod);
        if let Some(flag) = &pod.metrics_flag {
            let listener = self.ports.take(METRICS_PORT);
            args.push(format!("{flag}={}", listener.address()));
            ports.push(listener.container_port());
            self.metrics.push(listener);
        } else {
            self.metrics.extend(declared_listener(pod, METRICS_PORT));
        }
        let (image, release) = context.driver_image()?;
        let run = Run { name: self.workload.container_name(), key: component.as_str(), image, release, args };
        let mut container = self.program(run, self.driver_mounts());
        pod.env.iter().for_each(|(name, value)| pod::set_variable(&mut container, pod::variable(name, value)));
        let (liveness, readiness) = health.map(|health| sidecar_probes(pod, health)).unzip();
        self.containers.push(Container {
            command: some(pod.command.clone()),
            ports: some(ports),
            liveness_probe: pod.probes.liveness.as_ref().and_then(|probe| own_probe(pod, probe)).or(liveness),
            readiness_probe: pod.probes.readiness.as_ref().and_then(|probe| own_probe(pod, probe)).or(readiness),
            lifecycle: some(pod.pre_stop.clone()).map(pre_stop),
            resources: Some(pod::requests(pod.memory.as_deref())),
            security_context: Some(self.workload.driver_security()),
            ..container
        });
        Ok(())
    }

    fn driver_mounts(&self) -> Vec<Mount> {
        let Workload { context, component, pod, .. } = *self.workload;
        let mut mounts = Vec::from_iter(context.install.has_socket().then(|| self.socket_mount()));
        mounts.extend(pod.mounts.iter().cloned());
        let mounts_with_context = context.install.csi.as_ref().is_some_and(|csi| csi.se_linux_mount);
        if context.openshift && mounts_with_context && component == Component::Node {
            mounts.extend(SELINUX_PATHS.map(|(path, kind)| volumes::mount(volumes::host(path, kind), path)));
        }
        mounts
    }
}

pub(super) fn probe_timeout_seconds(pod: &Pod) -> i32 {
    pod.probe_timeout_seconds.unwrap_or(USUAL_PROBE_TIMEOUT_SECONDS)
}

pub(super) fn declared_ports(pod: &Pod) -> Vec<ContainerPort> {
    let both = pod.ports.iter().flat_map(|(name, port)| {
        let tcp = ContainerPort { name: text(name), container_port: port.port.into(), ..Default::default() };
        let udp = ContainerPort { name: Some(format!("{name}-udp")), protocol: text("UDP"), ..tcp.clone() };
        [Some(tcp), port.udp.then_some(udp)]
    });
    both.flatten().collect()
}

fn declared_listener(pod: &Pod, name: &str) -> Option<Listener> {
    Some(Listener { name: name.to_owned(), port: pod.ports.get(name)?.port, loopback: pod.host_network })
}

fn own_probe(pod: &Pod, probe: &driver::Probe) -> Option<Probe> {
    let listener = declared_listener(pod, &probe.port)?;
    let connect = TCPSocketAction { host: None, port: IntOrString::Int(listener.port.into()) };
    Some(Probe {
        http_get: probe.path.as_deref().map(|path| listener.get(path)),
        tcp_socket: probe.path.is_none().then_some(connect),
        period_seconds: probe.period_seconds,
        timeout_seconds: probe.timeout_seconds,
        failure_threshold: probe.failure_threshold,
        ..Default::default()
    })
}

/// The liveness and readiness probes. A restart may interrupt mounts, so the first is slow to give up.
fn sidecar_probes(pod: &Pod, health: &Listener) -> (Probe, Probe) {
    let probe = Probe {
        http_get: Some(health.get("/healthz")),
        timeout_seconds: Some(probe_timeout_seconds(pod).saturating_add(2)),
        ..Default::default()
    };
    let liveness = Probe {
        initial_delay_seconds: Some(30),
        period_seconds: Some(20),
        failure_threshold: Some(5),
        ..probe.clone()
    };
    (liveness, Probe { period_seconds: Some(5), ..probe })
}

fn pre_stop(command: Vec<String>) -> Lifecycle {
    let handler = LifecycleHandler { exec: Some(ExecAction { command: Some(command) }), ..Default::default() };
    Lifecycle { pre_stop: Some(handler), ..Default::default() }
}
