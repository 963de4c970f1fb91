use dunnage_catalog::program::{FlagKind, Invocation, ProblemKind, Weight};
use dunnage_catalog::{Capability, Program, Role, Version, identify};

fn run<'a>(image: &str, arguments: &'a str) -> Invocation<'a> {
    identify(image).unwrap().release().unwrap().invoke(arguments.split_whitespace())
}

fn problems(image: &str, arguments: &str) -> Vec<ProblemKind> {
    run(image, arguments).problems().iter().map(|problem| problem.kind).collect()
}

/// Whether `verb` on `resource` is needed for certain, perhaps, or not at all.
fn needs(invocation: &Invocation, has: Option<bool>, verb: &str, resource: &str) -> Option<bool> {
    let needs = invocation.permissions(|_| has).into_iter();
    needs
        .filter(|need| need.permission.resource.to_string() == resource)
        .filter(|need| need.permission.verbs.iter().any(|known| known.as_str() == verb))
        .map(|need| need.certain)
        .max()
}

#[test]
fn every_table_loads_and_accepts_its_own_defaults() {
    for program in Program::all() {
        let release = program.newest();
        for name in release.flag_names() {
            let default = release.flag(name).unwrap().default_at(release.version);
            let word = format!("--{name}={default}");
            let problems = release.invoke([word.as_str()]).problems();
            let refused = problems.iter().any(|p| p.index.is_some() && p.kind.is_fatal());
            assert!(default.is_empty() || !refused, "{} {word}: {problems:?}", program.name);
        }
    }
}

#[test]
fn images_are_recognised_through_mirrors_and_vendor_builds() {
    for (image, version) in [
        ("registry.k8s.io/sig-storage/csi-provisioner:v6.3.0", Some("v6.3.0")),
        ("public.ecr.aws/eks-distro/kubernetes-csi/external-provisioner:v2.1.1-eks-1-18-13", Some("v2.1.1")),
        ("mirror.example:5000/csi-provisioner:5.1.0@sha256:abc", Some("v5.1.0")),
        ("rancher/mirrored-sig-storage-csi-provisioner:v4.0.1", Some("v4.0.1")),
        ("mirror.example:5000/csi-provisioner", None),
        ("quay.io/openshift/origin-csi-external-provisioner:4.14", None),
    ] {
        let found = identify(image).unwrap();
        assert_eq!(found.program.role, Role::Provisioner, "{image}");
        assert_eq!(found.version.map(|version| version.to_string()).as_deref(), version, "{image}");
    }
    assert!(identify("registry.k8s.io/sig-storage/nfs-subdir-external-provisioner:v4.0.2").is_none());
    assert!(identify("example.com/driver:v1.6.0").is_none());
}

#[test]
fn versions_beyond_the_table_are_unknown() {
    let is_known = |image| identify(image).unwrap().release().is_some();
    assert!(is_known("csi-provisioner:v6.3.9"));
    assert!(!is_known("csi-provisioner:v6.4.0"));
    assert!(!is_known("csi-provisioner:v0.4.1"));
    assert!(!is_known("local-path-provisioner:v0.0.38"));
}

#[test]
fn flags_come_and_go_by_minor_version() {
    assert_eq!(problems("livenessprobe:v2.11.0", "--logtostderr"), []);
    let since = Version::new(2, 12, 0);
    assert_eq!(problems("livenessprobe:v2.12.0", "--logtostderr"), [ProblemKind::FlagRemoved { since, instead: None }]);
    let since = Version::new(4, 10, 0);
    assert_eq!(problems("csi-attacher:v4.9.0", "--feature-gates=A=true"), [ProblemKind::FlagNotYetAdded { since }]);
    let since = Version::new(6, 2, 0);
    assert_eq!(
        problems("csi-provisioner:v6.2.0", "--feature-gates=HonorPVReclaimPolicy=true"),
        [ProblemKind::GateRemoved { since }]
    );
}

