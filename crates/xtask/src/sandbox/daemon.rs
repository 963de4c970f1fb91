//! Long-running programs. Their ids are kept in files, so that any process of the sandbox can
//! stop one and start it again; the sandbox's first process reaps them.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use dunnage_e2e::{SANDBOX_VARIABLE, poll};
use rustix::process::{Pid, Signal, kill_process};

use super::plan::Plan;

/// Ten control planes may be starting at once on a small machine.
const START_LIMIT: Duration = Duration::from_secs(600);
pub const STOP_LIMIT: Duration = Duration::from_secs(120);
const LOG_LINES_SHOWN: usize = 15;

pub struct Daemon<'a> {
    plan: &'a Plan,
    name: String,
}

impl<'a> Daemon<'a> {
    pub fn new(plan: &'a Plan, name: impl Into<String>) -> Self {
        Self { plan, name: name.into() }
    }

    pub fn start(&self, command: &mut Command) -> Result<()> {
        let log = File::options().create(true).append(true).open(self.log())?;
        command.env_clear().env("PATH", self.plan.system_path()?);
        // Trades memory for less time spent collecting garbage, most of all during start-up.
        command.env("GOGC", "300").env(SANDBOX_VARIABLE, self.plan.layout.dir());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // Its own process group keeps Ctrl-C from it while COMMAND cleans up.
        let child = command.process_group(0).spawn();
        let child = child.with_context(|| format!("cannot start {}", self.name))?;
        Ok(fs::write(self.pid_file(), child.id().to_string())?)
    }

    pub fn is_running(&self) -> bool {
        let stat = recorded(&self.pid_file()).map(|pid| fs::read_to_string(format!("/proc/{pid}/stat")));
        stat.is_some_and(|stat| stat.is_ok_and(|stat| !stat.contains(") Z ")))
    }

    /// Waits for `ready` to succeed. If the program ends first, the error shows its log.
    pub fn wait_until(&self, mut ready: impl FnMut() -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        poll(START_LIMIT, || {
            outcome = ready();
            (outcome.is_ok() || !self.is_running()).then_some(())
        });
        outcome.map_err(|error| {
            let log = fs::read_to_string(self.log()).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
            anyhow!("{} did not start: {error:#}\nIts log ends:\n{tail}", self.name)
        })
    }

    pub fn kill(&self) -> Result<()> {
        kill_recorded(&self.pid_file());
        self.wait_gone()
    }

    /// Waits until the program is reaped, and so holds no port or mount.
    pub fn wait_gone(&self) -> Result<()> {
        let Some(pid) = recorded(&self.pid_file()) else { return Ok(()) };
        let gone = poll(STOP_LIMIT, || (!Path::new(&format!("/proc/{pid}")).exists()).then_some(()));
        ensure!(gone.is_some(), "{} did not end within {STOP_LIMIT:?}", self.name);
        Ok(fs::remove_file(self.pid_file())?)
    }

    fn log(&self) -> PathBuf {
        self.plan.logs().join(format!("{}.log", self.name))
    }

    fn pid_file(&self) -> PathBuf {
        self.plan.layout.dir().join(format!("{}.pid", self.name))
    }
}

pub fn recorded(pid_file: &Path) -> Option<Pid> {
    Pid::from_raw(fs::read_to_string(pid_file).ok()?.parse().ok()?)
}

/// Kills the process whose id is in the file, and says whether there was one.
pub fn kill_recorded(pid_file: &Path) -> bool {
    recorded(pid_file).is_some_and(|pid| kill_process(pid, Signal::KILL).is_ok())
}

/// For the first process of new namespaces: records the id that it has outside them, which the
/// old `/proc` still shows.
pub fn record_outer_pid(pid_file: &Path) -> Result<()> {
    ensure!(std::process::id() == 1, "only the sandbox itself runs this command");
    Ok(fs::write(pid_file, fs::read_link("/proc/self")?.as_os_str().as_encoded_bytes())?)
}
