//! Leader election. It compares no clocks: a lease has lapsed when this replica has seen no change to it
//! for its duration, and a leader that cannot renew it steps down before then.

use std::time::Duration;

use dunnage_cluster::{Cluster, Error, Mode, Resource};
use dunnage_manifest::Object;
use jiff::Timestamp;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout, timeout_at};

const DURATION: Duration = Duration::from_secs(15);
const STEP_DOWN_AFTER: Duration = Duration::from_secs(12);
const RENEWAL: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_secs(1);

pub struct Election {
    pub cluster: Cluster,
    pub name: String,
    pub identity: String,
}

impl Election {
    /// Waits to become the leader.
    pub async fn win(&self) {
        let (mut version, mut since) = (String::new(), Instant::now());
        loop {
            let round = async {
                let lease = self.read().await?;
                let seen = lease.as_ref().map_or("", |it| it["metadata"]["resourceVersion"].text());
                if seen != version {
                    (version, since) = (seen.to_owned(), Instant::now());
                }
                let holder = lease.as_ref().map_or("", holder);
                let is_free = ["", &self.identity].contains(&holder) || since.elapsed() > DURATION;
                if is_free {
                    self.write(lease, &self.identity).await?;
                }
                Ok::<_, Error>(is_free)
            };
            match round.await {
                Ok(true) => return,
                Err(error) if !error.is_conflict() => {
                    tracing::warn!(%error, "cannot take the lease")
                }
                _ => {}
            }
            sleep(POLL).await;
        }
    }

    /// Renews the lease, and returns when it may have been lost.
    pub async fn hold(&self) {
        let mut deadline = Instant::now() + STEP_DOWN_AFTER;
        loop {
            sleep(RENEWAL).await;
            let start = Instant::now();
            match timeout_at(deadline, self.pass_to(&self.identity)).await {
                Ok(Ok(true)) => deadline = start + STEP_DOWN_AFTER,
                Ok(Err(error)) if start + RENEWAL < deadline => {
                    tracing::warn!(%error, "cannot renew the lease");
                }
                _ => return,
            }
        }
    }

    /// Lets another replica lead at once. If this fails, the lease lapses by itself.
    pub async fn resign(&self) {
        timeout(RENEWAL, self.pass_to("")).await.ok();
    }

    /// False if the lease is not ours to pass on.
    async fn pass_to(&self, next: &str) -> Result<bool, Error> {
        let Some(lease) = self.read().await?.filter(|lease| holder(lease) == self.identity) else {
            return Ok(false);
        };
        self.write(Some(lease), next).await.map(|()| true)
    }

    async fn read(&self) -> Result<Option<Object>, Error> {
        self.cluster.get(Resource::LEASE, Some(self.cluster.namespace()), &self.name).await
    }

    /// Fails with a conflict if the lease is no longer as it was `seen`.
    async fn write(&self, seen: Option<Object>, holder: &str) -> Result<(), Error> {
        let mut lease = Object::from_json(json!({
            "apiVersion": Resource::LEASE.api_version(),
            "kind": Resource::LEASE.kind,
            "metadata": { "name": self.name, "namespace": self.cluster.namespace() },
            "spec": {
                "holderIdentity": holder,
                "leaseDurationSeconds": DURATION.as_secs(),
                "renewTime": format!("{:.6}", Timestamp::now()),
            },
        }));
        match seen {
            Some(seen) => {
                lease.set(&["metadata"], seen["metadata"].clone());
                self.cluster.update(Resource::LEASE, &lease).await.map(drop)
            }
            None => self.cluster.create(Resource::LEASE, &lease, Mode::Write).await.map(drop),
        }
    }
}

fn holder(lease: &Object) -> &str {
    lease["spec"]["holderIdentity"].text()
}
