//! The sandbox's nodes, as machines.

use std::path::PathBuf;

use crate::{Cluster, Cmd};

#[derive(Clone)]
pub struct Node {
    pub(crate) cluster: Cluster,
    pub(crate) name: String,
}

impl Node {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Kills every process. The node loses its mounts and loop devices, and keeps its disk.
    #[track_caller]
    pub fn stop(&self) {
        self.control("stop-node").ok();
    }

    /// Returns once the new kubelet reports Ready. Pods come back later.
    #[track_caller]
    pub fn start(&self) {
        self.control("start-node").ok();
    }

    #[track_caller]
    pub fn restart(&self) {
        self.stop();
        self.start();
    }

    /// A program to run on the node, as root.
    pub fn exec(&self, words: &str) -> Cmd {
        self.control("exec").arg("--").words(words)
    }

    /// A shell script to run on the node, as root.
    pub fn sh(&self, script: &str) -> Cmd {
        self.exec("sh -ec").arg(script)
    }

    /// Where the test finds a file or socket of the node, until the node stops.
    #[track_caller]
    pub fn path(&self, on_node: &str) -> PathBuf {
        let file = self.cluster.layout.node_pid(self.cluster.name(), &self.name);
        let pid = std::fs::read_to_string(file).expect("the node is running");
        format!("/proc/{pid}/root/{}", on_node.trim_start_matches('/')).into()
    }

    /// The loop devices whose files are on this node's disk, as `/dev/loopN`. Devices are
    /// machine-wide, so `losetup` on a node also lists those of other nodes.
    #[track_caller]
    pub fn loop_devices(&self) -> Vec<String> {
        self.control("loop-devices").ok().stdout.lines().map(String::from).collect()
    }

    /// Gives a loaded image another name, given in full: `localhost/dunnage:next`.
    #[track_caller]
    pub fn tag_image(&self, image: &str, new_name: &str) {
        self.exec("ctr --namespace k8s.io images tag --force").args([image, new_name]).ok();
    }

    fn control(&self, action: &str) -> Cmd {
        self.cluster.control(action).arg(&self.name)
    }
}
