use dunnage_e2e::{Cmd, Folder};
use serde_json::{Value, json};

use crate::dunnage;

const NODES_OWN: &str = r#"{"cloud": "AzurePublicCloud", "tenantId": "old", "aadClientID": "node",
    "aadClientSecret": "nodes-secret", "useManagedIdentityExtension": true, "cloudProviderBackoffRetries": 6}"#;

fn merge(folder: &Folder, secret: &[(&str, &str)]) -> Cmd {
    folder.write("cloud.conf", NODES_OWN);
    secret.iter().for_each(|(key, value)| _ = folder.write(&format!("secret/azure_{key}"), value));
    dunnage(folder, "agent azure-credentials --cloud-config cloud.conf --credentials secret --out merged")
}

fn merged(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("merged")).unwrap()
}

#[test]
fn a_service_principal_replaces_the_nodes_identity() {
    let folder = Folder::empty();
    merge(&folder, &[("client_id", "id\n"), ("client_secret", "a\"b\n"), ("tenant_id", "")]).ok();
    let expected = json!({"cloud": "AzurePublicCloud", "tenantId": "old", "aadClientId": "id", "aadClientSecret": "a\"b",
        "useManagedIdentityExtension": false, "cloudProviderBackoffRetries": 6});
    assert_eq!(merged(&folder), expected);
    let mode = std::os::unix::fs::MetadataExt::mode(&folder.join("merged").metadata().unwrap());
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn workload_identity_leaves_no_secret_behind() {
    let folder = Folder::empty();
    merge(&folder, &[("client_id", "id"), ("tenant_id", "new")]).words("--federated-token-file /token").ok();
    let expected = json!({"cloud": "AzurePublicCloud", "tenantId": "new", "aadClientId": "id", "aadFederatedTokenFile": "/token",
        "useFederatedWorkloadIdentityExtension": true, "useManagedIdentityExtension": false, "cloudProviderBackoffRetries": 6});
    assert_eq!(merged(&folder), expected);
}

#[test]
fn an_unclear_identity_is_refused_without_showing_it() {
    let (id, secret, token) = (("client_id", "id"), ("client_secret", "hunter2"), "--federated-token-file /token");
    for (keys, flag, fault) in [
        (&[secret][..], "", "no `azure_client_id`"),
        (&[id], "", "no `azure_client_secret`"),
        (&[id], token, "no `azure_tenant_id`"),
        (&[id, secret], token, "has an `azure_client_secret`"),
    ] {
        let folder = Folder::empty();
        merge(&folder, keys).words(flag).exits(2).says(fault).never_says("hunter2").never_says("nodes-secret");
        assert!(!folder.join("merged").exists());
    }
}
