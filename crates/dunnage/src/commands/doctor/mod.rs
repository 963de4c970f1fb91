//! `dunnage doctor`

mod hosted;
mod saved;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;
use dunnage_cluster::Resource;
use dunnage_doctor::{Focus, Record};
use dunnage_examine::examine;
pub use hosted::HostedFlags;
pub use text::describe;

use crate::flags::{ClusterFlags, Format, FormatFlag};
use crate::{Verdict, runtime, ui};

/// Say why storage is not working
///
/// It follows the chain from pod to claim, class, volume, attachment, node and driver, and names
/// the first broken link. It only reads.
#[derive(Args)]
#[command(after_help = "Examples:\n  dunnage doctor\n  dunnage doctor pod/web-0 -n shop\n  \
                        dunnage doctor --save report.json\n  dunnage doctor pvc/data --from report.json")]
pub struct Options {
    /// pod/NAME, pvc/NAME, pv/NAME or volumesnapshot/NAME [default: the cluster, or the namespace of -n]
    #[arg(value_name = "KIND/NAME", value_parser = parse_object)]
    object: Option<(&'static Resource, String)>,
    /// Also write what was read, without secrets, for a bug report
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Diagnose a saved file, offline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["save", "hosted"])]
    from: Option<PathBuf>,
    /// How long something may wait, with no sign of why, before it counts as stuck
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = humantime::parse_duration)]
    grace: Duration,
    #[command(flatten)]
    output: FormatFlag,
    #[command(flatten)]
    hosted: HostedFlags,
}

pub fn run(options: Options, flags: &ClusterFlags) -> anyhow::Result<Verdict> {
    let (record, focus) = match &options.from {
        Some(file) => {
            let record = saved::read(file)?;
            let focus = options.focus(flags, record.namespace.as_deref().unwrap_or("default"));
            (record, focus)
        }
        None => runtime::block_on(options.examine(flags))?,
    };
    if let Some(file) = &options.save {
        saved::write(file, &record)?;
    }
    let diagnosis = dunnage_doctor::diagnose(&record, &focus, options.grace);
    if let (true, Focus::Object(object)) = (diagnosis.is_missing, &focus) {
        bail!("there is no {object} that you may see; is it in another namespace?");
    }
    match options.output.format {
        Format::Text => ui::print(text::describe_all(&diagnosis))?,
        Format::Json => ui::print_json(&diagnosis)?,
    }
    Ok(Verdict::success_if(!diagnosis.has_errors()))
}

impl Options {
    async fn examine(&self, flags: &ClusterFlags) -> anyhow::Result<(Record, Focus)> {
        let (cluster, management) = self.hosted.connect(flags).await?;
        let focus = self.focus(flags, cluster.namespace());
        let record = examine(&cluster, management.as_ref(), &focus).await?;
        if record.claims.is_none() && record.pods.is_none() {
            let namespace = record.namespace.as_deref().unwrap_or(cluster.namespace());
            bail!("{cluster} lets you list neither claims nor pods in {namespace}; name your namespace with -n");
        }
        Ok((record, focus))
    }

    fn focus(&self, flags: &ClusterFlags, usual_namespace: &str) -> Focus {
        let namespace = flags.namespace.as_deref();
        match &self.object {
            Some((kind, name)) => Focus::Object(kind.id(namespace.or(Some(usual_namespace)), name)),
            None => namespace.map_or(Focus::Cluster, |name| Focus::Namespace(name.to_owned())),
        }
    }
}

fn parse_object(text: &str) -> anyhow::Result<(&'static Resource, String)> {
    let named = text.split_once('/').filter(|(_, name)| !name.is_empty());
    let (kind, name) = named.context("write KIND/NAME, such as pvc/data")?;
    let kind = match kind.to_lowercase().as_str() {
        "po" | "pod" | "pods" => Resource::POD,
        "pvc" | "persistentvolumeclaim" | "persistentvolumeclaims" => Resource::CLAIM,
        "pv" | "persistentvolume" | "persistentvolumes" => Resource::VOLUME,
        "vs" | "volumesnapshot" | "volumesnapshots" => Resource::SNAPSHOT,
        _ => bail!("the kind must be pod, pvc, pv or volumesnapshot"),
    };
    Ok((kind, name.to_owned()))
}
