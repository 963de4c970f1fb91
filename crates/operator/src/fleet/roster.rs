//! A Stack's clusters: who they are, what their tasks report, and which tasks they should have.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use dunnage_stack::spec::StackSpec;
use tokio::sync::mpsc::UnboundedSender;

use super::seat::{Access, Duty, Seat};
use crate::clusters::{Candidate, Candidates, Route};
use crate::member::{ClusterRef, Member, Obstacle, Survey, Verdict};
use crate::names::Owner;
use crate::revision::Revisions;
use crate::rollout::Members;
use crate::run::Shared;
use crate::worker::{News, Order, Report, Worker};

const TAKEN: &str = "another Stack of this name, or another of this Stack's entries, \
                     already keeps this cluster; rename the Stack, or narrow its selector";

pub struct Roster {
    pub members: Members,
    seats: BTreeMap<ClusterRef, Seat>,
    shared: Arc<Shared>,
    owner: Owner,
    reports: UnboundedSender<Report>,
}

impl Roster {
    pub fn new(shared: Arc<Shared>, owner: Owner, members: Members, reports: UnboundedSender<Report>) -> Self {
        // Whoever kept a cluster before a restart claims it before any newcomer can.
        let seats = members.iter().map(|(cluster, member)| {
            let id = member.assignment.as_ref().and(cluster_id(member));
            let claim = id.and_then(|id| shared.claims.take(id, &owner.name));
            (cluster.clone(), Seat { claim, ..Seat::default() })
        });
        Self { seats: seats.collect(), members, shared, owner, reports }
    }

    /// Stops every task, and waits for them to clean up.
    pub async fn dismiss(&mut self) {
        self.seats.values_mut().for_each(Seat::disconnect);
        for (_, mut seat) in std::mem::take(&mut self.seats) {
            seat.keeper.finish().await;
        }
    }

    /// Brings the members in line with the clusters there are. With `removes`, one that exists and is
    /// no longer selected stays until the stack is off it.
    pub async fn select(&mut self, candidates: Candidates, account: Option<&str>, removes: bool) {
        self.members.retain(|cluster, _| candidates.contains_key(cluster));
        for (cluster, candidate) in candidates {
            let has_stack = self.members.get(&cluster).is_some_and(|it| it.assignment.is_some());
            if candidate.is_selected || (removes && has_stack && !candidate.is_paused) {
                self.update(cluster, candidate, account).await;
            } else {
                self.members.remove(&cluster);
            }
        }
        // A cluster that is still selected under another name has not left.
        let staying = self.members.values().filter(|member| !member.leaving);
        let ids: BTreeSet<String> = staying.filter_map(cluster_id).map(Into::into).collect();
        self.members.retain(|_, it| !it.leaving || cluster_id(it).is_none_or(|id| !ids.contains(id)));
        self.seats.retain(|cluster, _| self.members.contains_key(cluster));
    }

    async fn update(&mut self, cluster: ClusterRef, candidate: Candidate, account: Option<&str>) {
        let Self { shared, owner, .. } = self;
        let member = self.members.entry(cluster.clone()).or_default();
        let seat = self.seats.entry(cluster.clone()).or_default();
        (member.paused, member.leaving) = (candidate.is_paused, !candidate.is_selected);
        (member.labels, seat.variables) = (candidate.labels, candidate.variables);
        if member.paused {
            member.surveyed_for = None;
            return seat.disconnect();
        }
        // A kubeconfig is no way round the rule for the operator's own cluster.
        let leads_home = seat.leads_home.is_some() && seat.leads_home.as_ref() == candidate.route.as_ref().ok();
        let is_redirected = leads_home && !shared.home.trusts(&owner.namespace, account);
        let route = if is_redirected { Ok(Route::Home) } else { candidate.route };
        let access = Access { route, account: account.map(Into::into) };
        if let Some(result) = seat.connect(&shared.home, &cluster.name, &owner.namespace, access).await {
            member.surveyed_for = None;
            member.obstacle = result.err().or(member.obstacle.take());
        }
        if seat.is_identified
            && seat.claim.is_none()
            && let Some(id) = cluster_id(member)
        {
            seat.claim = shared.claims.take(id, &owner.name);
            member.obstacle = seat.claim.is_none().then(|| Obstacle::Refused(TAKEN.into()));
        }
    }

