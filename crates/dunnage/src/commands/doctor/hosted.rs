//! From flags to a cluster or, for a hosted one, to both its sides.

use std::time::Duration;

use clap::Args;
use dunnage_cluster::Cluster;
use dunnage_engine::installed;
use dunnage_examine::Management;
use dunnage_stack::spec::Hosted;

use crate::commands::apply::GuestFlag;
use crate::flags::ClusterFlags;

#[derive(Args)]
pub struct HostedFlags {
    /// Act on the guest whose control plane is in this namespace of the cluster
    #[arg(long, value_name = "NAMESPACE")]
    hosted: Option<String>,
    #[command(flatten)]
    guest: GuestFlag,
}

impl HostedFlags {
    pub async fn connect(&self, flags: &ClusterFlags) -> anyhow::Result<(Cluster, Option<Management>)> {
        let cluster = flags.connect().await?;
        let Some(namespace) = self.hosted.clone() else { return Ok((cluster, None)) };
        // A stack's record says where the guest's kubeconfig is. Without one, it is in the usual Secret.
        let stacks = installed(&cluster, None).await.unwrap_or_default();
        let engine = match stacks.iter().flatten().find(|it| it.namespace == namespace && it.record.guest.is_some()) {
            Some(stack) => self.guest.of_installed(cluster, stack, flags).await?,
            None => {
                let hosted = Hosted { namespace, ..Hosted::default() };
                self.guest.of_stack(cluster, &hosted, flags, Duration::ZERO).await?
            }
        };
        Ok((engine.cluster, engine.management))
    }
}
