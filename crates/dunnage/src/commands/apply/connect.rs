//! From flags to an engine: one cluster, or the two of a hosted stack.

use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::Args;
use dunnage_cluster::{Cluster, Resource, Target, secret_value, untrusted_config};
use dunnage_engine::{Engine, GuestAccess, Installed, Management, installed};
use dunnage_stack::spec::Hosted;
use itertools::Itertools;

use crate::flags::ClusterFlags;
use crate::ui;

const GUEST_POLL: Duration = Duration::from_secs(1);

#[derive(Args, Default)]
pub struct GuestFlag {
    /// For a hosted stack: reach the guest by this kubeconfig context, not by the Secret in `spec.hosted`
    #[arg(long, value_name = "NAME")]
    guest_context: Option<String>,
}

impl GuestFlag {
    /// A hosted control plane's storage is often applied along with it, so its API server is waited for.
    pub async fn of_stack(
        &self,
        cluster: Cluster,
        hosted: &Hosted,
        flags: &ClusterFlags,
        patience: Duration,
    ) -> anyhow::Result<Engine> {
        let (secret, key) = (hosted.kubeconfig_secret().into(), hosted.kubeconfig_key().into());
        let (access, start) = (GuestAccess { secret, key }, Instant::now());
        let management = Management { cluster, namespace: hosted.namespace.clone() };
        let engine = self.engine(management, &access, flags).await?;
        let progress = ui::Progress::default();
        while start.elapsed() < patience {
            match engine.cluster.discover().await {
                Err(error) if error.is_transient() => {
                    progress.update("guest", format_args!("Waiting for the API server of {}", engine.cluster));
                    tokio::time::sleep(GUEST_POLL).await;
                }
                _ => break,
            }
        }
        Ok(engine)
    }

    /// The engine for a stack that may be installed under this name.
    pub async fn by_name(&self, name: &str, flags: &ClusterFlags) -> anyhow::Result<Engine> {
        let cluster = flags.connect().await?;
        match find(&cluster, name, flags).await? {
            Some(stack) => self.of_installed(cluster, &stack, flags).await,
            None => Ok(Engine::new(cluster)),
        }
    }

    pub async fn of_installed(
        &self,
        cluster: Cluster,
        stack: &Installed,
        flags: &ClusterFlags,
    ) -> anyhow::Result<Engine> {
        let Some(access) = &stack.record.guest else { return Ok(Engine::new(cluster)) };
        self.engine(Management { cluster, namespace: stack.namespace.clone() }, access, flags).await
    }

    async fn engine(
        &self,
        management: Management,
        access: &GuestAccess,
        flags: &ClusterFlags,
    ) -> anyhow::Result<Engine> {
        let guest = match self.guest_context.clone() {
            context @ Some(_) => {
                Cluster::connect(&Target { kubeconfig: flags.kubeconfig.clone(), context, namespace: None }).await?
            }
            None => from_secret(&management, access).await?,
        };
        Ok(Engine { management: Some(management), ..Engine::new(guest) })
    }
}

async fn from_secret(management: &Management, GuestAccess { secret, key }: &GuestAccess) -> anyhow::Result<Cluster> {
    let namespace = &management.namespace;
    let found = management.cluster.get(Resource::SECRET, Some(namespace), secret).await?;
    let text = found.and_then(|found| secret_value(&found, key)).with_context(|| {
        format!(
            "the guest's kubeconfig is not under `{key}` in Secret {namespace}/{secret}; \
             correct `spec.hosted`, or give `--guest-context`"
        )
    })?;
    Ok(Cluster::from_config(format!("guest of {namespace}"), untrusted_config(&text).await?)?)
}

/// Hosted stacks of several guests can share a name. `-n` picks one by its hosted namespace.
pub async fn find(cluster: &Cluster, name: &str, flags: &ClusterFlags) -> anyhow::Result<Option<Installed>> {
    let mut stacks: Vec<Installed> = installed(cluster, Some(name)).await?.into_iter().try_collect()?;
    let named = stacks.iter().position(|stack| Some(&stack.namespace) == flags.namespace.as_ref());
    match named {
        Some(index) => return Ok(Some(stacks.swap_remove(index))),
        None if flags.namespace.is_some() => stacks.retain(|stack| stack.record.guest.is_none()),
        None => {}
    }
    if stacks.len() > 1 {
        let namespaces = stacks.iter().map(|stack| &stack.namespace).join(", ");
        bail!("several stacks are named `{name}`; pick one with `-n`: {namespaces}");
    }
    Ok(stacks.pop())
}
