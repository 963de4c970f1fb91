//! `dunnage operator`, and what `apply`, `diff` and `status` do with a fleet.

mod fleet;
mod install;
mod status;

use std::net::{Ipv6Addr, SocketAddr};

use clap::{Args, Subcommand, ValueEnum};
use dunnage_operator::client::Fleet;
use dunnage_operator::{DEFAULT_NAMESPACE, PORT, Settings};

pub(super) use self::fleet::{apply, diff, is_fleet};
pub(super) use self::status::fleets;
use crate::flags::{ClusterFlags, default_image};
use crate::{Verdict, runtime, ui};

/// Keep stacks applied across a fleet, and let upgrades spread only as real volumes prove them
///
/// With no subcommand this runs the operator itself, as its pods do.
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Examples:\n  dunnage operator install\n  dunnage operator pause storage -n fleet\n  dunnage operator retry storage -n fleet"
)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// Keep only the Stacks labelled dunnage.dev/shard=NAME [default: those with no such label]
    #[arg(long, value_name = "NAME")]
    shard: Option<String>,
    /// Serve /healthz, /readyz and /metrics here
    #[arg(long, value_name = "ADDRESS", default_value_t = (Ipv6Addr::UNSPECIFIED, PORT).into())]
    listen: SocketAddr,
    /// Write logs as JSON lines, or for people
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "json")]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Action {
    Install(install::Options),
    /// Start a Stack's rollout on no further cluster
    #[command(after_help = "Example:\n  dunnage operator pause storage -n fleet")]
    Pause(Named),
    /// Carry on with a paused rollout
    #[command(after_help = "Example:\n  dunnage operator resume storage -n fleet")]
    Resume(Named),
    /// Roll a Stack out again as a new revision, as after a halt, and fetch its references again
    #[command(after_help = "Example:\n  dunnage operator retry storage -n fleet")]
    Retry(Named),
}

#[derive(Args)]
struct Named {
    /// The Stack's name
    name: String,
}

#[derive(ValueEnum, Clone, Copy)]
enum LogFormat {
    Json,
    Text,
}

pub fn run(options: Options, flags: &ClusterFlags) -> anyhow::Result<Verdict> {
    match options.action {
        None => serve(options, flags),
        Some(Action::Install(options)) => install::run(options, flags),
        Some(Action::Pause(stack)) => {
            steer(&stack, flags, "paused", async |fleet, cluster| fleet.set_paused(cluster, true).await)
        }
        Some(Action::Resume(stack)) => {
            steer(&stack, flags, "resumed", async |fleet, cluster| fleet.set_paused(cluster, false).await)
        }
        Some(Action::Retry(stack)) => steer(&stack, flags, "starts again", Fleet::retry),
    }
}

fn steer(
    stack: &Named,
    flags: &ClusterFlags,
    result: &str,
    change: impl AsyncFnOnce(&Fleet, &dunnage_cluster::Cluster) -> Result<(), dunnage_operator::Error>,
) -> anyhow::Result<Verdict> {
    runtime::block_on(async {
        let cluster = flags.connect().await?;
        ui::say(format_args!("Cluster {cluster}"));
        change(&Fleet::get(&cluster, cluster.namespace(), &stack.name).await?, &cluster).await?;
        ui::print(format_args!("Rollout of {}/{}: {result}", cluster.namespace(), stack.name))?;
        Ok(Verdict::Success)
    })
}

fn serve(options: Options, flags: &ClusterFlags) -> anyhow::Result<Verdict> {
    // Libraries quote requests and answers below this level.
    let logs = tracing_subscriber::fmt().with_max_level(tracing::Level::INFO).with_target(false);
    let logs = logs.with_writer(std::io::stderr);
    match options.log_format {
        LogFormat::Json => logs.json().flatten_event(true).init(),
        LogFormat::Text => logs.init(),
    }
    runtime::block_on_cancellable(async |cancel| {
        let identity = std::env::var("POD_NAME").ok();
        let (_, mut config) = flags.target().config().await?;
        // A context's namespace must not come to be trusted by accident.
        if identity.is_none() && flags.namespace.is_none() {
            config.default_namespace = DEFAULT_NAMESPACE.into();
        }
        let Options { shard, listen, .. } = options;
        let settings = Settings { config, shard, image: default_image(), identity, listen };
        dunnage_operator::run(settings, cancel).await?;
        Ok(Verdict::Success)
    })
}
