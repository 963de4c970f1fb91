//! One etcd, and for each cluster an API server, a controller manager and a scheduler.

use std::fs;
use std::net::TcpStream;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dunnage_e2e::Api;
use serde_json::json;

use super::credentials::{SYSTEM_USER, system_kubeconfig};
use super::daemon::Daemon;
use super::plan::{Cluster, Plan};

const ETCD: &str = "127.0.0.1:2379";

/// All but those for networking, autoscaling and certificates.
const CONTROLLERS: &str = "*,-endpoint,-endpointslice,-endpointslicemirroring,-nodeipam,-ttl,\
                           -horizontalpodautoscaling,-csrapproving,-csrcleaner,-csrsigning";

pub fn start_etcd(plan: &Plan) -> Result<()> {
    let etcd = Daemon::new(plan, "etcd");
    // /run is in memory.
    etcd.start(
        Command::new("etcd")
            .args(["--data-dir=/run/etcd", "--unsafe-no-fsync"])
            .args([format!("--listen-client-urls=http://{ETCD}"), format!("--advertise-client-urls=http://{ETCD}")]),
    )?;
    etcd.wait_until(|| Ok(TcpStream::connect(ETCD).map(drop)?))
}

pub fn api(cluster: Cluster) -> Result<Api> {
    Api::new(&system_kubeconfig(cluster))
}

pub fn api_server(cluster: Cluster<'_>) -> Daemon<'_> {
    component(cluster, "apiserver")
}

fn component<'a>(cluster: Cluster<'a>, name: &str) -> Daemon<'a> {
    Daemon::new(cluster.plan, format!("{}-{name}", cluster.name()))
}

pub fn start_api_server(cluster: Cluster) -> Result<()> {
    ensure!(!api_server(cluster).is_running(), "the API server is already running");
    let mut command = Command::new("kube-apiserver");
    command.current_dir(cluster.dir()).args([
        &format!("--etcd-servers=http://{ETCD}"),
        &format!("--etcd-prefix=/{}", cluster.name()),
        &format!("--bind-address={}", cluster.address()),
        &format!("--advertise-address={}", cluster.address()),
        &format!("--service-cluster-ip-range={}", cluster.service_range()),
        "--secure-port=443",
        "--tls-cert-file=serving.crt",
        "--tls-private-key-file=serving.key",
        "--service-account-key-file=accounts.pub",
        "--service-account-signing-key-file=accounts.key",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--allow-privileged",
        "--kubelet-preferred-address-types=InternalIP",
        "--endpoint-reconciler-type=none",
        "--profiling=false",
    ]);
    if cluster.plan.shape.audit {
        enable_audit(cluster, &mut command)?;
    }
    api_server(cluster).start(&mut command)
}

fn enable_audit(cluster: Cluster, command: &mut Command) -> Result<()> {
    let policy = json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived", "ResponseStarted"],
        "rules": [
            {"level": "None", "users": [SYSTEM_USER, "system:apiserver"]},
            {"level": "Metadata"},
        ],
    });
    fs::write(cluster.dir().join("audit-policy.json"), policy.to_string())?;
    let log = cluster.plan.layout.audit_log(&cluster.name());
    // Readers keep offsets into the log, so it must not rotate.
    command.args(["--audit-policy-file=audit-policy.json", "--audit-log-maxsize=100000"]);
    command.arg("--audit-log-path").arg(log);
    Ok(())
}

pub fn wait_for_api_server(cluster: Cluster) -> Result<()> {
    wait_for_path(cluster, &api_server(cluster), "/readyz")
}

pub fn start_controllers(cluster: Cluster) -> Result<()> {
    let command = |program| {
        let mut command = Command::new(program);
        command.current_dir(cluster.dir()).arg("--kubeconfig").arg(system_kubeconfig(cluster));
        command.args(["--leader-elect=false", "--secure-port=0"]);
        command.args(["--kube-api-qps=500", "--kube-api-burst=1000"]);
        command
    };
    component(cluster, "scheduler").start(&mut command("kube-scheduler"))?;
    component(cluster, "controller-manager").start(command("kube-controller-manager").args([
        &format!("--controllers={CONTROLLERS}"),
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=ca.crt",
        "--flex-volume-plugin-dir=/run/flex-volumes",
    ]))
}

/// Waits for the two objects that a pod needs in its namespace.
pub fn wait_for_controllers(cluster: Cluster) -> Result<()> {
    let manager = component(cluster, "controller-manager");
    wait_for_path(cluster, &manager, "/api/v1/namespaces/default/serviceaccounts/default")?;
    wait_for_path(cluster, &manager, "/api/v1/namespaces/default/configmaps/kube-root-ca.crt")
}

fn wait_for_path(cluster: Cluster, daemon: &Daemon, path: &str) -> Result<()> {
    let api = api(cluster)?;
    daemon.wait_until(|| api.text(path)?.map(drop).with_context(|| format!("there is no {path}")))
}
