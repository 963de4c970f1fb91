//! What a pod reported.

use dunnage_doctor::record::Message;

/// Folders of the kubelet's own. A mount whose root is in one is the bare mount point.
const KUBELET_FOLDERS: [&str; 2] = ["/volumes/kubernetes.io~csi/", "/plugins/kubernetes.io/csi/"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    pub node: String,
    /// How many entries are not this run's. None if the pod could not list them.
    pub foreign: Option<u64>,
    pub digest: Option<String>,
    /// The group of the file that was written.
    pub group: Option<i64>,
    /// Why a write was refused.
    pub refused: Option<String>,
    pub files: u64,
    pub fs_type: String,
    /// The folder of its file system that is mounted.
    pub root: String,
    pub total_bytes: u64,
    pub free_bytes: u64,
    pub errors: String,
    device: String,
    node_device: String,
}

impl Reading {
    pub fn parse(report: &str, node: &str) -> Self {
        let mut reading = Self { node: node.to_owned(), ..Self::default() };
        let mut errors = Vec::new();
        for line in report.lines() {
            let (key, value) = line.split_once(' ').unwrap_or((line, ""));
            match key {
                "@foreign" => reading.foreign = value.parse().ok(),
                "@digest" => reading.digest = Some(value.to_owned()),
                "@group" => reading.group = value.parse().ok(),
                "@refused" => reading.refused = value.rsplit(": ").next().map(str::to_owned),
                "@files" => reading.files = value.parse().unwrap_or_default(),
                "@type" => value.clone_into(&mut reading.fs_type),
                "@root" => value.clone_into(&mut reading.root),
                "@device" => value.clone_into(&mut reading.device),
                "@node-device" => value.clone_into(&mut reading.node_device),
                "@blocks" => reading.read_blocks(value),
                _ => errors.push(line),
            }
        }
        reading.errors = Message::from(errors.join("; ")).to_string();
        reading
    }

    fn read_blocks(&mut self, text: &str) {
        let numbers: Vec<u64> = text.split(' ').filter_map(|word| word.parse().ok()).collect();
        if let [size, total, free] = numbers[..] {
            self.total_bytes = size.saturating_mul(total);
            self.free_bytes = size.saturating_mul(free);
        }
    }

    /// The driver's mount never reached the pod, which got the empty folder beneath it.
    pub fn is_bare_mount_point(&self) -> bool {
        KUBELET_FOLDERS.iter().any(|folder| self.root.contains(folder))
    }

    pub fn is_on_node_disk(&self) -> bool {
        self.device == self.node_device
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_cannot_be_listed_is_not_empty() {
        assert_eq!(Reading::parse("@foreign 0", "n").foreign, Some(0));
        assert_eq!(Reading::parse("@foreign unknown", "n").foreign, None);
        assert_eq!(Reading::parse("", "n").foreign, None);
    }

    #[test]
    fn other_lines_are_errors_without_their_passwords() {
        let reading = Reading::parse("@blocks 4096 10 2\nsh: no\nmount password=hunter2", "n");
        assert_eq!((reading.total_bytes, reading.free_bytes), (40960, 8192));
        assert_eq!(reading.errors, "sh: no; mount password=***");
    }
}
