//! Holds a pod back until an API server is ready.

use std::time::Duration;

use clap::Args;
use dunnage_cluster::{Cluster, Target};

use crate::{Error, guest};

const PAUSE: Duration = Duration::from_secs(1);

/// Wait until the API server is ready
#[derive(Args, Clone, Debug)]
pub struct Options {
    /// Fail after this long, so that the pod shows the reason
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration, value_name = "DURATION")]
    pub timeout: Duration,
}

pub async fn for_api(target: &Target, options: &Options) -> Result<(), Error> {
    guest::persist(target, PAUSE, options.timeout, is_ready).await
}

async fn is_ready(cluster: &Cluster) -> Result<(), Error> {
    let mut request = http::Request::new(Vec::new());
    *request.uri_mut() = http::Uri::from_static("/readyz");
    cluster.client().request_text(request).await.map_err(|error| cluster.error(&error))?;
    tracing::info!("{cluster} is ready");
    Ok(())
}
