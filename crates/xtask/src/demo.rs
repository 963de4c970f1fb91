//! `cargo xtask demo`: from nothing to a proved volume.

use anyhow::{Result, ensure};

use crate::sandbox::{Sandbox, Shape};
use crate::workspace;

const SCRIPT: &str = r#"
show() { printf '\n$ %s\n' "$*"; "$@"; }
cd "$TMPDIR"
show kubectl get nodes
cat >dunnage.yaml <<END
apiVersion: dunnage.dev/v1alpha1
kind: Stack
metadata:
  name: storage
spec:
  addons:
    - driver: local
END
show cat dunnage.yaml
show dunnage apply
show kubectl get storageclasses
"#;

pub fn run() -> Result<()> {
    let shape = Shape::nodes(1);
    shape.check()?;
    eprintln!("Building dunnage");
    let binary = workspace::build_dunnage(false)?;
    eprintln!("Starting a one-node Kubernetes cluster");
    let status = Sandbox::new(shape, &binary).run(&["sh", "-ec", SCRIPT].map(Into::into))?;
    ensure!(status.success(), "the demo failed; target/sandbox-logs has the cluster's logs");
    eprintln!("\nThe cluster is gone. `cargo xtask sandbox -- bash` opens a shell beside a new one.");
    Ok(())
}
