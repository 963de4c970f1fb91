//! A stack with a namespace of its own.

use dunnage_e2e::{Cluster, Cmd, Folder, Namespace, Output, Scope};
use serde_json::Value;

use crate::manifests::{CLAIM, join};

const VOLUME: &str = "
apiVersion: v1
kind: PersistentVolume
metadata: {name: NAME, annotations: {pv.kubernetes.io/provisioned-by: NAME.example.com}}
spec:
  storageClassName: NAME
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: NAME, name: data}
  hostPath: {path: /srv/one/data}
";

const POD: &str = "
apiVersion: v1
kind: Pod
metadata: {name: user}
spec:
  containers: [{name: user, image: 'busybox:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
";

pub struct Stack {
    pub namespace: Namespace,
    pub folder: Folder,
}

impl Stack {
    pub fn new(prefix: &str) -> Self {
        Self { namespace: Cluster::first().new_namespace(prefix), folder: Folder::empty() }
    }

    pub fn name(&self) -> &str {
        self.namespace.name()
    }

    pub fn named(&self, text: &str) -> String {
        text.replace("NAME", self.name())
    }

    /// `dunnage WORDS`, in the stack's folder and namespace.
    pub fn run(&self, words: &str) -> Cmd {
        self.namespace.dunnage(&self.named(words)).dir(&self.folder)
    }

    /// `dunnage WORDS`, on these manifests.
    pub fn with(&self, words: &str, yaml: &str) -> Cmd {
        self.run(&format!("{words} - --name NAME")).stdin(self.named(yaml))
    }

    pub fn apply(&self, yaml: &str) -> Cmd {
        self.with("apply --no-verify", yaml)
    }

    pub fn write(&self, file: &str, text: &str) {
        self.folder.write(file, self.named(text));
    }

    pub fn write_spec(&self, spec: &str) {
        self.folder.write_stack(self.name(), &self.named(spec));
    }

    #[track_caller]
    pub fn kubectl(&self, words: &str) -> Output {
        self.namespace.kubectl(&self.named(words)).ok()
    }

    /// Makes objects with kubectl.
    #[track_caller]
    pub fn given(&self, yaml: &str) {
        self.namespace.apply(&self.named(yaml));
    }

    /// A volume of the stack's driver, its claim, and a pod that uses it.
    pub fn given_a_volume(&self) {
        self.given(&join(&[VOLUME, CLAIM, POD]));
    }

    /// An object such as `configmap/config`, or null.
    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        let named = self.named(object);
        let (kind, name) = named.split_once('/').expect("it is KIND/NAME");
        let here = format!("namespaces/{}", self.name());
        let collection = match kind {
            "daemonset" | "deployment" => format!("apis/apps/v1/{here}/{kind}s"),
            "class" => "apis/storage.k8s.io/v1/storageclasses".to_owned(),
            "csidriver" => "apis/storage.k8s.io/v1/csidrivers".to_owned(),
            "crd" => "apis/apiextensions.k8s.io/v1/customresourcedefinitions".to_owned(),
            "clusterrole" | "clusterrolebinding" => {
                format!("apis/rbac.authorization.k8s.io/v1/{kind}s")
            }
            "namespace" | "persistentvolume" => format!("api/v1/{kind}s"),
            "record" => "api/v1/namespaces/kube-system/configmaps".to_owned(),
            _ => format!("api/v1/{here}/{kind}s"),
        };
        let found = self.namespace.cluster().api().json(&format!("/{collection}/{name}"));
        found.unwrap().unwrap_or_default()
    }

    /// Whether the object exists, and is not being deleted.
    #[track_caller]
    pub fn has(&self, object: &str) -> bool {
        let object = self.get(object);
        !object.is_null() && object["metadata"]["deletionTimestamp"].is_null()
    }
}
