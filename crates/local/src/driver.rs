//! The process: its parts, and its end.

use std::sync::Arc;

use futures::future::{FutureExt, select_all};
use tokio::signal::unix::{SignalKind, signal};

use crate::csi::{Plugin, Registration};
use crate::error::Context;
use crate::store::Store;
use crate::{Kind, Options, Result, cluster, csi, host, http};

/// Runs the driver until it is told to stop. Volumes stay mounted afterwards.
pub fn run(options: Options) -> Result<()> {
    // First of all, since it thaws what a killed driver left frozen.
    let store = Arc::new(Store::open(options.pools.clone(), options.reserve)?);
    if !options.standalone
        && let Err(error) = host::mount::make_sysfs_writable()
    {
        tracing::warn!("{error}");
    }
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().max_blocking_threads(64).build().cannot(|| "start the driver")?;
    let served = runtime.block_on(serve(&options, &store));
    // Operations under way are safe to abandon, and a copy could take longer than the pod's grace period.
    runtime.shutdown_background();
    store.stop().and(served)
}

async fn serve(options: &Options, store: &Arc<Store>) -> Result<()> {
    let plugin = Arc::new(Plugin::new(&options.node, &options.kubelet_dir, store.clone()));
    let mut registration = plugin.registration();
    let mut parts = vec![told_to_stop().boxed_local()];
    parts.extend(options.listen.map(|address| http::serve(address, store.clone(), registration.clone()).boxed_local()));
    parts.push(csi::serve(plugin).boxed_local());
    if !options.standalone {
        parts.push(cluster::serve(options, store.clone()).boxed_local());
    }
    // The kubelet tries again only when it sees a new socket, which a restart gives it.
    let refused = async move {
        loop {
            registration.changed().await.cannot(|| "hear from the kubelet")?;
            if let Registration::Refused(reason) = &*registration.borrow() {
                return Err(Kind::Internal.because(format!("the kubelet refused to register the driver: {reason}")));
            }
        }
    };
    parts.push(refused.boxed_local());
    tracing::info!("{} {} is starting on node {}", crate::NAME, env!("CARGO_PKG_VERSION"), options.node);
    select_all(parts).await.0
}

async fn told_to_stop() -> Result<()> {
    let mut terminate = signal(SignalKind::terminate()).cannot(|| "handle signals")?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupt = tokio::signal::ctrl_c() => interrupt.cannot(|| "handle signals"),
    }
}
