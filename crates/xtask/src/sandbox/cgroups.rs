//! A cgroup for each node, which the node sees as the root. Both versions are supported.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dunnage_e2e::{Layout, poll};
use rustix::mount::{MountFlags, mount};
use serde::{Deserialize, Serialize};

const MOUNT: &str = "/sys/fs/cgroup";
/// What a container runtime cannot do without under version 2.
const NEEDED: [&str; 3] = ["cpu", "memory", "pids"];

/// The sandbox's cgroup in one hierarchy.
#[derive(Deserialize, Serialize)]
pub struct Group {
    dir: PathBuf,
    /// As in `/proc/self/cgroup`: `cpu,cpuacct`, `name=systemd`, or nothing under version 2.
    controllers: String,
}

pub fn create(layout: &Layout) -> Result<()> {
    let id = layout.dir().file_name().unwrap_or_default().display();
    let membership = fs::read_to_string("/proc/self/cgroup")?;
    let groups = choose(Path::new(MOUNT), &membership, &format!("dunnage-sandbox-{id}"))?;
    // Recorded first, so that none can be left behind unrecorded.
    fs::write(record(layout), serde_json::to_vec(&groups)?)?;
    for group in groups {
        group.make(&group.dir)?;
        group.delegate(&group.dir)?;
    }
    Ok(())
}

/// Places the groups as close to the caller's own as the kernel allows, so that its limits hold.
fn choose(mount: &Path, membership: &str, name: &str) -> Result<Vec<Group>> {
    let mut lines = membership.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        Some((controllers, path.trim_start_matches('/')))
    });
    if !mount.join("cgroup.controllers").exists() {
        let groups = lines.filter(|line| !line.0.is_empty()).filter_map(|(controllers, path)| {
            let own = mount.join(controllers.trim_start_matches("name=")).join(path);
            own.exists().then(|| Group { dir: own.join(name), controllers: controllers.into() })
        });
        return Ok(groups.collect());
    }
    // Under version 2 a group that holds processes cannot hand controllers down.
    let own = mount.join(lines.find(|line| line.0.is_empty()).unwrap_or_default().1);
    let parent = own.ancestors().take_while(|dir| dir.starts_with(mount)).find(|dir| {
        let given = fs::read_to_string(dir.join("cgroup.subtree_control")).unwrap_or_default();
        NEEDED.iter().all(|needed| given.split_whitespace().any(|name| name == *needed))
    });
    let parent = parent.with_context(|| {
        format!(
            "no cgroup hands down the controllers that nodes need; run\n  \
             echo '+cpu +memory +pids' > {MOUNT}/cgroup.subtree_control"
        )
    })?;
    Ok(vec![Group { dir: parent.join(name), controllers: String::new() }])
}

/// Moves this process into a node's cgroups, and makes them the root of all that it sees.
pub fn enter(layout: &Layout, node: &str) -> Result<Vec<Group>> {
    let groups = recorded(layout)?;
    for group in &groups {
        let dir = group.dir.join(node);
        group.make(&dir)?;
        fs::write(dir.join("cgroup.procs"), "0")?;
    }
    #[expect(unsafe_code)]
    // SAFETY: only unsharing the table of file descriptors can break Rust's guarantees.
    unsafe {
        rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::NEWCGROUP)?;
    }
    Ok(groups)
}

/// Mounts the hierarchies again, so that they start at the node's cgroups.
pub fn mount_all(groups: &[Group]) -> Result<()> {
    let (root, flags) = (Path::new(MOUNT), MountFlags::empty());
    if let [unified] = groups
        && unified.is_unified()
    {
        mount("cgroup2", root, "cgroup2", flags, None)?;
        unified.make(&root.join("system"))?;
        fs::write(root.join("system/cgroup.procs"), "0")?;
        return unified.delegate(root);
    }
    mount("tmpfs", root, "tmpfs", flags, None)?;
    for Group { controllers, .. } in groups {
        let named = controllers.strip_prefix("name=");
        let dir = root.join(named.unwrap_or(controllers));
        let options = if named.is_some() { format!("none,{controllers}") } else { controllers.clone() };
        fs::create_dir(&dir)?;
        mount("cgroup", &dir, "cgroup", flags, &*std::ffi::CString::new(options)?)?;
        for alias in controllers.split(',').filter(|_| controllers.contains(',')) {
            std::os::unix::fs::symlink(&dir, root.join(alias))?;
        }
    }
    Ok(())
}