    pub fn hear(&mut self, Report { cluster, source, news }: Report) {
        let found = self.members.get_mut(&cluster).zip(self.seats.get_mut(&cluster));
        let Some((member, seat)) = found.filter(|_| !source.is_cancelled()) else { return };
        match news {
            News::Surveyed { revision, survey } => {
                match survey {
                    Ok(survey) => note_survey(member, seat, survey),
                    Err(obstacle) => member.obstacle = Some(obstacle),
                }
                member.surveyed_for = Some(revision);
                let is_home = seat.is_identified
                    && cluster_id(member).is_some_and(|id| self.shared.home.id.as_deref() == Some(id));
                if let Some(Access { route: Ok(route @ Route::Kubeconfig(_)), .. }) = &seat.access {
                    seat.leads_home = is_home.then(|| route.clone());
                }
            }
            News::Attempted(attempt) => {
                let proof = (attempt.verdict == Verdict::Proved).then_some(attempt.time);
                member.last_proof = proof.or(member.last_proof);
                (member.attempt, member.trouble) = (Some(attempt), None);
            }
            News::Trouble(trouble) => member.trouble = trouble,
            News::Released => _ = self.members.remove(&cluster),
        }
    }

    /// Starts and stops tasks. Every assignment must have been stored by now.
    pub fn dispatch(&mut self, revisions: &Revisions, outline: &StackSpec) {
        let timeout = outline.rollout.as_ref().and_then(|it| it.timeout).map(|period| period.0);
        // A newcomer may turn out to be a leaving cluster under another name.
        let may_remove = self.members.values().all(Member::is_known);
        for (cluster, seat) in &mut self.seats {
            let Some((member, site)) = self.members.get(cluster).zip(seat.site.as_ref()) else {
                continue;
            };
            let worker = |cancel| Worker {
                shared: self.shared.clone(),
                stack: self.owner.clone(),
                cluster: cluster.clone(),
                site: site.clone(),
                variables: seat.variables.clone(),
                reports: self.reports.clone(),
                cancel,
            };
            if let Some(newest) = revisions.latest() {
                seat.surveyor.ensure(newest.number, |it| worker(it).survey(newest));
            }
            let is_ours = seat.is_identified && (seat.claim.is_some() || cluster_id(member).is_none());
            let order = order(member, revisions, timeout).filter(|_| is_ours && (may_remove || !member.leaving));
            match order {
                None => seat.keeper.stop(),
                Some(order) if member.leaving => {
                    seat.keeper.ensure(Duty::Remove, |it| worker(it).remove(order.revision));
                }
                Some(order) => {
                    let duty = Duty::Keep {
                        assignment: order.assignment.clone(),
                        variables: seat.variables.clone(),
                        has_nodes: order.has_nodes,
                        timeout,
                    };
                    seat.keeper.ensure(duty, |it| worker(it).keep(order, member.attempt.clone()));
                }
            }
        }
    }
}

/// None if the member has no assignment, or its revision has been lost.
fn order(member: &Member, revisions: &Revisions, timeout: Option<Duration>) -> Option<Order> {
    let assignment = member.assignment.clone()?;
    Some(Order {
        revision: revisions.get(assignment.revision)?,
        fallback: assignment.fallback.as_ref().and_then(|it| revisions.get(it.revision)),
        has_nodes: member.has_nodes(),
        assignment,
        timeout,
    })
}

fn cluster_id(member: &Member) -> Option<&str> {
    member.survey.as_ref()?.cluster_id.as_deref()
}

fn note_survey(member: &mut Member, seat: &mut Seat, mut survey: Survey) {
    let ids = cluster_id(member).zip(survey.cluster_id.as_deref());
    if ids.is_some_and(|(before, now)| before != now) {
        // The name now stands for another cluster, of which we know nothing.
        *member = Member { leaving: member.leaving, ..Member::default() };
        seat.claim = None;
        seat.keeper.stop();
    }
    if let Some(before) = member.survey.as_ref().filter(|_| member.assignment.is_some()) {
        survey.was_installed = before.was_installed;
    }
    (member.survey, member.obstacle, seat.is_identified) = (Some(survey), None, true);
}
