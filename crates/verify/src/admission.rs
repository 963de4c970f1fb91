//! Who a proof's pods may run as, learnt from the namespace and from a dry run.

use std::time::{Duration, Instant};

use dunnage_cluster::{Mode, Resource};
use dunnage_manifest::Object;
use serde_json::json;

use crate::probe::{Action, Probe, Source};
use crate::{Error, Verifier};

pub const NOBODY: i64 = 65534;
/// Differs from the user's own group, so that its effect can be seen.
const FS_GROUP: i64 = 65533;
const OPENSHIFT_USERS: &str = "openshift.io/sa.scc.uid-range";
const OPENSHIFT_GROUPS: &str = "openshift.io/sa.scc.supplemental-groups";
/// A new namespace gets its default account a moment later.
const ACCOUNT_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Admission {
    pub user: i64,
    pub fs_group: i64,
    /// The cluster gives every pod an `fsGroup`, as OpenShift does.
    pub adds_fs_group: bool,
}

impl Admission {
    /// Fails, with nothing made, if the cluster would refuse the pods.
    pub async fn learn(verifier: &Verifier, run: &str) -> Result<Self, Error> {
        let (cluster, settings) = (&verifier.cluster, &verifier.settings);
        let admission = match cluster.get(Resource::NAMESPACE, None, &settings.namespace).await? {
            Some(namespace) => Self::within(&namespace),
            None => return Err(Error::NoNamespace(settings.namespace.clone())),
        };
        let metadata = json!({ "name": run, "namespace": settings.namespace });
        let pod = Probe::new(Action::Look, Source::Claim(run)).pod(metadata, run, settings, admission);
        let start = Instant::now();
        loop {
            match cluster.create(Resource::POD, &pod, Mode::DryRun).await {
                Ok(admitted) => {
                    let adds_fs_group = !admitted["spec"]["securityContext"]["fsGroup"].is_null();
                    return Ok(Self { adds_fs_group, ..admission });
                }
                Err(error) if lacks_account(&error) && start.elapsed() < ACCOUNT_WAIT => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn within(namespace: &Object) -> Self {
        let first = |key| namespace.annotation(key)?.split(['/', '-', ',']).next()?.parse().ok();
        let user = first(OPENSHIFT_USERS);
        let fs_group = first(OPENSHIFT_GROUPS).or(user).unwrap_or(FS_GROUP);
        Self { user: user.unwrap_or(NOBODY), fs_group, adds_fs_group: false }
    }
}

fn lacks_account(error: &dunnage_cluster::Error) -> bool {
    error.to_string().contains("error looking up service account")
}
