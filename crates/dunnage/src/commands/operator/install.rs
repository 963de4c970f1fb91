//! `dunnage operator install`

use anyhow::Context;
use clap::Args;
use dunnage_manifest::{Variables, to_yaml_stream};
use dunnage_operator::{DEFAULT_NAMESPACE, Installation};

use crate::commands::apply::{self, PlanFlags, RunFlags};
use crate::flags::{ClusterFlags, default_image};
use crate::{Verdict, ui};

/// Install or upgrade the operator and its CRDs, in the namespace of -n or else dunnage-system
#[derive(Args)]
#[command(
    after_help = "Examples:\n  dunnage operator install\n  dunnage operator install --print > operator.yaml\n  dunnage operator install --shard europe"
)]
pub struct Options {
    /// Print the objects as YAML instead, offline
    #[arg(long)]
    print: bool,
    /// Dunnage's own image [default: DUNNAGE_IMAGE, or this release's]
    #[arg(long)]
    image: Option<String>,
    /// A pull Secret for that image, in the operator's namespace
    #[arg(long = "image-pull-secret", value_name = "NAME")]
    image_pull_secrets: Vec<String>,
    /// One leads, and the others stand by
    #[arg(long, value_name = "N", default_value_t = 2)]
    replicas: u32,
    /// Install a further operator, for the Stacks labelled dunnage.dev/shard=NAME
    #[arg(long, value_name = "NAME")]
    shard: Option<String>,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(options: Options, flags: &ClusterFlags) -> anyhow::Result<Verdict> {
    let image = options.image.or_else(default_image).context(
        "Dunnage's own image is not known; push dunnage-image.tar from the release archive to your \
         registry, and give its name with `--image` or DUNNAGE_IMAGE",
    )?;
    let installation = Installation {
        namespace: flags.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE).into(),
        image,
        image_pull_secrets: options.image_pull_secrets,
        replicas: options.replicas,
        shard: options.shard,
    };
    if options.print {
        ui::print_data(&to_yaml_stream(installation.objects())?)?;
        return Ok(Verdict::Success);
    }
    let (plan, variables) = (PlanFlags::default(), Variables::default());
    apply::install(installation.stack()?, &variables, &plan, &options.run, true, flags)
}
