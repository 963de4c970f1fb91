//! The pods that serve the kubelet, for the rules beside this file.

use dunnage_catalog::Role;

use crate::model::{Container, Mounted, Path, Set, Setting, Workload};

/// Each workload that registers a driver with the kubelet, with its registrar.
pub fn registrars<'s, 'a>(set: &'s Set<'a>) -> impl Iterator<Item = (&'s Workload<'a>, &'s Container<'a>)> {
    set.containers().filter(|(_, it)| it.role() == Some(Role::Registrar) && !it.is_wrapped)
}

/// Each Linux node plugin, with the kubelet's folder as it assumes it.
pub fn on_linux<'s, 'a>(set: &'s Set<'a>) -> impl Iterator<Item = (&'s Workload<'a>, Path)> {
    let workloads = set.workloads.iter().filter(|workload| !workload.is_windows());
    workloads.filter_map(|workload| Some((workload, workload.kubelet_dir()?)))
}

pub struct Socket<'s, 'a> {
    pub container: &'s Container<'a>,
    pub setting: Setting<'s>,
    pub mounted: Mounted<'a>,
}

impl<'s, 'a> Socket<'s, 'a> {
    /// Where a sidecar looks for the driver.
    pub fn of_sidecar(workload: &Workload<'a>, sidecar: &'s Container<'a>) -> Option<Self> {
        Self::at(workload, sidecar, sidecar.setting("csi-address")?)
    }

    /// Where a container says that it serves, by the flag or the variable that most drivers use.
    pub fn of_driver(workload: &Workload<'a>, driver: &'s Container<'a>) -> Option<Self> {
        let flag = ["endpoint", "csi-endpoint"].iter().find_map(|flag| driver.flag(flag));
        let setting = flag
            .or(driver.variable("CSI_ENDPOINT"))
            .filter(|it| it.value.starts_with(['u', '/']) && !driver.is_wrapped);
        Self::at(workload, driver, setting?)
    }

    fn at(workload: &Workload<'a>, container: &'s Container<'a>, setting: Setting<'s>) -> Option<Self> {
        let is_file =
            setting.value.starts_with("unix:") || setting.value.starts_with('/') || setting.value.contains('\\');
        let mounted = workload.follow(container, setting.value).filter(|_| is_file && !setting.value.contains('@'))?;
        Some(Self { container, setting, mounted })
    }
}

/// The container that is the driver: the one that the catalog knows, or that serves a socket.
pub fn driver_of<'s, 'a>(workload: &'s Workload<'a>) -> Option<&'s Container<'a>> {
    let serving = || workload.driver_candidates().find(|it| Socket::of_driver(workload, it).is_some());
    workload.with_role(Role::Driver).or_else(serving).or_else(|| workload.driver_candidates().next())
}
