use dunnage_catalog::Role;
use dunnage_catalog::program::Listener;
use dunnage_manifest::{Node, suggestion};

use super::ports::{is_loopback, probes};
use crate::model::{Container, Set, Workload, is_known};
use crate::sink::Sink;
use crate::{Rule, Severity};

pub const RULE: Rule = Rule {
    name: "probe-port",
    about: "A probe names a port that its container does not declare, or goes to a port or an address on \
            which nothing listens. The container is restarted forever, or is never probed at all.",
    example: "
 apiVersion: v1
 kind: Pod
 metadata: {name: driver}
 spec:
   containers:
     - name: driver
       image: example.com/driver:v1
       livenessProbe: {httpGet: {path: /healthz, port: 9808}}
       volumeMounts: [{name: socket, mountPath: /csi}]
     - name: liveness
       image: registry.k8s.io/sig-storage/livenessprobe:v2.19.0
-      args: [--csi-address=/csi/csi.sock, --http-endpoint=:9809]
+      args: [--csi-address=/csi/csi.sock, --http-endpoint=:9808]
       volumeMounts: [{name: socket, mountPath: /csi}]
   volumes: [{name: socket, emptyDir: {}}]
",
    check,
};

/// The drivers that leave their health check to the livenessprobe sidecar.
const SILENT_DRIVERS: [&str; 7] = [
    "aws-ebs-csi-driver",
    "aws-efs-csi-driver",
    "azuredisk-csi",
    "hostpathplugin",
    "nfsplugin",
    "secrets-store",
    "smbplugin",
];

struct Probe<'a> {
    container: &'a Container<'a>,
    handler: &'a Node,
    port: i64,
}

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    for workload in &set.workloads {
        let mut found = Vec::new();
        for container in workload.running() {
            found.extend(probes(container).filter_map(|(kind, probe)| {
                let handler = probe.get("httpGet").or(probe.get("tcpSocket"))?;
                Some(Probe { container, handler, port: number(out, workload, container, kind, &handler["port"])? })
            }));
        }
        let listeners: Vec<_> = workload.running().flat_map(Container::listeners).collect();
        for probe in &found {
            match listeners.iter().find(|listener| i64::from(listener.port) == probe.port) {
                Some(listener) => address(out, workload, probe, listener),
                None => unanswered(out, workload, probe, &found),
            }
        }
    }
}

fn number(
    out: &mut Sink<'_>,
    workload: &Workload<'_>,
    container: &Container<'_>,
    kind: &str,
    port: &Node,
) -> Option<i64> {
    let Some(name) = port.as_str() else { return port.as_i64() };
    let declared = &container.node["ports"];
    let names = || declared.items().iter().filter_map(|port| port["name"].as_str());
    if declared.named(name).is_none() && is_known(name) && names().all(is_known) && !declared.is_unfilled() {
        let help = match names().next() {
            _ if name.parse::<u16>().is_ok() => "remove the quotes".to_owned(),
            Some(_) => suggestion(name, names()),
            None => "declare the port in this container's `ports`, or give its number".to_owned(),
        };
        // The API server refuses a number in quotes. Otherwise the kubelet skips the probe,
        // which only a liveness probe survives.
        let severity = Severity::error_if(name.parse::<u16>().is_ok() || kind != "livenessProbe");
        out.add(severity, workload.object, port, &format!("`{}` has no port named `{name}`", container.name()), &help);
    }
    declared.named(name)?["containerPort"].as_i64()
}

fn address(out: &mut Sink<'_>, workload: &Workload<'_>, probe: &Probe<'_>, listener: &Listener<'_>) {
    let host = probe.handler["host"].text();
    if workload.spec["hostNetwork"].is_unfilled() || !is_known(host) {
        return;
    }
    let (message, help) = match (is_loopback(listener.host), workload.is_on_host_network()) {
        (true, true) if host.is_empty() => (
            "the probe goes to the node's address, and the port is on loopback",
            format!("add `host: {}`", listener.host),
        ),
        (true, false) if host.is_empty() || is_loopback(host) => (
            "the kubelet cannot reach a port on the pod's own loopback",
            format!("listen on `:{}`, and give the probe no `host`", probe.port),
        ),
        (false, false) if is_loopback(host) => {
            ("the probe goes to the node's loopback, not to this pod", "remove `host`".to_owned())
        }
        _ => return,
    };
    // A proxy in the pod may answer on the other address.
    let is_certain = !is_mentioned(workload, probe.port);
    out.add(Severity::error_if(is_certain), workload.object, &probe.handler["port"], message, &help);
}

fn unanswered(out: &mut Sink<'_>, workload: &Workload<'_>, probe: &Probe<'_>, all: &[Probe<'_>]) {
    let hides_port = |it: &Container<'_>| {
        let is_vague = |text: &str| {
            !is_known(text)
                && (text.starts_with('$') || text.contains("-port") || text.contains("-endpoint=") && it.is_sidecar())
        };
        it.is_wrapped || it.words.iter().any(|word| is_vague(&word.text))
    };
    if is_mentioned(workload, probe.port) || workload.running().any(hides_port) {
        return;
    }
    let is_silent = |it: &Container<'_>| {
        it.release.is_some()
            && it
                .program
                .is_some_and(|program| program.role != Role::Driver || SILENT_DRIVERS.contains(&program.name.as_str()))
    };
    let answerer = Some(probe.container).filter(|it| it.is_sidecar()).or(workload.with_role(Role::LivenessProbe));
    let spare = answerer.into_iter().flat_map(Container::listeners).map(|it| i64::from(it.port));
    let spare = { spare }.find(|&port| all.iter().all(|other| other.port != port));
    let is_health_check = probe.handler["path"].text() == "/healthz";
    if is_health_check && (is_silent(probe.container) || spare.is_some()) {
        let help = spare
            .map_or("give the sidecar that should answer `--http-endpoint` with this port".to_owned(), |port| {
                format!("the sidecar listens on {port}; make the two agree")
            });
        let message = format!("`{}` is probed on port {}, where nothing listens", probe.container.name(), probe.port);
        let severity = Severity::error_if(workload.running().all(is_silent));
        out.add(severity, workload.object, &probe.handler["port"], &message, &help);
    }
}

/// Whether a program is told the port in a way that the catalog does not describe.
fn is_mentioned(workload: &Workload<'_>, port: i64) -> bool {
    let has_number = |text: &str| text.split(|it: char| !it.is_ascii_digit()).any(|it| it.parse() == Ok(port));
    let is_described = |it: &Container<'_>| it.listeners().iter().any(|listener| i64::from(listener.port) == port);
    workload.driver_candidates().any(|it| it.texts().any(has_number) && !is_described(it))
}
