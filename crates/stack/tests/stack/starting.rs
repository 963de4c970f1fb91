//! The first Stack that `init` writes.

use dunnage_manifest::{ClusterFacts, KubernetesVersion, Object, Platform, Source, Variables, read};
use dunnage_stack::starter::{Starter, Survey};
use dunnage_stack::{Context, Inputs, Rendered, Stack};
use serde_json::json;

use crate::render;

fn offline(platform: Platform, image: Option<&str>) -> Survey {
    let facts = ClusterFacts { platform: Some(platform), ..ClusterFacts::default() };
    Survey { facts, image: image.map(str::to_owned), ..Survey::default() }
}

/// A cluster that holds just these objects.
fn holding(rendered: &Rendered) -> Survey {
    let of_kinds = |kinds: &[&str]| -> Vec<Object> {
        rendered.objects().filter(|object| kinds.contains(&object.kind())).cloned().collect()
    };
    let mut survey = offline(Platform::Plain, None);
    survey.facts.version = Some(KubernetesVersion::v1(34));
    survey.facts.objects = rendered.objects().map(|object| (object.id(), object.clone())).collect();
    Survey { workloads: of_kinds(&["Deployment", "DaemonSet"]), classes: of_kinds(&["StorageClass"]), ..survey }
}

fn render_file(starter: &Starter, survey: &Survey) -> Rendered {
    let none = Variables::default();
    let document = read(&Source::new("dunnage.yaml", starter.text.as_str()), &none).into_objects().unwrap().remove(0);
    let inputs = Inputs::default();
    let context = Context { image: survey.image.as_deref(), ..Context::new(&survey.facts, &inputs) };
    Stack::new(document).unwrap().resolve(&none).unwrap().render(context).unwrap()
}

#[test]
fn each_platform_gets_a_pinned_driver_that_renders() {
    let cases = [
        (Platform::Plain, Some("dunnage:1"), "local"),
        (Platform::Plain, None, "local-path"),
        (Platform::K3s, None, "local-path"),
        (Platform::K0s, Some("dunnage:1"), "local"),
        (Platform::Eks, Some("dunnage:1"), "aws-ebs"),
        (Platform::Aks, Some("dunnage:1"), "local"),
        (Platform::OpenShift, None, "local-path"),
    ];
    for (platform, image, driver) in cases {
        let survey = offline(platform, image);
        let starter = survey.starter("storage").unwrap();
        assert_eq!(starter.spec.addons.iter().map(|addon| addon.name()).collect::<Vec<_>>(), [driver], "{platform}");
        assert!(starter.spec.addons[0].version.is_some() && !starter.adopts);
        assert!(render_file(&starter, &survey).addons.iter().any(|addon| addon.name == driver));
    }
}

#[test]
fn a_running_driver_is_written_down_as_it_runs() {
    let addons = [
        "{driver: local-path, version: v0.0.36, namespace: disks, classes: [{name: keep, default: false, reclaimPolicy: Retain}], \
         settings: {path: /data, nodePaths: {n1: /fast}, provisioner: example.com/disks, controllerAccount: disks}}",
        "{driver: aws-ebs, version: v1.63.1, images: {csi-attacher: 'mirror.test/csi-attacher:v4.11.0'}, \
         settings: {roleArn: 'arn:aws:iam::111122223333:role/x', tags: {team: a}, arguments: {csi-attacher: [--timeout=1m]}}, \
         classes: [{name: old, default: false, parameters: {type: gp2, encrypted: null}, allowVolumeExpansion: false}]}",
        "{driver: nfs-server, settings: {node: n1, path: /srv/data}, classes: [{name: nfs, default: false}]}",
    ];
    for addon in addons {
        let running = render(&format!("addons: [{addon}]"));
        let survey = holding(&running);
        let starter = survey.starter("storage").unwrap();
        let adopted = render_file(&starter, &survey);
        assert!(starter.adopts, "{:?}", starter.notes);
        for object in running.objects() {
            let twin = adopted.objects().find(|twin| twin.id() == object.id());
            assert_eq!(twin.map(|twin| twin.to_json()), Some(object.to_json()), "{}", starter.text);
        }
    }
}

#[test]
fn a_driver_that_the_platform_manages_is_left_to_it() {
    let mut survey = holding(&render("addons: [{driver: aws-ebs}]"));
    survey.workloads.retain(|workload| workload.name().starts_with("ebs"));
    survey.workloads[0].set(&["metadata", "managedFields"], json!([{"manager": "eks"}]));
    survey.facts.platform = Some(Platform::Eks);
    let starter = survey.starter("storage").unwrap();
    assert_eq!(starter.spec.addons[0].name(), "local-path");
    assert_eq!(starter.notes[0], "aws-ebs already runs, and is left out: an EKS add-on manages it");
}

#[test]
fn missing_credentials_are_named() {
    let mut survey = offline(Platform::Eks, None);
    survey.facts.version = Some(KubernetesVersion::v1(34));
    assert!(survey.starter("storage").unwrap().notes[0].starts_with("aws-ebs has no credentials"));
}

#[test]
fn the_kubelets_folder_is_learnt_from_a_driver_that_works() {
    let mut survey = holding(&render("{kubeletDir: /data/kubelet, addons: [{driver: secrets-store}]}"));
    assert_eq!(survey.starter("storage").unwrap().spec.kubelet_dir, None);
    survey.workloads[0].set(&["status", "numberReady"], 1);
    assert_eq!(survey.starter("storage").unwrap().spec.kubelet_dir.as_deref(), Some("/data/kubelet"));
}

#[test]
fn a_password_in_a_class_stays_out_of_the_file() {
    let mut survey = holding(&render("addons: [{driver: nfs, settings: {server: nas}}]"));
    survey.classes[0].set(&["mountOptions"], json!(["password=hunter2"]));
    let starter = survey.starter("storage").unwrap();
    assert!(
        !starter.text.contains("hunter2") && starter.notes.iter().any(|note| note.ends_with("can prove them: nfs"))
    );
}

#[test]
fn a_flag_that_belongs_before_a_subcommand_is_not_moved_after_it() {
    let mut survey = holding(&render("addons: [{driver: local-path}]"));
    let container = survey.workloads[0].containers_mut().next().unwrap();
    container.set(&["args"], json!(["--debug", "start", "--worker-threads", "8"]));
    let starter = survey.starter("storage").unwrap();
    assert_eq!(starter.spec.addons[0].settings["arguments"], json!({"controller": ["--worker-threads=8"]}));
}