#[test]
fn command_lines_are_read_as_each_flag_library_reads_them() {
    assert_eq!(problems("csi-attacher:v4.12.0", "-timeout 1m30s -v=2 -leader-election"), []);
    assert_eq!(problems("csi-provisioner:v6.3.0", "-v5 -v=2 -timeout=1m"), [ProblemKind::NeedsTwoDashes]);
    assert_eq!(
        problems("csi-attacher:v4.12.0", "--timeout=60"),
        [ProblemKind::InvalidValue { expected: FlagKind::Duration }]
    );
    let stray = run("csi-attacher:v4.12.0", "--leader-election false --csi-address=/csi/csi.sock");
    assert_eq!(stray.problems()[0].kind, ProblemKind::StrayWord { ignored_flags: 1 });
    assert_eq!(stray.enabled("leader-election"), Some(true));
    assert_eq!(stray.value("csi-address"), Some("/run/csi/socket"));
    assert_eq!(problems("csi-node-driver-registrar:v2.17.0", ""), [ProblemKind::MissingFlag]);
    assert_eq!(problems("csi-node-driver-registrar:v2.17.0", "$(FLAGS)"), []);
}

#[test]
fn permissions_follow_version_flags_gates_and_capabilities() {
    let patch = |image, arguments| needs(&run(image, arguments), None, "patch", "persistentvolumes");
    assert_eq!(patch("csi-provisioner:v4.0.0", ""), None);
    assert_eq!(patch("csi-provisioner:v5.0.0", ""), Some(true));
    assert_eq!(patch("csi-provisioner:v5.0.0", "--feature-gates=HonorPVReclaimPolicy=false"), None);
    assert_eq!(patch("csi-provisioner:v6.3.0", ""), Some(true));

    let pods = |arguments| needs(&run("csi-resizer:v2.2.0", arguments), None, "watch", "pods");
    assert_eq!(pods(""), Some(true));
    assert_eq!(pods("-handle-volume-inuse-error=false"), None);
    assert_eq!(pods("-handle-volume-inuse-error=${HANDLE}"), Some(false));

    let provisioner = run("csi-provisioner:v6.3.0", "");
    let nodes = |has| needs(&provisioner, has, "list", "nodes");
    assert_eq!([nodes(Some(true)), nodes(None), nodes(Some(false))], [Some(true), Some(false), None]);
    assert!(Program::named("aws-ebs-csi-driver").unwrap().capabilities.contains(&Capability::Topology));
}

#[test]
fn listeners_include_defaults_until_another_flag_replaces_them() {
    let ports = |arguments| -> Vec<_> {
        run("livenessprobe:v2.19.0", arguments).listeners().iter().map(|at| (at.host, at.port)).collect()
    };
    assert_eq!(ports(""), [("", 9808)]);
    assert_eq!(ports("--http-endpoint=localhost:29652"), [("localhost", 29652)]);
}

#[test]
fn forcing_volume_attributes_classes_on_raises_the_minimum_kubernetes() {
    let minimum = |arguments| run("csi-resizer:v2.2.0", arguments).minimum_kubernetes().unwrap().short();
    assert_eq!(minimum(""), "1.16");
    assert_eq!(minimum("--feature-gates=VolumeAttributesClass=true"), "1.34");
}

#[test]
fn old_drivers_say_what_they_began_to_need() {
    let keys = |image| -> Vec<_> {
        let config = run(image, "start --config /etc/config/config.json").config_map().unwrap();
        config.keys.iter().map(|key| key.name.as_str()).collect()
    };
    assert!(keys("rancher/local-path-provisioner:v0.0.14").is_empty());
    assert_eq!(keys("rancher/local-path-provisioner:v0.0.15"), ["setup", "teardown"]);
    assert_eq!(run("deislabs/secrets-store-csi:v0.0.11", "").crds().len(), 1);
    assert_eq!(run("deislabs/secrets-store-csi:v0.0.12", "").crds().len(), 2);
}

#[test]
fn a_verb_that_upstream_grants_but_never_calls_is_not_required() {
    let patches_status = |image| {
        let needs = run(image, "").permissions(|_| None).into_iter().map(|need| need.permission);
        needs
            .filter(|permission| permission.weight == Weight::Required && permission.resource.name.ends_with("/status"))
            .any(|permission| permission.verbs.iter().any(|verb| verb.as_str() == "patch"))
    };
    assert!(!patches_status("snapshot-controller:v8.6.0") && !patches_status("csi-snapshotter:v7.0.0"));
    assert!(patches_status("csi-snapshotter:v8.0.0"));
}
