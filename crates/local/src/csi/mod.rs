//! The CSI services, and registration with the kubelet.

mod arguments;
mod controller;
mod grpc;
mod identity;
pub mod messages;
mod node;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use prost::Message;
use tokio::sync::watch;
use tonic::{Code, Status};

use self::messages::{Empty, Topology};
use crate::handle::{Handle, Id, NodeKey};
use crate::store::{Shelf, Store};
use crate::{Kind, NAME, NODE_LABEL, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Registration {
    Awaited,
    Accepted,
    Refused(String),
}

pub(crate) struct Plugin {
    node: String,
    key: NodeKey,
    kubelet_dir: PathBuf,
    store: Arc<Store>,
    registration: watch::Sender<Registration>,
}

/// Where the driver serves CSI.
pub fn socket(kubelet_dir: &Path) -> PathBuf {
    kubelet_dir.join("plugins").join(NAME).join("csi.sock")
}

/// The kubelet sends this path, percent-encoded, as the authority of its calls. HTTP libraries allow
/// such escapes only before an `@`, so the name has one after the last slash.
fn registration_socket(kubelet_dir: &Path) -> PathBuf {
    kubelet_dir.join("plugins_registry").join(format!("reg@{NAME}.sock"))
}

pub(crate) async fn serve(plugin: Arc<Plugin>) -> Result<()> {
    // In this order: the kubelet calls the first as soon as it sees the second.
    let csi = grpc::Socket::bind(socket(&plugin.kubelet_dir))?;
    let registry = grpc::Socket::bind(registration_socket(&plugin.kubelet_dir))?;
    tokio::try_join!(csi.serve(plugin.clone()), registry.serve(plugin)).map(drop)
}

impl Plugin {
    pub fn new(node: &str, kubelet_dir: &Path, store: Arc<Store>) -> Self {
        let registration = watch::Sender::new(Registration::Awaited);
        Self { node: node.into(), key: NodeKey::of(node), kubelet_dir: kubelet_dir.into(), store, registration }
    }

    pub fn registration(&self) -> watch::Receiver<Registration> {
        self.registration.subscribe()
    }

    /// Answers one call. It blocks.
    fn call(&self, method: &str, body: &[u8]) -> Result<Vec<u8>, Status> {
        match method {
            "/pluginregistration.Registration/GetInfo" => answer(body, |_: Empty| Ok(self.registration_info())),
            "/pluginregistration.Registration/NotifyRegistrationStatus" => answer(body, |r| Ok(self.registered(r))),
            "/csi.v1.Identity/GetPluginInfo" => answer(body, |_: Empty| Ok(identity::info())),
            "/csi.v1.Identity/GetPluginCapabilities" => answer(body, |_: Empty| Ok(identity::plugin_capabilities())),
            "/csi.v1.Identity/Probe" => answer(body, |_: Empty| Ok(Empty {})),
            "/csi.v1.Controller/ControllerGetCapabilities" => {
                answer(body, |_: Empty| Ok(identity::controller_capabilities()))
            }
            "/csi.v1.Controller/CreateVolume" => answer(body, |r| self.create_volume(r)),
            "/csi.v1.Controller/DeleteVolume" => answer(body, |r| self.delete(Shelf::Volumes, r)),
            "/csi.v1.Controller/ValidateVolumeCapabilities" => answer(body, |r| self.validate(r)),
            "/csi.v1.Controller/GetCapacity" => answer(body, |r| self.capacity(r)),
            "/csi.v1.Controller/CreateSnapshot" => answer(body, |r| self.create_snapshot(r)),
            "/csi.v1.Controller/DeleteSnapshot" => answer(body, |r| self.delete(Shelf::Snapshots, r)),
            "/csi.v1.Controller/ControllerExpandVolume" => answer(body, |r| self.expand(r)),
            "/csi.v1.Node/NodeGetCapabilities" => answer(body, |_: Empty| Ok(identity::node_capabilities())),
            "/csi.v1.Node/NodeGetInfo" => answer(body, |_: Empty| Ok(self.node_info())),
            "/csi.v1.Node/NodeStageVolume" => answer(body, |r| self.stage(r)),
            "/csi.v1.Node/NodeUnstageVolume" => answer(body, |r| self.unstage(r)),
            "/csi.v1.Node/NodePublishVolume" => answer(body, |r| self.publish(r)),
            "/csi.v1.Node/NodeUnpublishVolume" => answer(body, |r| self.unpublish(r)),
            "/csi.v1.Node/NodeGetVolumeStats" => answer(body, |r| self.statistics(r)),
            "/csi.v1.Node/NodeExpandVolume" => answer(body, |r| self.expand_on_node(r)),
            _ => Err(Status::unimplemented(method)),
        }
    }

    fn handle(&self, id: &Id) -> String {
        Handle::new(id, &self.key).to_string()
    }

    fn topology(&self) -> Topology {
        Topology { segments: [(NODE_LABEL.into(), self.key.as_str().into())].into() }
    }
}

fn answer<Request: Message + Default, Response: Message>(
    body: &[u8],
    handler: impl FnOnce(Request) -> Result<Response>,
) -> Result<Vec<u8>, Status> {
    let request = Request::decode(body).map_err(|error| Status::invalid_argument(error.to_string()))?;
    handler(request)
        .map(|response| response.encode_to_vec())
        .map_err(|error| Status::new(code(error.kind), error.to_string()))
}

fn code(kind: Kind) -> Code {
    match kind {
        Kind::Invalid => Code::InvalidArgument,
        Kind::NotFound => Code::NotFound,
        Kind::Exists => Code::AlreadyExists,
        Kind::OutOfRange => Code::OutOfRange,
        Kind::NoRoom => Code::ResourceExhausted,
        Kind::NotYet => Code::FailedPrecondition,
        Kind::Busy => Code::Aborted,
        Kind::Internal => Code::Internal,
    }
}
