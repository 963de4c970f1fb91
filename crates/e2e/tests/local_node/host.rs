//! A driver process with its own disk and kubelet folder.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use dunnage_e2e::wait_until;
use dunnage_local::csi::messages::{Empty, GetCapacityRequest, GetCapacityResponse};
use rustix::mount::{UnmountFlags, unmount};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use crate::csi::Csi;
use crate::disk::{Disk, Root};

pub struct Host {
    pub disk: Disk,
    pub csi: Csi,
    /// Under /run, since a socket's path must be short.
    kubelet: TempDir,
    reserve: String,
    driver: Option<Child>,
}

impl Host {
    pub fn new(filesystem: &str, mebibytes: u64) -> Self {
        Self::with_reserve(filesystem, mebibytes, "0")
    }

    pub fn with_reserve(filesystem: &str, mebibytes: u64, reserve: &str) -> Self {
        let kubelet = TempDir::new_in("/run").unwrap();
        let csi = Csi(dunnage_local::csi::socket(kubelet.path()));
        let mut host =
            Self { disk: Disk::new(filesystem, mebibytes), csi, kubelet, reserve: reserve.into(), driver: None };
        host.start();
        host
    }

    pub fn pool(&self, name: &str) -> PathBuf {
        self.disk.path().join(name)
    }

    pub fn kubelet(&self) -> &Path {
        self.kubelet.path()
    }

    pub fn start(&mut self) {
        let log = File::options().create(true).append(true).open(self.kubelet().join("log")).unwrap();
        let mut command = Command::new(dunnage_e2e::binary());
        command.args(["driver", "--standalone", "--node=node-a", "--reserve", &self.reserve]);
        command.args(["default", "second"].map(|name| format!("--pool={name}={}", self.pool(name).display())));
        command.arg("--kubelet-dir").arg(self.kubelet()).process_group(0).stderr(log);
        let driver = self.driver.insert(command.spawn().unwrap());
        wait_until("the driver to answer", || {
            assert_eq!(driver.try_wait().unwrap(), None, "the driver ended");
            self.csi.call::<Empty>("Identity/Probe", Empty {}).is_ok()
        });
    }

    /// Ends the driver and the tools that it runs, as the end of its container would.
    pub fn signal(&mut self, signal: Signal) {
        if let Some(mut driver) = self.driver.take() {
            let _ = kill_process_group(Pid::from_child(&driver), signal);
            wait_until("the driver to end", || driver.try_wait().unwrap().is_some());
        }
    }

    pub fn restart(&mut self) {
        self.signal(Signal::KILL);
        self.start();
    }

    /// Loses power, and with it every mount, loop device and unflushed write.
    pub fn reboot(&mut self) {
        // Opened first: a failed XFS cannot be opened, and one left frozen keeps its device for good.
        let volumes: Vec<_> = self.mounts().iter().filter_map(|point| Root::at(point)).collect();
        Root::at(&self.disk.path()).unwrap().cut_power();
        // A volume's XFS would otherwise retry its writes for ever, and hold the driver in the kernel.
        volumes.iter().for_each(Root::cut_power);
        self.signal(Signal::KILL);
        for volume in volumes {
            volume.thaw();
        }
        self.shut_down();
        self.disk.mount();
        self.start();
    }

    fn shut_down(&mut self) {
        self.signal(Signal::KILL);
        self.thaw();
        wait_until("the volumes to unmount", || {
            for point in self.mounts() {
                let _ = unmount(&point, UnmountFlags::empty());
            }
            self.mounts().is_empty()
        });
        self.disk.unmount();
    }

    /// Says whether any volume was frozen.
    pub fn thaw(&self) -> bool {
        self.mounts().iter().filter_map(|point| Root::at(point)).filter(Root::thaw).count() > 0
    }

    pub fn mounts(&self) -> Vec<PathBuf> {
        let table = fs::read_to_string("/proc/self/mounts").unwrap();
        let points = table.lines().filter_map(|line| line.split(' ').nth(1)).map(PathBuf::from);
        points.filter(|point| point.starts_with(self.kubelet())).collect()
    }

    pub fn capacity(&self) -> u64 {
        let answer: GetCapacityResponse =
            self.csi.call("Controller/GetCapacity", GetCapacityRequest::default()).unwrap();
        answer.available_capacity.cast_unsigned()
    }

    /// What lies in one of a pool's three folders.
    pub fn entries(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.pool("default").join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        let files = ["volumes", "snapshots", "unfinished"].map(|folder| self.entries(folder)).concat();
        assert_eq!([files, self.mounts(), self.disk.devices()].concat(), [] as [PathBuf; 0]);
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.kubelet().join("log")).unwrap_or_default();
            log.lines().skip(log.lines().count().saturating_sub(40)).for_each(|line| eprintln!("{line}"));
        }
        self.shut_down();
    }
}
