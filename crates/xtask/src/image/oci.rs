//! Images in the OCI format, and archives of them that containerd, Podman and Docker all load.

use anyhow::Result;
use oci_client::manifest::{
    IMAGE_CONFIG_MEDIA_TYPE, IMAGE_LAYER_GZIP_MEDIA_TYPE, IMAGE_LAYER_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::tarball::{Tarball, gzip};

pub struct Blob {
    pub media_type: &'static str,
    pub digest: String,
    pub content: Vec<u8>,
}

impl Blob {
    fn new(media_type: &'static str, content: Vec<u8>) -> Self {
        let digest = format!("sha256:{}", hex::encode(Sha256::digest(&content)));
        Self { media_type, digest, content }
    }

    fn gzipped(&self) -> Result<Self> {
        Ok(Self::new(IMAGE_LAYER_GZIP_MEDIA_TYPE, gzip(&self.content)?))
    }

    fn descriptor(&self) -> Value {
        json!({"mediaType": self.media_type, "digest": self.digest, "size": self.content.len()})
    }

    fn path(&self) -> String {
        format!("blobs/{}", self.digest.replace(':', "/"))
    }
}

pub struct Image {
    pub manifest: Blob,
    pub config: Blob,
    pub layers: Vec<Blob>,
}

impl Image {
    /// `settings` is the `config` object of the image's configuration.
    pub fn new(settings: Value, tars: Vec<Vec<u8>>, compress: bool) -> Result<Self> {
        let mut layers: Vec<_> = tars.into_iter().map(|tar| Blob::new(IMAGE_LAYER_MEDIA_TYPE, tar)).collect();
        let contents: Vec<_> = layers.iter().map(|layer| &layer.digest).collect();
        let config = json!({
            "architecture": if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" },
            "os": "linux",
            "config": settings,
            "rootfs": {"type": "layers", "diff_ids": contents},
        });
        let config = Blob::new(IMAGE_CONFIG_MEDIA_TYPE, config.to_string().into());
        if compress {
            layers = layers.iter().map(Blob::gzipped).collect::<Result<_>>()?;
        }
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": OCI_IMAGE_MEDIA_TYPE,
            "config": config.descriptor(),
            "layers": layers.iter().map(Blob::descriptor).collect::<Vec<_>>(),
        });
        let manifest = Blob::new(OCI_IMAGE_MEDIA_TYPE, manifest.to_string().into());
        Ok(Self { manifest, config, layers })
    }

    /// An archive that loads under `name`, which includes a registry and a tag.
    pub fn archive(&self, name: &str) -> Result<Vec<u8>> {
        let mut entry = self.manifest.descriptor();
        entry["annotations"] = json!({"io.containerd.image.name": name, "org.opencontainers.image.ref.name": name});
        let index = json!({"schemaVersion": 2, "mediaType": OCI_IMAGE_INDEX_MEDIA_TYPE, "manifests": [entry]});
        let layers: Vec<_> = self.layers.iter().map(Blob::path).collect();
        let for_docker = json!([{"Config": self.config.path(), "RepoTags": [name], "Layers": layers}]);

        let mut archive = Tarball::new();
        archive.file("oci-layout", 0o644, br#"{"imageLayoutVersion":"1.0.0"}"#)?;
        archive.file("index.json", 0o644, index.to_string().as_bytes())?;
        archive.file("manifest.json", 0o644, for_docker.to_string().as_bytes())?;
        for blob in [&self.manifest, &self.config].into_iter().chain(&self.layers) {
            archive.file(blob.path(), 0o644, &blob.content)?;
        }
        archive.finish()
    }
}
