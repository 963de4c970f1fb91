//! However a sandbox ends, it leaves nothing behind. These start one inside the suite's own.

use std::path::{Path, PathBuf};

use dunnage_e2e::{Cmd, Running, Signal, binary, wait_for, wait_until};
use rustix::process::{Pid, kill_process};

/// Leaves a loop device with a frozen file system and a writer stuck on it, then says where it is.
const MESS: &str = r#"
sandbox exec node-a sh -ec '
  cd /var/lib; mkdir m; mkfs.ext4 -q "$0" 16M; mount -o loop "$0" m; fsfreeze --freeze m
  touch m/file &
  until grep -q ") D " /proc/$!/stat; do :; done' "$0" >/dev/null
echo "$DUNNAGE_SANDBOX"
"#;

struct Inner {
    xtask: Running,
    dir: PathBuf,
    volume: String,
}

fn xtask_sandbox(options: &str) -> Cmd {
    Cmd::new("xtask").words("sandbox --binary").arg(binary()).words(options).arg("--")
}

impl Inner {
    fn start(then: &str) -> Self {
        let volume = dunnage_e2e::unique("volume");
        let xtask = xtask_sandbox("").args(["sh", "-ec", &format!("{MESS}{then}"), &volume]).spawn();
        let dir = wait_for("the inner sandbox", || xtask.stdout().strip_suffix('\n').map(PathBuf::from));
        Self { xtask, dir, volume }
    }

    fn leftovers(dir: &Path, volume: &str) -> Vec<String> {
        let id = dir.file_name().unwrap().to_str().unwrap();
        let devices = Cmd::new("losetup").ok().stdout;
        let devices = devices.lines().filter(|line| line.contains(id) || line.contains(volume));
        let groups = walkdir::WalkDir::new("/sys/fs/cgroup").into_iter().flatten();
        let paths = groups.map(|entry| entry.into_path()).chain(dir.exists().then(|| dir.into()));
        let paths = paths.map(|path| path.display().to_string()).filter(|path| path.ends_with(id));
        devices.map(String::from).chain(paths).collect()
    }

    fn wait_until_nothing_is_left(&self) {
        wait_until("the clean-up", || Self::leftovers(&self.dir, &self.volume).is_empty());
    }
}

#[test]
fn the_command_s_exit_status_comes_back_and_all_is_removed() {
    let Inner { xtask, dir, volume } = Inner::start("exit 7");
    assert_eq!(xtask.wait().code, Some(7));
    assert_eq!(Inner::leftovers(&dir, &volume), [""; 0]);
}

#[test]
fn the_sandbox_cleans_up_when_xtask_is_killed() {
    let mut inner = Inner::start("sleep 999");
    assert!(Inner::leftovers(&inner.dir, &inner.volume).len() > 3);
    inner.xtask.signal(Signal::KILL);
    inner.wait_until_nothing_is_left();
}

#[test]
fn the_next_sandbox_cleans_up_when_everything_is_killed() {
    let mut inner = Inner::start("sleep 999");
    let init = std::fs::read_to_string(inner.dir.join("init.pid")).unwrap();
    inner.xtask.signal(Signal::STOP);
    kill_process(Pid::from_raw(init.parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    inner.xtask.signal(Signal::KILL);
    wait_until("xtask to end", || inner.xtask.has_ended());

    xtask_sandbox("--clusters 0").arg("true").ok();
    inner.wait_until_nothing_is_left();
}

#[test]
fn bad_options_are_refused_with_the_way_out() {
    xtask_sandbox("--nodes 3").arg("true").exits(1).says("at most 2 nodes");
    xtask_sandbox("--kubernetes ../1").arg("true").exits(1).says("use `oldest`, `newest`");
    xtask_sandbox("--image missing.tar").arg("true").exits(1).says("cannot read missing.tar");
    xtask_sandbox("--clusters 0").arg("no-such-program").exits(1).says("cannot start no-such-program");
}
