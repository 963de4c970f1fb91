use std::time::Duration;

use serde_json::json;

use super::*;
use crate::member::{Attempt, Obstacle, Survey};

/// Clusters named by single letters, which all run revision 1 and have passed it.
#[derive(Clone)]
struct Fleet {
    progress: Progress,
    members: Members,
    policy: Rollout,
    revision: u64,
    now: Timestamp,
}

fn cluster(name: char) -> ClusterRef {
    ClusterRef { name: name.into(), kind: None }
}

impl Fleet {
    fn empty(policy: serde_json::Value) -> Self {
        let policy = serde_json::from_value(policy).unwrap();
        let (progress, members, now) = Default::default();
        Self { progress, members, policy, revision: 1, now }
    }

    fn running(names: &str, policy: serde_json::Value) -> Self {
        let mut fleet = Self::empty(policy);
        names.chars().for_each(|name| fleet.join(name));
        fleet.step().report(names, Verdict::Proved);
        assert!(fleet.progress.is_complete());
        fleet
    }

    fn join(&mut self, name: char) {
        let survey = Some(Survey { has_nodes: true, ..Survey::default() });
        let labels = [("name".to_owned(), name.to_string())].into();
        self.members.insert(cluster(name), Member { survey, labels, ..Member::default() });
    }

    fn member(&mut self, name: char) -> &mut Member {
        self.members.get_mut(&cluster(name)).unwrap()
    }

    fn set_nodes(&mut self, names: &str, has_nodes: bool) {
        names.chars().for_each(|name| self.member(name).survey.as_mut().unwrap().has_nodes = has_nodes);
    }

    fn kill(&mut self, name: char) {
        self.member(name).obstacle = Some(Obstacle::Unreachable("down".into()));
    }

    fn upgrade(&mut self) -> &mut Self {
        self.revision += 1;
        self.step()
    }

    fn step(&mut self) -> &mut Self {
        self.members.values_mut().for_each(|member| member.surveyed_for = Some(self.revision));
        advance(&mut self.progress, &mut self.members, self.revision, &self.policy, self.now);
        self
    }

    fn wait(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self.step()
    }

    fn report(&mut self, names: &str, verdict: Verdict) -> &mut Self {
        let time = self.now;
        for name in names.chars() {
            let member = self.member(name);
            let revision = member.revision().unwrap();
            member.attempt = Some(Attempt {
                revision,
                verdict,
                time,
                variables: BTreeMap::new(),
                versions: [("disk".into(), format!("v{revision}"))].into(),
                cause: Some("because".into()),
                diagnosis: vec!["a finding".into()],
            });
        }
        self.step()
    }

    /// The clusters that are held to the newest revision.
    fn reached(&self) -> String {
        let reached = self.members.iter().filter(|(_, it)| it.revision() == Some(self.revision));
        reached.map(|(cluster, _)| cluster.name.as_str()).collect()
    }

    /// Keeps only what is stored, and what is read again from the clusters' own objects.
    fn restart(&mut self) {
        self.progress = serde_json::from_value(json!(self.progress)).unwrap();
        for member in self.members.values_mut() {
            let stored = serde_json::from_value(json!(member)).unwrap();
            *member = Member { labels: member.labels.clone(), ..stored };
        }
    }
}

fn named(names: &str) -> serde_json::Value {
    let values: Vec<String> = names.chars().map(String::from).collect();
    json!({"matchExpressions": [{"key": "name", "operator": "In", "values": values}]})
}

#[test]
fn a_first_install_reaches_every_cluster_at_once_even_without_nodes() {
    let mut fleet = Fleet::empty(json!({"waves": [{"count": 1}], "soak": "1h"}));
    "abc".chars().for_each(|name| fleet.join(name));
    fleet.set_nodes("c", false);
    assert_eq!(fleet.step().reached(), "abc");
    assert_eq!(fleet.report("a", Verdict::Failed).progress.halt, None);
}

#[test]
fn clusters_that_already_have_the_stack_are_upgraded_in_waves() {
    let mut fleet = Fleet::empty(json!({}));
    for name in "abc".chars() {
        fleet.join(name);
        fleet.member(name).survey.as_mut().unwrap().was_installed = true;
    }
    assert_eq!(fleet.step().reached(), "a");
    assert!(fleet.report("a", Verdict::Failed).progress.halt.is_some());
}

#[test]
fn with_no_policy_one_cluster_goes_first() {
    let mut fleet = Fleet::running("abc", json!({}));
    assert_eq!(fleet.upgrade().reached(), "a");
    assert_eq!(fleet.report("a", Verdict::Proved).reached(), "abc");
    assert!(!fleet.report("b", Verdict::Proved).progress.is_complete());
    assert!(fleet.report("c", Verdict::Unproved).progress.is_complete());
}

