//! Kills the driver in the middle of its operations, and sometimes cuts the power with it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use dunnage_e2e::{Cmd, unique, wait_for};
use tonic::Code;

use crate::csi::Answer;

use crate::host::Host;
use crate::volume::{KINDS, Volume};

/// For each of two hosts. A kill counts only if it left its call unanswered.
const POINTS: usize = 100;
const STEPS: [&str; 9] =
    ["create", "stage", "snapshot", "grow", "unstage", "stage grown", "restore", "delete snapshot", "delete"];

#[test]
fn killed_on_a_host_that_copies() {
    Crashes::new("ext4", 1).run();
}

#[test]
fn killed_on_a_host_with_reflinks() {
    Crashes::new("xfs", 2).run();
}

struct Crashes {
    host: Host,

    random: fastrand::Rng,
    /// How long each step takes for each kind of volume. Kills fall within that.
    durations: HashMap<(&'static str, &'static str), Duration>,
    hits: HashMap<&'static str, usize>,
}

impl Crashes {
    fn new(filesystem: &str, seed: u64) -> Self {
        let (host, random) = (Host::new(filesystem, 2048), fastrand::Rng::with_seed(seed));
        Self { host, random, durations: HashMap::new(), hits: HashMap::new() }
    }

    fn run(mut self) {
        for (kind, size) in KINDS.into_iter().cycle().take(150) {
            self.life(kind, size);
            self.host.assert_clean();
            if self.hits.values().sum::<usize>() >= POINTS && self.hits.len() == STEPS.len() {
                return println!("{:?}", self.hits);
            }
        }
        panic!("too few kills landed: {:?}", self.hits);
    }

    /// One volume from start to end. Its data is checked after every step.
    fn life(&mut self, kind: &'static str, size: u64) {
        let [create, stage, snapshot, grow, unstage, stage_grown, restore, delete_snapshot, delete] =
            STEPS.map(|step| (step, kind));
        let volume = Volume::new(&self.host, &unique("volume"), kind, size);
        self.step(create, || volume.create());
        self.step(stage, || volume.stage());
        let small = check_and_write(&volume, 0);
        self.step(snapshot, || volume.snapshot("moment"));
        check_and_write(&volume, 1);
        self.step(grow, || volume.grow(size + 300).map(drop));
        check_and_write(&volume, 2);
        volume.unpublish().unwrap();
        self.step(unstage, || volume.unstage());
        self.step(stage_grown, || volume.stage());
        assert!(check_and_write(&volume, 3) > small + 200, "{kind} did not grow");
        volume.unmount();
        assert!(volume.allocated() >= size + 300, "{kind} lost space");
        match kind {
            "ext4" => drop(Cmd::new("e2fsck").arg("-fn").arg(volume.image()).ok()),
            "xfs" => drop(Cmd::new("xfs_repair").arg("-fn").arg(volume.image()).ok()),
            _ => {}
        }

        let restored = Volume::new(&self.host, &unique("restored"), kind, size).restoring("moment");
        self.step(restore, || restored.create());
        self.step(delete_snapshot, || volume.delete_snapshot("moment"));
        self.step(delete, || volume.delete());
        restored.mount();
        assert!(restored.holds(0) && !restored.holds(1), "{kind} was restored wrongly");
        restored.unmount();
        restored.delete().unwrap();
    }

    /// Starts `call`, kills the driver, and repeats the call as Kubernetes would. The first of each is timed instead.
    fn step(&mut self, key: (&'static str, &'static str), call: impl Fn() -> Answer<()> + Sync) {
        let Some(duration) = self.durations.get(&key).copied() else {
            let start = Instant::now();
            call().unwrap();
            self.durations.insert(key, start.elapsed());
            return;
        };
        let (delay, power_cut) = (duration.mul_f64(self.random.f64()), self.random.u8(..4) == 0);
        println!("{key:?}: killed after {delay:?}, power cut: {power_cut}");
        let answer = std::thread::scope(|scope| {
            let caller = scope.spawn(&call);
            std::thread::sleep(delay);
            if power_cut {
                self.host.reboot()
            } else {
                self.host.restart()
            }
            caller.join().unwrap()
        });
        assert!(!self.host.thaw(), "{key:?} left a volume frozen");
        assert_eq!(self.host.entries("unfinished").len(), 0, "{key:?} left files");
        if answer.is_ok() {
            // What was acknowledged is not repeated: it has to have lasted.
            self.durations.insert(key, duration.mul_f64(0.8));
            return;
        }
        *self.hits.entry(key.0).or_default() += 1;
        // A tool that was killed may hold its device for a moment yet.
        let settled = |answer: &Answer<()>| !answer.as_ref().is_err_and(|status| status.code() == Code::Aborted);
        wait_for("the repeated call", || Some(call()).filter(settled)).unwrap();
    }
}

/// Checks the chunks before `next`, writes that one, and returns the size that a pod sees.
fn check_and_write(volume: &Volume, next: u64) -> u64 {
    volume.mount();
    assert_eq!((0..next).find(|index| !volume.holds(*index)), None, "acknowledged data is lost");
    volume.write(next).unwrap();
    volume.size()
}
