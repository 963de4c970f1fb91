//! What a Stack would change on each of its clusters, asked with the caller's own credentials.

use dunnage_cluster::{Cluster, Query, Resource};
use dunnage_engine::{Goal, Options, Outcome};
use dunnage_manifest::Problem;
use futures::{StreamExt, stream};
use jiff::Timestamp;

use super::Handover;
use crate::Error;
use crate::archive::Archives;
use crate::clusters::{Candidate, Directory, Home};
use crate::fleet::ledger;
use crate::member::ClusterRef;
use crate::names::{Owner, RETRY_ANNOTATION};
use crate::revision::{Content, Revision, Revisions};
use crate::status::Status;

const CONCURRENT_PLANS: usize = 16;

pub struct ClusterPlan {
    pub cluster: ClusterRef,
    /// None for a cluster that is paused.
    pub outcome: Option<Result<Outcome, Error>>,
}

impl Handover {
    /// Writes nothing. `image` stands for the operator's own where its Deployment cannot be read.
    pub async fn plan(&self, config: kube::Config, image: Option<String>) -> Result<Vec<ClusterPlan>, Error> {
        let home = Home::of_caller(config, self.namespace());
        let cluster = home.connect()?;
        let revision = self.revision(&cluster, image).await?;
        let directory = Directory::read(&cluster, self.namespace()).await?;
        let candidates = directory.candidates(self.outline.clusters.as_ref(), Timestamp::now());
        let selected = candidates.into_iter().filter(|(_, candidate)| candidate.is_selected);
        let plans = selected.map(async |(cluster, candidate)| {
            let outcome = match candidate.is_paused {
                true => None,
                false => Some(self.plan_one(&home, &revision, &cluster, candidate).await),
            };
            ClusterPlan { cluster, outcome }
        });
        Ok(stream::iter(plans).buffered(CONCURRENT_PLANS).collect().await)
    }

    /// The revision that the operator would make.
    async fn revision(&self, cluster: &Cluster, image: Option<String>) -> Result<Revision, Error> {
        let (live, mut document) = (self.live(cluster).await?, self.document.clone());
        let (owner, mut latest) = (Owner::of(live.as_ref().unwrap_or(&document)), None);
        if let Some(live) = &live {
            let newest = ledger::decode::<Status>(live).unwrap_or_default().rollout.revision;
            latest = Revisions::load(Archives { cluster, owner: &owner }, newest).await?.latest();
            if let Some(retry) = live.annotation(RETRY_ANNOTATION) {
                document.set_annotation(RETRY_ANNOTATION, retry);
            }
        }
        let (latest, handed) = (latest.as_ref().map(|it| &it.content), self.bundle.clone());
        let mut content = Content::gather(cluster, &document, &self.outline, handed, latest).await?;
        content.image = match latest.filter(|latest| latest.is_same_request(&content)) {
            Some(latest) => latest.image.clone(),
            None => operator_image(cluster).await.or(image),
        };
        Ok(Revision::new(&owner, 0, content))
    }

    async fn plan_one(
        &self,
        home: &Home,
        revision: &Revision,
        cluster: &ClusterRef,
        candidate: Candidate,
    ) -> Result<Outcome, Error> {
        let route = candidate.route.map_err(Problem::invalid)?;
        let site = home.site(&cluster.name, &route, self.namespace(), None).await;
        let stack = revision.resolve(cluster, &candidate.variables)?;
        let engine = site.map_err(Problem::invalid)?.engine(&stack)?;
        let options = Options { image: revision.content.image.clone(), ..Options::default() };
        Ok(engine.plan(Goal::Apply { stack: &stack, inputs: &revision.inputs }, &options).await?)
    }
}

async fn operator_image(cluster: &Cluster) -> Option<String> {
    let query = Query::default().labels("app.kubernetes.io/name=dunnage-operator");
    let operators = cluster.list(Resource::DEPLOYMENT, &query).await.ok()?;
    operators.first()?.containers().next()?["image"].as_str().map(Into::into)
}
