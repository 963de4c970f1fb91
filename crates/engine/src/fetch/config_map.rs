//! Files in a ConfigMap.

use std::io;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Client};

use super::layer;
use super::tree::Tree;

const LIMIT: Duration = Duration::from_secs(60);

/// Where `configmap://NAME` is looked up. A Stack can reach no other namespace.
#[derive(Clone, Copy)]
pub struct ConfigMaps<'a> {
    pub client: &'a Client,
    pub namespace: &'a str,
}

impl ConfigMaps<'_> {
    /// Each key is a file. One that ends in `.tar`, `.tgz` or `.tar.gz` is unpacked, and so can hold folders.
    pub(super) async fn read(self, name: &str, tree: &mut Tree) -> io::Result<()> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '.');
        if !name.starts_with(|first: char| first.is_ascii_alphanumeric()) || !name.chars().all(is_plain) {
            return Err(io::Error::other("write only a name, of a ConfigMap in the stack's own namespace"));
        }
        let api = Api::<ConfigMap>::namespaced(self.client.clone(), self.namespace);
        let found = tokio::time::timeout(LIMIT, api.get_opt(name)).await?.map_err(io::Error::other)?;
        let config_map =
            found.ok_or_else(|| io::Error::other(format!("there is no such ConfigMap in {}", self.namespace)))?;
        let text = config_map.data.into_iter().flatten().map(|(key, text)| (key, text.into_bytes()));
        let binary = config_map.binary_data.into_iter().flatten().map(|(key, bytes)| (key, bytes.0));
        for (key, bytes) in text.chain(binary) {
            if [".tar", ".tgz", ".tar.gz"].iter().any(|ending| key.ends_with(ending)) {
                layer::read(bytes.as_slice(), tree)?;
            } else if tree.wants(&key) {
                tree.add(&key, bytes.as_slice())?;
            }
        }
        Ok(())
    }
}
