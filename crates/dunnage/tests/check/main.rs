//! `dunnage check` as a gate in CI: what it reads, what it prints, and how it exits.

mod repository;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const GOOD: &str =
    "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: disk.example.com\n";
const TYPO: &str = "reclaimpolicy: Retain\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Standard output, and then standard error. Standard input is the file `stdin`, or empty.
    #[track_caller]
    fn check(&self, words: &str, code: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dunnage"));
        command.arg("check").args(words.split_whitespace()).current_dir(self.0.path()).env("NO_COLOR", "1");
        if let Ok(input) = fs::File::open(self.0.path().join("stdin")) {
            command.stdin(input);
        }
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        text
    }

    #[track_caller]
    fn json(&self, words: &str, code: i32) -> Value {
        serde_json::from_str(&self.check(&format!("{words} --format json"), code)).unwrap()
    }

    /// Each finding as `file:line rule`.
    #[track_caller]
    fn findings(&self, words: &str, code: i32) -> Vec<String> {
        let brief =
            |it: &Value| format!("{}:{} {}", it["file"].as_str().unwrap(), it["line"], it["rule"].as_str().unwrap());
        self.json(words, code)["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

fn with_typo(name: &str) -> Folder {
    Folder::with(&[(name, &format!("{GOOD}{TYPO}"))])
}

#[test]
fn a_finding_has_its_excerpt_and_its_fix() {
    insta::assert_snapshot!(with_typo("class.yaml").check("class.yaml", 1), @r"
    error[unknown-field]: `StorageClass` has no field `reclaimpolicy`
     --> class.yaml:5:1
      |
    5 | reclaimpolicy: Retain
      | ^^^^^^^^^^^^^
      |
      = in: StorageClass fast
      = help: did you mean `reclaimPolicy`?

    Checked 1 object: 1 error
    For more on a rule: dunnage check --explain unknown-field
    ");
}

#[test]
fn each_format_carries_the_place_and_the_help() {
    let folder = with_typo("a,b.yaml");
    let expected = json!([{
        "rule": "unknown-field", "severity": "error", "message": "`StorageClass` has no field `reclaimpolicy`",
        "help": "did you mean `reclaimPolicy`?", "file": "a,b.yaml", "line": 5, "column": 1, "object": "StorageClass fast",
    }]);
    assert_eq!(folder.json("a,b.yaml", 1)["findings"], expected);

    let sarif: Value = serde_json::from_str(&folder.check(". --format sarif", 1)).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("unknown-field"), &json!("error")));
    let place = json!({"artifactLocation": {"uri": "a%2Cb.yaml"}, "region": {"startLine": 5, "startColumn": 1}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);

    let github = folder.check(". --format github", 1);
    assert!(github.starts_with("::error file=a%2Cb.yaml,line=5,col=1,title=unknown-field::"), "{github}");
    assert!(github.lines().next().unwrap().ends_with("%0Ahelp: did you mean `reclaimPolicy`?"), "{github}");
}

#[test]
fn one_bad_file_hides_nothing_in_the_others() {
    let folder = with_typo("b.yaml");
    folder.write("a.yaml", "apiVersion: v1\nkind: [\n");
    assert_eq!(folder.findings(".", 1), ["./a.yaml:2 invalid-yaml", "./b.yaml:5 unknown-field"]);
    let text = folder.check("missing.yaml b.yaml", 2);
    assert!(text.contains("reclaimPolicy") && text.contains("missing.yaml does not exist"), "{text}");
}

#[test]
fn checking_nothing_is_a_failure() {
    let folder = Folder::with(&[("ci.yaml", "jobs: {}\n"), ("stdin", "# a chart that rendered nothing\n")]);
    for words in [".", "-", "ci.yaml"] {
        assert!(folder.check(words, 2).contains("no Kubernetes objects"));
    }
    assert!(folder.check("", 2).contains("no dunnage.yaml"));
}

#[test]
fn standard_input_is_read() {
    assert_eq!(with_typo("stdin").findings("-", 1), ["<stdin>:5 unknown-field"]);
}

#[test]
fn paths_are_one_cluster_unless_each_is_its_own() {
    let folder = Folder::with(&[("a.yaml", GOOD), ("b.yaml", &GOOD.replace("disk.", "files."))]);
    assert_eq!(folder.findings("a.yaml b.yaml", 1), ["b.yaml:3 duplicate-object"]);
    assert_eq!(folder.findings("--each a.yaml b.yaml", 0), [""; 0]);
}

#[test]
fn warnings_fail_only_a_strict_run() {
    let folder = Folder::with(&[("a.yaml", &GOOD.replace("disk.example.com", "rancher.io/local-path"))]);
    assert_eq!(folder.findings("a.yaml", 0), ["a.yaml:4 binding-mode"]);
    folder.check("a.yaml --strict", 1);
}

#[test]
fn a_rule_is_allowed_for_a_run_or_by_a_stack() {
    let folder = with_typo("class.yaml");
    assert_eq!(folder.json("class.yaml --allow unknown-field", 0)["allowed"], 1);
    assert!(folder.check("class.yaml --allow unknown-feild", 2).contains("did you mean `unknown-field`?"));
    for (name, code) in [("fast", 0), ("other", 1)] {
        let spec = format!(
            "{{addons: [{{name: a, manifests: class.yaml}}], allow: [{{rule: unknown-field, object: {{name: {name}}}}}]}}"
        );
        folder.write(
            "dunnage.yaml",
            &format!("{{apiVersion: dunnage.dev/v1alpha1, kind: Stack, metadata: {{name: s}}, spec: {spec}}}"),
        );
        folder.check("", code);
    }
}

#[test]
fn a_baseline_excuses_old_findings_wherever_they_move_and_no_new_one() {
    let folder = with_typo("class.yaml");
    folder.write("known.json", &folder.check("class.yaml --format json", 1));
    folder.write("class.yaml", &format!("# moved down\n{GOOD}{TYPO}"));
    assert_eq!(folder.json(". --baseline known.json", 0)["known"], 1);
    folder.write("class.yaml", &format!("{GOOD}{TYPO}mountoptions: []\n"));
    assert_eq!(folder.findings(". --baseline known.json", 1), ["./class.yaml:6 unknown-field"]);
    assert!(folder.check(". --baseline none.json", 2).contains("--format json > none.json"));
}

#[test]
fn custom_resources_are_unchecked_until_their_crds_are_given() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pools.example.com}, spec: {
        group: example.com, scope: Cluster, names: {kind: Pool, plural: pools}, versions: [{name: v1, served: true, storage: true,
        schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]}}";
    let folder = Folder::with(&[
        ("crd.yaml", crd),
        ("pool.yaml", "{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}, size: big}"),
    ]);
    assert_eq!(folder.json("pool.yaml", 0)["unchecked"], json!({"Pool (example.com/v1, no schema)": 1}));
    assert_eq!(folder.findings("pool.yaml --crds crd.yaml", 1), ["pool.yaml:1 invalid-value"]);
    assert_eq!(folder.findings("pool.yaml crd.yaml", 1), ["pool.yaml:1 invalid-value"]);
}

#[test]
fn every_driver_of_the_catalog_is_clean_beside_all_the_others() {
    let addons = dunnage_catalog::Driver::names().map(|name| json!({"driver": name})).collect::<Vec<_>>();
    let stack = json!({"apiVersion": "dunnage.dev/v1alpha1", "kind": "Stack", "metadata": {"name": "all"}, "spec": {"addons": addons}});
    Folder::with(&[("dunnage.yaml", &stack.to_string())]).check("--strict", 0);
}

#[test]
fn a_rule_explains_itself() {
    let folder = Folder::with(&[]);
    assert!(folder.check("--explain literal-quotes", 0).contains("\n+        - --cloud-config=\n"));
    assert!(folder.check("--explain literal-quote", 2).contains("did you mean `literal-quotes`?"));
}
