//! Publishing an image to a registry.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};

use super::oci::Image;

const LIMIT: Duration = Duration::from_secs(30 * 60);

pub fn destination(text: &str) -> Result<Reference> {
    let reference: Reference = text.parse().with_context(|| format!("{text:?} names no image"))?;
    // A bare name would go to Docker Hub.
    let registry = format!("{}/", reference.registry());
    ensure!(text.starts_with(&registry), "{text} names no registry; write REGISTRY/NAME:TAG");
    ensure!(reference.digest().is_none(), "{text} has a digest; give a tag");
    Ok(reference)
}

/// Returns a reference to the image by its digest.
pub fn push(image: &Image, destination: &Reference) -> Result<String> {
    #[expect(deprecated, reason = "the successor, aws-lc, would be a second TLS library beside kube's")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let registry = destination.registry();
    let protocol = if is_loopback(registry) { ClientProtocol::Http } else { ClientProtocol::Https };
    let client = Client::try_from(ClientConfig { protocol, ..ClientConfig::default() })?;
    let credentials = credentials(destination.resolve_registry())?;
    let upload = async {
        client.auth(destination, &credentials, RegistryOperation::Push).await?;
        for blob in image.layers.iter().chain([&image.config]) {
            client.push_blob(destination, blob.content.clone(), &blob.digest).await?;
        }
        let manifest = &image.manifest;
        let kind = manifest.media_type.parse()?;
        client.push_manifest_raw(destination, manifest.content.clone(), kind).await?;
        anyhow::Ok(())
    };
    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(async { tokio::time::timeout(LIMIT, upload).await })??;
    Ok(format!("{registry}/{}@{}", destination.repository(), image.manifest.digest))
}

fn is_loopback(registry: &str) -> bool {
    matches!(registry.split(':').next(), Some("localhost" | "127.0.0.1"))
}

fn credentials(registry: &str) -> Result<RegistryAuth> {
    use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
    match docker_credential::get_credential(registry) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(RegistryAuth::Basic(user, password)),
        Ok(DockerCredential::IdentityToken(_)) => {
            bail!("log in to {registry} with a password or an access token")
        }
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured) => Ok(RegistryAuth::Anonymous),
        Err(error) => Err(error).context("cannot read Docker's credentials"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_names_its_registry_and_no_digest() {
        assert!(destination("registry.example.com/team/dunnage:1").is_ok());
        assert!(destination("team/dunnage:1").is_err());
        assert!(destination(&format!("example.com/dunnage@sha256:{}", "0".repeat(64))).is_err());
    }

    #[test]
    fn only_loopback_goes_without_tls() {
        assert!(is_loopback("localhost:5000") && is_loopback("127.0.0.1"));
        assert!(!is_loopback("localhost.example.com:5000"));
    }
}
