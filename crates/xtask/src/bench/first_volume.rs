//! From nothing to a proved volume: the sandbox's start, then `apply`.

use std::ffi::OsString;
use std::time::SystemTime;

use anyhow::{Result, ensure};
use dunnage_e2e::Folder;

use super::{Measurement, Report};
use crate::job::{Context, Job};
use crate::sandbox::{Sandbox, Shape};

const RUNS: usize = 3;

pub const JOBS: &[Job] = &[
    Job { name: "sandbox-start", sandbox: None, run: sandbox_start },
    Job { name: "first-volume", sandbox: Some(Shape::nodes(1)), run: apply_to_proof },
];

fn sandbox_start(context: &Context) -> Result<()> {
    let folder = Folder::empty();
    let ready = folder.join("ready");
    let command = [OsString::from("touch"), ready.clone().into()];
    let mut report = Report::default();
    for (case, nodes) in [("control plane", 0), ("one node", 1), ("two nodes", 2)] {
        let times = (0..RUNS).map(|_| {
            let start = SystemTime::now();
            let status = Sandbox::new(Shape::nodes(nodes), &context.binary).run(&command)?;
            ensure!(status.success(), "the sandbox did not start");
            Ok(ready.metadata()?.modified()?.duration_since(start)?)
        });
        report.add(case, "sandbox", Measurement::median(times.collect::<Result<_>>()?));
    }
    report.print();
    Ok(())
}

fn apply_to_proof(context: &Context) -> Result<()> {
    let stack = Folder::with_stack("storage", "addons: [{driver: local}]");
    let mut report = Report::default();
    let first = Measurement::median(vec![context.dunnage("apply").dir(&stack).ok().elapsed]);
    report.add("ready node to proved volume", "dunnage apply", first);
    report.print();
    Ok(())
}