#[test]
fn waves_take_clusters_by_selector_count_and_percentage() {
    let waves = json!([{"selector": named("gh")}, {"count": 1}, {"percent": 30}]);
    let mut fleet = Fleet::running("abcdefgh", json!({"waves": waves}));
    assert_eq!(fleet.upgrade().reached(), "gh");
    assert_eq!(fleet.report("g", Verdict::Proved).reached(), "gh");
    assert_eq!(fleet.report("h", Verdict::Proved).reached(), "agh");
    assert_eq!(fleet.report("a", Verdict::Proved).reached(), "abcdgh");
    assert_eq!(fleet.report("bcd", Verdict::Proved).reached(), "abcdefgh");
}

#[test]
fn a_first_wave_that_matches_nothing_opens_no_other() {
    let mut fleet = Fleet::running("ab", json!({"waves": [{"selector": named("z")}]}));
    assert_eq!(fleet.upgrade().reached(), "");
}

#[test]
fn a_proof_that_could_not_run_is_no_pass() {
    let mut fleet = Fleet::running("ab", json!({"maxUnreachable": 5}));
    assert_eq!(fleet.upgrade().report("a", Verdict::Skipped).reached(), "a");
    assert_eq!(fleet.progress.halt, None);
}

#[test]
fn a_cluster_without_nodes_is_never_first() {
    let mut fleet = Fleet::running("abc", json!({}));
    fleet.set_nodes("a", false);
    assert_eq!(fleet.upgrade().reached(), "b");

    let mut fleet = Fleet::running("abc", json!({"waves": [{"selector": named("ab")}]}));
    fleet.set_nodes("a", false);
    assert_eq!(fleet.upgrade().reached(), "b");
    assert_eq!(fleet.report("b", Verdict::Proved).reached(), "ab");
    assert_eq!(fleet.report("a", Verdict::AwaitingNodes).reached(), "ab");
}

#[test]
fn where_no_cluster_has_nodes_the_first_to_get_some_decides() {
    let mut fleet = Fleet::running("abc", json!({}));
    fleet.set_nodes("abc", false);
    assert_eq!(fleet.upgrade().report("a", Verdict::AwaitingNodes).reached(), "a");
    fleet.set_nodes("c", true);
    assert_eq!(fleet.step().reached(), "ac");
    assert_eq!(fleet.report("c", Verdict::Proved).reached(), "abc");
}

#[test]
fn a_change_that_costs_a_cluster_its_nodes_goes_no_further() {
    let mut fleet = Fleet::running("ab", json!({}));
    fleet.upgrade().set_nodes("a", false);
    assert_eq!(fleet.report("a", Verdict::AwaitingNodes).reached(), "a");
}

#[test]
fn nothing_is_admitted_on_an_old_survey() {
    let mut fleet = Fleet::running("ab", json!({}));
    advance(&mut fleet.progress, &mut fleet.members, 2, &fleet.policy, fleet.now);
    assert!(fleet.members.values().all(|member| member.revision() == Some(1)));
}

#[test]
fn a_dead_cluster_holds_its_wave_unless_allowed() {
    for (allowed, reached) in [(0, "b"), (1, "bc")] {
        let policy = json!({"waves": [{"selector": named("ab")}], "maxUnreachable": allowed});
        let mut fleet = Fleet::running("abc", policy);
        fleet.kill('a');
        assert_eq!(fleet.upgrade().report("b", Verdict::Proved).reached(), reached);
    }
}

#[test]
fn a_dead_cluster_is_not_chosen_and_catches_up_later() {
    let mut fleet = Fleet::running("abc", json!({"maxUnreachable": 1}));
    fleet.kill('a');
    assert_eq!(fleet.upgrade().reached(), "b");
    assert!(fleet.report("b", Verdict::Proved).report("c", Verdict::Proved).progress.is_complete());
    fleet.member('a').obstacle = None;
    assert_eq!(fleet.step().reached(), "abc");
}

#[test]
fn clusters_that_die_of_an_upgrade_are_replaced_only_within_the_allowance() {
    let mut fleet = Fleet::running("abcd", json!({"maxUnreachable": 1}));
    fleet.upgrade().kill('a');
    assert_eq!(fleet.step().reached(), "ab");
    fleet.kill('b');
    assert_eq!(fleet.step().reached(), "ab");
}

#[test]
fn a_wave_is_proved_again_after_its_soak() {
    let mut fleet = Fleet::running("ab", json!({"soak": "1m"}));
    assert_eq!(fleet.upgrade().report("a", Verdict::Proved).wait(59).reached(), "a");
    assert_eq!(fleet.wait(1).member('a').verdict(), None);
    assert!(fleet.clone().report("a", Verdict::Failed).progress.halt.is_some());
    assert_eq!(fleet.report("a", Verdict::Proved).reached(), "ab");
}

