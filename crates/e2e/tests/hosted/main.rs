//! A hosted stack spans two real clusters, and its controller reaches the guest with a narrow token.
#![cfg(any(feature = "sandbox", clippy))]

mod agent;
mod lifecycle;

use dunnage_e2e::{Cluster, Cmd};

fn management() -> Cluster {
    Cluster::first()
}

fn guest() -> Cluster {
    Cluster::nth(1)
}

/// kubectl against the guest, with no credential but `token`.
fn with_token(token: &str, words: &str) -> Cmd {
    use dunnage_e2e::Scope;
    let server = guest().kubectl("config view --minify -o jsonpath={.clusters[0].cluster.server}").ok().stdout;
    let command = Cmd::new("kubectl").env("KUBECONFIG", "/dev/null").words("--insecure-skip-tls-verify");
    command.args(["--server", &server, "--token", token]).words(words)
}
