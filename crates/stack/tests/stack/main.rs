//! What a Stack does to any kind of add-on, shown on plain manifests.

mod choosing;
mod patching;
mod reading;
mod site;
mod starting;

use dunnage_manifest::{ClusterFacts, Object, Problems, Source, Variables, read};
use dunnage_stack::{Context, Files, Inputs, Rendered, Stack};

const WORKLOAD: &str = "
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node
  annotations:
    config.openshift.io/inject-proxy: driver
    config.openshift.io/inject-proxy-cabundle: driver
spec:
  template:
    spec:
      containers:
        - name: driver
          image: example.com/driver:v1
          args: [--root=/var/lib/kubelet/plugins, --other=/var/lib/kubelet-old]
          env: [{name: MODE, value: quiet}]
          volumeMounts: [{name: kubelet, mountPath: /var/lib/kubelet}]
        - name: helper
          image: busybox
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet/}}
        - {name: config, configMap: {name: config}}
";

const CONFIG: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {level: '${LEVEL:=1}'}}";

fn render_for(facts: &ClusterFacts, spec: &str) -> Result<Rendered, Problems> {
    let text = format!("apiVersion: dunnage.dev/v1alpha1\nkind: Stack\nmetadata: {{name: s}}\nspec:\n  {spec}");
    let document = read(&Source::new("dunnage.yaml", text), &Variables::default()).into_objects()?.remove(0);
    let file = |name: &str, text| (name.to_owned(), Source::new(format!("app/{name}"), text));
    let app = Files::from([file("config.yaml", CONFIG), file("node.yaml", WORKLOAD)]);
    let inputs = Inputs { fetched: [("app".to_owned(), app)].into(), ..Inputs::default() };
    Stack::new(document)?.resolve(&Variables::default())?.render(Context::new(facts, &inputs))
}

fn render(spec: &str) -> Rendered {
    render_for(&ClusterFacts::default(), spec).unwrap()
}

fn refusal(spec: &str) -> String {
    render_for(&ClusterFacts::default(), spec).unwrap_err().to_string()
}

/// A spec of one add-on, with more keys for the add-on and for the stack.
fn app(addon: &str, stack: &str) -> String {
    format!("{{addons: [{{name: app, manifests: app, {addon}}}], {stack}}}")
}

fn workload(rendered: &Rendered) -> &Object {
    rendered.objects().find(|object| object.kind() == "DaemonSet").unwrap()
}