#[test]
fn a_halt_outlasts_the_cluster_that_caused_it() {
    let mut fleet = Fleet::running("abc", json!({}));
    let halt = fleet.upgrade().report("a", Verdict::Failed).progress.halt.clone().unwrap();
    assert_eq!((halt.cluster.as_str(), halt.wave, halt.diagnosis.len()), ("a", 1, 1));
    assert_eq!(fleet.clone().report("a", Verdict::Proved).reached(), "a");
    fleet.members.remove(&cluster('a'));
    assert_eq!(fleet.step().reached(), "");
}

#[test]
fn pausing_the_cluster_that_failed_lifts_no_halt() {
    let mut fleet = Fleet::running("abc", json!({"waves": [{"count": 2}]}));
    fleet.upgrade().report("b", Verdict::Proved).report("a", Verdict::Failed);
    fleet.member('a').paused = true;
    assert_eq!(fleet.step().reached(), "ab");
}

#[test]
fn a_fix_goes_first_to_the_cluster_that_broke() {
    let mut fleet = Fleet::running("abc", json!({}));
    fleet.upgrade().report("a", Verdict::Proved).report("c", Verdict::Failed);
    assert_eq!(fleet.upgrade().reached(), "c");
}

#[test]
fn a_rollback_returns_the_failed_wave_to_the_versions_that_passed() {
    let policy = json!({"waves": [{"count": 1}, {"count": 2}], "onFailure": "Rollback"});
    let mut fleet = Fleet::running("abcd", policy);
    fleet.upgrade().report("a", Verdict::Proved).report("b", Verdict::Proved);
    assert_eq!(fleet.report("c", Verdict::Failed).reached(), "a");
    let assignment = fleet.member('b').assignment.clone().unwrap();
    assert_eq!((assignment.revision, assignment.versions["disk"].as_str()), (1, "v1"));
    assert_eq!(fleet.report("bc", Verdict::Proved).reached(), "a");
}

#[test]
fn a_new_cluster_gets_the_stable_revision_while_a_change_is_in_doubt() {
    let mut fleet = Fleet::running("ab", json!({}));
    fleet.upgrade().join('c');
    assert_eq!(fleet.step().member('c').revision(), Some(1));
    fleet.report("a", Verdict::Proved).join('d');
    assert_eq!(fleet.step().member('d').revision(), Some(2));
}

#[test]
fn a_paused_rollout_admits_nobody_and_a_paused_cluster_holds_nobody() {
    let mut fleet = Fleet::running("abc", json!({}));
    fleet.member('a').paused = true;
    fleet.upgrade().policy.paused = Some(true);
    assert_eq!(fleet.report("b", Verdict::Proved).reached(), "b");
    fleet.policy.paused = None;
    assert_eq!(fleet.step().reached(), "bc");
    assert!(fleet.report("c", Verdict::Proved).progress.is_complete());
}

#[test]
fn whatever_happens_a_restart_changes_nothing_and_a_halt_admits_nobody() {
    const VERDICTS: [Verdict; 6] = [
        Verdict::Proved,
        Verdict::Proved,
        Verdict::Unproved,
        Verdict::AwaitingNodes,
        Verdict::Skipped,
        Verdict::Failed,
    ];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let policy = json!({
            "waves": [{"count": random.u32(1..3)}, {"selector": named("be")}, {"percent": 40}],
            "soak": format!("{}s", random.u8(0..2)),
            "maxUnreachable": random.u8(0..2),
            "onFailure": random.choice(["Halt", "Rollback"]),
        });
        let mut steady = Fleet::running("abcdef", policy);
        steady.upgrade();
        let mut restarted = steady.clone();
        for _ in 0..60 {
            let (name, event) = (random.char('a'..='f'), random.usize(0..11));
            let (before, was_halted) = (steady.reached(), steady.progress.halt.is_some());
            restarted.restart();
            for fleet in [&mut steady, &mut restarted] {
                match event {
                    0..6 => _ = fleet.report(&name.to_string(), VERDICTS[event]),
                    6 => fleet.kill(name),
                    7 => fleet.set_nodes(&name.to_string(), false),
                    _ => fleet.member(name).obstacle = None,
                }
                fleet.wait(1);
            }
            assert_eq!((&steady.progress, &steady.members), (&restarted.progress, &restarted.members));
            let is_news = steady.reached().chars().any(|name| !before.contains(name));
            assert!(!(was_halted && is_news), "seed {seed}");
        }
    }
}
