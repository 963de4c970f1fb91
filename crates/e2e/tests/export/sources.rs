use std::path::Path;

use dunnage_e2e::{Cluster, Cmd, Folder, Scope};

#[test]
fn manifests_and_a_packed_payload_come_from_config_maps() {
    let namespace = Cluster::first().new_namespace("sources");
    let folder = Folder::with_stack(
        namespace.name(),
        r#"addons:
  - {name: plain, manifests: "configmap://plain"}
  - name: packed
    payload: configmap://packed
    profile: ibm-cloud-managed
    omit: [{files: ["*_deployment.yaml", "*-oauth.yaml"]}]"#,
    );
    let apply = || namespace.dunnage("apply --no-wait").dir(&folder);
    apply().exits(2).says("there is no such ConfigMap");

    let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/hosted-release/release");
    Cmd::new("tar").words("-czf release.tgz -C").arg(release).arg(".").dir(&folder).ok();
    folder.write("a.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: fetched}}");
    namespace.kubectl("create configmap packed --from-file release.tgz").dir(&folder).ok();
    namespace.kubectl("create configmap plain --from-file a.yaml").dir(&folder).ok();
    apply().ok();
    namespace.kubectl("get serviceaccount/fetched namespace/openshift-cluster-storage-operator").ok();
}
