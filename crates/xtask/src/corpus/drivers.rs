//! Every released driver set renders to the objects that kubectl reads, and installs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use dunnage_e2e::{Cluster, Cmd, Scope};
use serde_json::Value;

use crate::job::{Context, Job};
use crate::sandbox::Shape;

/// One for each set.
const CONTROL_PLANES: u8 = 10;

pub const JOBS: &[Job] = &[
    Job { name: "drivers-render", sandbox: None, run: render },
    Job { name: "drivers-install", sandbox: Some(Shape { clusters: CONTROL_PLANES, ..Shape::nodes(0) }), run: install },
];

pub fn sets(context: &Context) -> Result<BTreeMap<String, PathBuf>> {
    let files = fs::read_dir(context.input("drivers")?)?.map(|entry| {
        let path = entry?.path();
        Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path))
    });
    let sets: BTreeMap<_, _> = files.collect::<Result<_>>()?;
    ensure!(!sets.is_empty(), "the drivers folder is empty");
    Ok(sets)
}

fn render(context: &Context) -> Result<()> {
    for (name, path) in sets(context)? {
        let rendered = context.dunnage("render --name").arg(&name).arg(&path).ok().stdout;
        let ours = read_by_kubectl(context, rendered)?;
        let theirs = read_by_kubectl(context, fs::read_to_string(path)?)?;
        let diff = similar::TextDiff::from_lines(&theirs, &ours);
        ensure!(ours == theirs, "{name} renders to other objects:\n{}", diff.unified_diff());
        println!("{name}: the same objects");
    }
    Ok(())
}

/// The objects as kubectl decodes them, in a fixed order. An empty patch makes it print them
/// without asking a server.
fn read_by_kubectl(context: &Context, yaml: String) -> Result<String> {
    let decode = context.kubectl("patch --local --type=merge --patch={} --output=json -f -")?;
    let output = decode.stdin(yaml).ok().stdout;
    let objects = serde_json::Deserializer::from_str(&output).into_iter::<Value>();
    let mut texts = objects.map(|object| Ok(format!("{:#}\n", object?))).collect::<Result<Vec<_>>>()?;
    ensure!(!texts.is_empty(), "kubectl read no objects");
    texts.sort();
    Ok(texts.concat())
}

fn install(context: &Context) -> Result<()> {
    let sets = sets(context)?;
    let mut clusters = Cluster::all().into_iter();
    for (name, path) in &sets {
        let cluster = clusters.next().context("there are more sets than control planes")?;
        if name == "host-path" {
            let first = "snapshot-controller";
            apply(&cluster, first, &context.input(&format!("drivers/{first}.yaml"))?).ok();
        }
        apply(&cluster, name, path).ok();
        let found = cluster.kubectl("get --output=name -f").arg(path).ok().stdout;
        println!("{name}: {} objects installed", found.lines().count());
    }
    Ok(())
}

fn apply(cluster: &Cluster, name: &str, path: &Path) -> Cmd {
    cluster.dunnage("apply --no-wait --name").arg(name).arg(path)
}
