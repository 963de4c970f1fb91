//! Which cluster belongs to which wave.

use std::num::NonZeroU32;
use std::time::Duration;

use dunnage_stack::spec::{Rollout, Wave};

use super::{Members, Progress};
use crate::member::{Member, Verdict};

static ONE_CLUSTER: [Wave; 1] = [Wave { selector: None, count: NonZeroU32::new(1), percent: None, soak: None }];

/// The Stack's waves, and after them one that takes the rest.
pub struct Waves<'a> {
    listed: &'a [Wave],
    soak: Option<Duration>,
    pub max_unreachable: usize,
}

impl<'a> Waves<'a> {
    pub fn of(policy: &'a Rollout) -> Self {
        let listed = if policy.waves.is_empty() { &ONE_CLUSTER } else { policy.waves.as_slice() };
        // A wave that takes everything is the last, whatever follows it.
        let end = listed.iter().position(takes_all).unwrap_or(listed.len());
        Self {
            listed: &listed[..end],
            soak: policy.soak.map(|soak| soak.0),
            max_unreachable: policy.max_unreachable.unwrap_or(0) as usize,
        }
    }

    pub fn len(&self) -> usize {
        self.listed.len() + 1
    }

    pub fn soak(&self, wave: usize) -> Option<Duration> {
        let own = self.listed.get(wave - 1).and_then(|wave| wave.soak);
        own.map(|soak| soak.0).or(self.soak).filter(|soak| !soak.is_zero())
    }

    /// Gives every active cluster a wave. One that has been upgraded keeps the wave that it had.
    pub fn fill(&self, members: &mut Members, progress: &Progress) {
        let revision = progress.revision;
        let needs_nodes = any_may_have_nodes(members, revision);
        let mut active: Vec<&mut Member> = members.values_mut().filter(|m| m.is_active()).collect();
        for member in &mut active {
            let never_had_nodes = member.verdict() == Some(Verdict::AwaitingNodes)
                && member.assignment.as_ref().is_some_and(|assignment| !assignment.had_nodes);
            let keeps_wave = member.revision() == Some(revision)
                && member.wave <= Some(progress.wave)
                && !(needs_nodes && never_had_nodes);
            member.wave = member.wave.filter(|_| keeps_wave);
        }
        active.sort_by_key(|member| turn(member));
        for (number, wave) in (1..).zip(self.listed) {
            let size = size(wave, active.iter().filter(|member| matches(wave, member)).count());
            let room = match size {
                None => usize::MAX,
                Some(_) if number < progress.wave => 0,
                Some(size) => size.saturating_sub(self.places_taken(&active, number, revision)),
            };
            // Where there is a choice, a wave takes only clusters that can give a proof.
            let can_prove = |it: &Member| it.is_reachable() && (it.has_nodes() || !needs_nodes);
            let candidates = active.iter_mut().filter(|member| {
                member.wave.is_none() && matches(wave, member) && (size.is_none() || can_prove(member))
            });
            candidates.take(room).for_each(|member| member.wave = Some(number));
        }
        active.iter_mut().for_each(|member| _ = member.wave.get_or_insert(self.len()));
    }

    /// A cluster that went silent gives up its place only within the allowance, since the change
    /// itself may be what silenced it.
    fn places_taken(&self, members: &[&mut Member], wave: usize, revision: u64) -> usize {
        let in_wave = || members.iter().filter(|member| member.wave == Some(wave));
        let silent = in_wave().filter(|it| it.obstacle.is_some() && !it.has_passed(revision));
        in_wave().count() - silent.count().min(self.max_unreachable)
    }
}

/// Whether some cluster has nodes, or has yet to say.
pub fn any_may_have_nodes(members: &Members, revision: u64) -> bool {
    members.values().any(|it| (it.is_active() && it.has_nodes()) || it.awaits_survey(revision))
}

/// A cluster that an upgrade broke gets the next one first. One that never worked proves little.
fn turn(member: &Member) -> u8 {
    match member.verdict() {
        _ if member.has_failed_upgrade() => 0,
        Some(Verdict::Failed | Verdict::Rejected | Verdict::Skipped) => 2,
        _ => 1,
    }
}

fn takes_all(wave: &Wave) -> bool {
    wave.selector.as_ref().is_none_or(|selector| selector.is_empty())
        && wave.count.is_none()
        && wave.percent.is_none_or(|percent| percent == 100)
}

fn matches(wave: &Wave, member: &Member) -> bool {
    let label = |key: &str| member.labels.get(key).map(String::as_str);
    wave.selector.as_ref().is_none_or(|selector| selector.matches(label))
}

fn size(wave: &Wave, matching: usize) -> Option<usize> {
    let count = wave.count.map(|count| count.get() as usize);
    let share = wave.percent.map(|percent| (matching * usize::from(percent)).div_ceil(100));
    count.into_iter().chain(share).min()
}