pub fn remove_all(layout: &Layout, limit: Duration) -> Result<()> {
    remove(layout, "", limit)
}

/// Removes a node's cgroups, waiting for their last processes to end.
pub fn remove(layout: &Layout, node: &str, limit: Duration) -> Result<()> {
    // Without a whole record, no group was made.
    for dir in recorded(layout).unwrap_or_default().iter().map(|group| group.dir.join(node)) {
        let gone = poll(limit, || {
            let entries = walkdir::WalkDir::new(&dir).contents_first(true).into_iter().flatten();
            for entry in entries.filter(|entry| entry.file_type().is_dir()) {
                let _ = fs::remove_dir(entry.path());
            }
            (!dir.exists()).then_some(())
        });
        ensure!(gone.is_some(), "processes remain in {}", dir.display());
    }
    Ok(())
}

fn record(layout: &Layout) -> PathBuf {
    layout.dir().join("cgroups.json")
}

fn recorded(layout: &Layout) -> Result<Vec<Group>> {
    Ok(serde_json::from_slice(&fs::read(record(layout))?)?)
}

impl Group {
    fn is_unified(&self) -> bool {
        self.controllers.is_empty()
    }

    fn make(&self, dir: &Path) -> Result<()> {
        fs::create_dir(dir).with_context(|| format!("cannot make the cgroup {}", dir.display()))?;
        if self.controllers.split(',').any(|controller| controller == "cpuset") {
            // A new cpuset is empty, and takes no process.
            for file in ["cpuset.cpus", "cpuset.mems"] {
                fs::write(dir.join(file), fs::read(dir.with_file_name(file))?)?;
            }
        }
        Ok(())
    }

    fn delegate(&self, dir: &Path) -> Result<()> {
        if self.is_unified() {
            for controller in fs::read_to_string(dir.join("cgroup.controllers"))?.split_whitespace() {
                fs::write(dir.join("cgroup.subtree_control"), format!("+{controller}"))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use dunnage_e2e::Folder;

    use super::*;

    fn chosen(mount: &Folder, membership: &str) -> Result<Vec<PathBuf>> {
        Ok(choose(mount.path(), membership, "ours")?.into_iter().map(|group| group.dir).collect())
    }

    #[test]
    fn version_1_nests_under_the_caller_in_each_mounted_hierarchy() {
        let mount = Folder::empty();
        mount.write("cpu,cpuacct/job/tasks", "");
        mount.write("systemd/tasks", "");
        let membership = "3:rdma:/\n2:cpu,cpuacct:/job\n1:name=systemd:/\n0::/\n";
        let expected = [mount.join("cpu,cpuacct/job/ours"), mount.join("systemd/ours")];
        assert_eq!(chosen(&mount, membership).unwrap(), expected);
    }

    #[test]
    fn version_2_nests_under_the_nearest_group_that_hands_down_controllers() {
        let mount = Folder::empty();
        let membership = "0::/user.slice/user-1.slice/session.scope\n";
        mount.write("cgroup.controllers", "cpuset cpu memory pids");
        mount.write("user.slice/user-1.slice/cgroup.subtree_control", "cpuset memory pids");
        assert!(chosen(&mount, membership).unwrap_err().to_string().contains("+cpu"));

        mount.write("user.slice/cgroup.subtree_control", "cpu memory pids");
        assert_eq!(chosen(&mount, membership).unwrap(), [mount.join("user.slice/ours")]);
    }
}
