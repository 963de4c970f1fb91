//! Asking an API server that may not be there yet.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use dunnage_cluster::{Cluster, Target};
use tokio::time::Instant;

use crate::Error;

const ANSWER: Duration = Duration::from_secs(15);

/// Repeats `request` until it succeeds, or until `limit` has passed.
///
/// Each try reads the kubeconfig anew, since the Secret that holds it is rotated under a running pod.
pub(crate) async fn persist<T>(
    target: &Target,
    pause: Duration,
    limit: Duration,
    request: impl AsyncFn(&Cluster) -> Result<T, Error>,
) -> Result<T, Error> {
    let start = Instant::now();
    let attempt = || async {
        let cluster = Cluster::connect(target).await?;
        let answer = tokio::time::timeout(ANSWER, request(&cluster)).await;
        answer.map_err(|_| Error::Unavailable(format!("{cluster} does not answer")))?
    };
    let mut last_reason = String::new();
    let log_once = |error: &Error, _| {
        let reason = error.to_string();
        if reason != last_reason {
            tracing::warn!("waiting: {reason}");
            last_reason = reason;
        }
    };
    let backoff = ConstantBuilder::new().with_delay(pause).without_max_times();
    attempt.retry(backoff).when(|_| start.elapsed() < limit).notify(log_once).await
}
