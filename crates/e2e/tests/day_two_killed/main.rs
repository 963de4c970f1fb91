//! However a run is cut short, the next reaches the state that an undisturbed one does.
#![cfg(any(feature = "sandbox", clippy))]

#[path = "../day_two/fixture.rs"]
#[allow(dead_code)]
mod fixture;
#[path = "../day_two/manifests.rs"]
#[allow(dead_code)]
mod manifests;

use std::sync::RwLock;

use dunnage_e2e::{Cluster, Cmd, Relay, Signal, wait_until};
use fixture::Stack;
use manifests::*;
use serde_json::{Value, json};

/// For each of the four commands.
const KILLS: usize = 13;

const OBJECTS: [&str; 12] = [
    "class/NAME",
    "clusterrole/NAME-role",
    "clusterrole/NAME-rights",
    "clusterrolebinding/NAME-role",
    "clusterrolebinding/NAME-rights",
    "configmap/config",
    "configmap/new",
    "configmap/old",
    "daemonset/node",
    "persistentvolumeclaim/data",
    "secret/login",
    "serviceaccount/driver",
];

/// Held for writing while the API server is away.
static API_SERVER: RwLock<()> = RwLock::new(());

fn first() -> String {
    join(&[&driver(), SECRET, CLAIM, &config_map("old")])
}

/// It creates, updates, replaces, deletes and releases.
fn second() -> String {
    let changed = driver().replace("slow", "fast").replace("v1.2.0", "v1.3.0").replace("NAME-role", "NAME-rights");
    join(&[&changed, &SECRET.replace("first", "second"), &config_map("new")])
}

#[derive(Clone, Copy, Debug)]
enum Command {
    Install,
    Upgrade,
    Rollback,
    Uninstall,
}

impl Command {
    fn prepare(self) -> Stack {
        let stack = Stack::new("killed");
        if !matches!(self, Self::Install) {
            stack.apply(&first()).ok();
            stack.kubectl("annotate storageclass NAME example.com/team=blue");
        }
        if matches!(self, Self::Rollback) {
            stack.apply(&second()).ok();
        }
        stack
    }

    fn on(self, stack: &Stack) -> Cmd {
        match self {
            Self::Install => stack.apply(&first()),
            Self::Upgrade => stack.apply(&second()),
            Self::Rollback => stack.run("rollback NAME --no-verify"),
            Self::Uninstall => stack.run("uninstall NAME"),
        }
    }

    /// The state after an undisturbed run, and the bytes that it sends before its first write and in all.
    fn undisturbed(self) -> (String, usize, usize) {
        let stack = self.prepare();
        let sent = |command: Cmd| {
            let relay = Relay::limited(&Cluster::first(), usize::MAX);
            command.arg("--kubeconfig").arg(relay.kubeconfig()).run();
            relay.sent()
        };
        let reading = sent(stack.run("status NAME"));
        let all = sent(self.on(&stack));
        (state(&stack), reading, all)
    }

    fn survives_kills(self) {
        let _up = API_SERVER.read().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (expected, reading, all) = self.undisturbed();
        for point in 1..=KILLS {
            let (stack, budget) = (self.prepare(), reading + (all - reading) * point / (KILLS + 1));
            let relay = Relay::limited(&Cluster::first(), budget);
            let mut run = self.on(&stack).arg("--kubeconfig").arg(relay.kubeconfig()).spawn();
            wait_until("the point to kill at", || relay.sent() > budget || run.has_ended());
            run.signal(Signal::KILL);
            run.wait();
            self.on(&stack).ok();
            assert_eq!(state(&stack), expected, "{self:?} was killed after {budget} of {all} bytes");
        }
    }
}

/// The objects, the history and the record's own objects, without what differs from stack to stack.
fn state(stack: &Stack) -> String {
    let essence = |name| {
        let mut object = stack.get(name);
        let metadata = object.get("metadata").map(|it| json!([it["labels"], it["annotations"]["example.com/team"]]));
        object.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| key != "status" && key != "metadata"));
        json!([name, metadata, object])
    };
    let record = stack.get("record/dunnage.NAME");
    let record: Value = serde_json::from_str(record["data"]["record.json"].as_str().unwrap_or("{}")).unwrap();
    let history = record["history"].as_array().into_iter().flatten();
    let history: Vec<Value> = history.map(|it| json!([it["number"], it["cause"], it["state"]])).collect();
    let count = |collection: &str| {
        let path = stack.named(&format!("{collection}?labelSelector=dunnage.dev/record=NAME"));
        let list: Value = Cluster::first().api().json(&path).unwrap().unwrap();
        list["items"].as_array().map_or(0, Vec::len)
    };
    let kept = ["/api/v1/secrets", "/apis/coordination.k8s.io/v1/leases"].map(count);
    format!("{:#}", json!([OBJECTS.map(essence), history, kept])).replace(stack.name(), "NAME")
}

#[test]
fn a_killed_install_is_finished_by_the_next() {
    Command::Install.survives_kills();
}

#[test]
fn a_killed_upgrade_is_finished_by_the_next() {
    Command::Upgrade.survives_kills();
}

#[test]
fn a_killed_rollback_is_finished_by_the_next() {
    Command::Rollback.survives_kills();
}

#[test]
fn a_killed_uninstall_is_finished_by_the_next() {
    Command::Uninstall.survives_kills();
}

#[test]
fn runs_that_lose_their_api_server_reach_the_same_state() {
    let _alone = API_SERVER.write().unwrap_or_else(|poisoned| poisoned.into_inner());
    let cluster = Cluster::first();
    let commands = [Command::Install, Command::Upgrade, Command::Rollback, Command::Uninstall];
    let prepared = commands.map(|command| (command, command.undisturbed(), command.prepare()));
    let runs = prepared.each_ref().map(|(command, (_, reading, all), stack)| {
        let budget = reading + (all - reading) * 2 / 3;
        let relay = Relay::limited(&cluster, budget);
        let run = command.on(stack).arg("--kubeconfig").arg(relay.kubeconfig()).spawn();
        wait_until("the run to be held up", || relay.sent() > budget);
        (relay, run)
    });
    cluster.stop_api_server();
    runs.iter().for_each(|(relay, _)| relay.lift_limit());
    cluster.start_api_server();
    for ((command, (expected, ..), stack), (_relay, run)) in prepared.iter().zip(runs) {
        // A run rides the restart out, unless the starting server turns a request away.
        if !run.wait().success() {
            command.on(stack).ok();
        }
        assert_eq!(&state(stack), expected, "{command:?}");
    }
}
