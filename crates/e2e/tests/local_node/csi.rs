//! A blocking CSI client.

use std::path::PathBuf;
use std::sync::LazyLock;

use dunnage_e2e::PATIENCE;
use prost::Message;
use tokio::runtime::{Builder, Runtime};
use tonic::transport::Endpoint;
use tonic::{Request, Status};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

pub type Answer<T> = Result<T, Status>;

/// Connects anew for each call, as the kubelet does.
#[derive(Clone)]
pub struct Csi(pub PathBuf);

impl Csi {
    /// `method` is such as `Node/NodeStageVolume`.
    pub fn call<T: Message + Default + 'static>(&self, method: &str, request: impl Message + 'static) -> Answer<T> {
        let unavailable = |error: tonic::transport::Error| Status::unavailable(error.to_string());
        RUNTIME.block_on(async {
            let endpoint = Endpoint::from_shared(format!("unix://{}", self.0.display())).unwrap();
            let mut client = tonic::client::Grpc::new(endpoint.timeout(PATIENCE).connect().await.map_err(unavailable)?);
            client.ready().await.map_err(unavailable)?;
            let path = format!("/csi.v1.{method}").parse().unwrap();
            Ok(client.unary(Request::new(request), path, tonic_prost::ProstCodec::default()).await?.into_inner())
        })
    }
}
