//! `dunnage init`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use dunnage_cluster::{Cluster, Detail, Query, Resource, STACK_LABEL};
use dunnage_manifest::{ClusterFacts, Object, Platform};
use dunnage_stack::DEFAULT_FILE;
use dunnage_stack::spec::StackSpec;
use dunnage_stack::starter::{Starter, Survey};
use itertools::Itertools;
use serde::Serialize;

use crate::flags::{ClusterFlags, Format, FormatFlag, default_image};
use crate::ui::style::{BAD, GOOD, STRONG};
use crate::{Verdict, runtime, ui};

/// Look at the cluster, and write a first Stack for it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  dunnage init\n  dunnage init --platform eks")]
pub struct Options {
    /// Write for this platform without looking at a cluster: plain, eks, aks, openshift, k3s, k0s, microk8s or kind
    #[arg(long)]
    platform: Option<Platform>,
    /// The file to write, or `-` for standard output. It is never overwritten
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    out: PathBuf,
    /// The stack's name
    #[arg(long, default_value = "storage")]
    name: String,
    #[command(flatten)]
    output: FormatFlag,
}

#[derive(Serialize)]
struct Written<'a> {
    file: &'a Path,
    spec: &'a StackSpec,
    adopts: bool,
    notes: &'a [String],
}

pub fn run(options: Options, cluster: &ClusterFlags) -> anyhow::Result<Verdict> {
    let is_stdout = options.out == Path::new("-");
    let file = options.out.display();
    if !is_stdout && options.out.symlink_metadata().is_ok() {
        return refuse(&format!("{file} already exists; edit it, or write another with `--out`"));
    }
    let (mut survey, stacks) = match options.platform {
        None => runtime::block_on(look(cluster))?,
        platform => {
            (Survey { facts: ClusterFacts { platform, ..Default::default() }, ..Default::default() }, Vec::new())
        }
    };
    // Applied under the same name, a Stack with other add-ons would prune the installed ones.
    if stacks.contains(&options.name) {
        let name = &options.name;
        return refuse(&format!(
            "this cluster already has the stack {name}; see `dunnage status {name}`, or give another `--name`"
        ));
    }
    survey.image = default_image();
    let starter = survey.starter(&options.name)?;
    if is_stdout {
        ui::print_data(&starter.text)?;
    } else {
        let written = File::create_new(&options.out).and_then(|mut out| out.write_all(starter.text.as_bytes()));
        written.with_context(|| format!("cannot write {file}"))?;
        report(&options, &starter)?;
    }
    starter.notes.iter().for_each(ui::note);
    Ok(Verdict::Success)
}

fn refuse(reason: &str) -> anyhow::Result<Verdict> {
    ui::say(ui::wrap(&format!("{BAD}error{BAD:#}: {reason}"), "       "));
    Ok(Verdict::Failure)
}

/// What the cluster holds, and the names of the stacks that run something there.
async fn look(flags: &ClusterFlags) -> anyhow::Result<(Survey, Vec<String>)> {
    let hint = "cannot look at the cluster (`--platform` writes a Stack without one)";
    let cluster = flags.connect().await.context(hint)?;
    ui::say(format_args!("Looking at {cluster}"));
    survey(&cluster).await.context(hint)
}

async fn survey(cluster: &Cluster) -> Result<(Survey, Vec<String>), dunnage_cluster::Error> {
    let all = Query::default();
    let ((facts, discovery), deployments, daemon_sets, stateful_sets, classes, csi_drivers) = futures::try_join!(
        cluster.facts(None, Detail::WithSnapshotController),
        cluster.list(Resource::DEPLOYMENT, &all),
        cluster.list(Resource::DAEMON_SET, &all),
        cluster.list(Resource::STATEFUL_SET, &all),
        cluster.list(Resource::STORAGE_CLASS, &all),
        cluster.list(Resource::CSI_DRIVER, &all),
    )?;
    let (ours, workloads): (Vec<Object>, _) =
        deployments.into_iter().chain(daemon_sets).chain(stateful_sets).partition(|it| it.label(STACK_LABEL).is_some());
    let mut survey = Survey { facts, workloads, classes, csi_drivers, image: None };
    cluster.look_up(&discovery, survey.references(), &mut survey.facts).await?;
    Ok((survey, ours.iter().filter_map(|it| it.label(STACK_LABEL)).map(str::to_owned).collect()))
}

fn report(options: &Options, Starter { spec, adopts, notes, .. }: &Starter) -> std::io::Result<()> {
    if options.output.format == Format::Json {
        return ui::print_json(&Written { file: &options.out, spec, adopts: *adopts, notes });
    }
    let drivers =
        spec.addons.iter().map(|addon| format!("{} {}", addon.name(), addon.version.as_deref().unwrap_or_default()));
    let (file, platform) = (options.out.display(), spec.platform.unwrap_or(Platform::Plain));
    ui::print(format_args!("{GOOD}✓{GOOD:#} Wrote {file} (platform {platform}): {}", drivers.format(", ")))?;
    let path = if options.out == Path::new(DEFAULT_FILE) { String::new() } else { format!(" {file}") };
    let next = if *adopts { format!("diff{path} --adopt") } else { format!("apply{path}") };
    ui::print(format_args!("Next: {STRONG}dunnage {next}{STRONG:#}"))
}
