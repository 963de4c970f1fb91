//! Text to objects. The expected scalars and merges are what kubectl reads.

use dunnage_manifest::{ProblemKind, Source, embedded_objects};
use serde_json::json;

use crate::{HEAD, load, messages, value};

#[test]
fn scalars_read_as_in_kubectl() {
    let cases = [
        ("0640", json!(416)),
        ("0o640", json!(416)),
        ("0x1F", json!(31)),
        ("-0b11", json!(-3)),
        ("1_000", json!(1000)),
        ("08", json!(8)),
        ("1.0", json!(1)),
        ("1e3", json!(1000)),
        ("1.30", json!(1.3)),
        (".5", json!(0.5)),
        ("yes", json!(true)),
        ("N", json!(false)),
        ("oFF", json!("oFF")),
        ("~", json!(null)),
        ("2027-01-02", json!("2027-01-02")),
        ("12:30", json!("12:30")),
        ("1.2.3", json!("1.2.3")),
        ("+inf", json!("+inf")),
        ("0x", json!("0x")),
        ("'0640'", json!("0640")),
        ("!!str 1", json!("1")),
        ("!!int '1'", json!(1)),
        ("!!binary aGk=", json!("hi")),
        ("{on: 1, 010: 2}", json!({"true": 1, "8": 2})),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text).to_json(), expected, "{text}");
    }
}

#[test]
fn numbers_remember_how_they_were_written() {
    assert_eq!(value("[0640, 1.30, yes, 7, -1]").decode::<Vec<String>>().unwrap(), ["0640", "1.30", "yes", "7", "-1"]);
}

#[test]
fn merge_keys_apply_in_the_order_written() {
    let merged = value("[&a {k: 1, l: 1}, &b {k: 2, m: 2}, {<<: [*a, *b], l: 3}, {k: 4, <<: *a}]");
    assert_eq!(merged[2].to_json(), json!({"k": 1, "l": 3, "m": 2}));
    assert_eq!(merged[3].to_json(), json!({"k": 1, "l": 1}));
    assert!(load(&format!("{HEAD}a: &a {{k: 1}}\nb: {{<<: *a, k: 2}}")).objects[0].duplicate_keys.is_empty());
}

#[test]
fn a_repeated_key_keeps_its_last_value_and_both_places() {
    let filler: String = (0..40).map(|index| format!("k{index}: 0\n")).collect();
    for (between, second_line) in [("", 6), (filler.as_str(), 46)] {
        let object = &load(&format!("{HEAD}x: 1\n{between}x: 2\n")).objects[0];
        let duplicate = &object.duplicate_keys[0];
        assert_eq!(object["x"].as_i64(), Some(2));
        assert_eq!(object.locate(duplicate.first).unwrap().to_string(), "in.yaml:5:1");
        assert_eq!(object.locate(duplicate.second).unwrap().position().line, second_line);
    }
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let clean = format!("{HEAD}data:\n  script: |\n    one\n    two\n");
    let json = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"script":"one\ntwo\n"}}"#;
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let variants: [Vec<u8>; 10] = [
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf16(&clean.replace('\n', "\r\n")),
        format!("---\n# nothing\n---\n{clean}...\n---\n").into(),
        clean.trim_end().into(),
        json.into(),
        json.replace(',', ",\n\t").replace(":\"", ":\t\"").into(),
        format!("[{json}]").into(),
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{json}]}}"#).into(),
        format!(
            r#"{{"apiVersion":"v1","kind":"ConfigMapList","items":[{}]}}"#,
            json.replace(r#""apiVersion":"v1","kind":"ConfigMap","#, "")
        )
        .into(),
    ];
    for bytes in variants {
        let source = Source::from_reader("in.yaml", bytes.as_slice()).unwrap();
        assert_eq!(load(source.text()).into_objects().unwrap(), load(&clean).objects, "{:?}", source.text());
    }
    assert_eq!(load(&format!("{json}\n{json}")).into_objects().unwrap().len(), 2);
    assert_eq!(value(r#""\ud83d\udce6 \/""#).text(), "📦 /");
}

#[test]
fn text_in_another_encoding_is_refused_at_its_place() {
    let problem = Source::from_reader("in.yaml", b"a: b\nc: caf\xe9\n".as_slice()).unwrap_err();
    assert_eq!(problem.to_string(), "in.yaml:2:7: the text is not UTF-8; save the file as UTF-8");
}

#[test]
fn a_broken_document_hides_no_other() {
    let loaded = load(&format!("{HEAD}---\n{HEAD}data:\n\tk: v\n---\n{HEAD}"));
    assert_eq!(loaded.objects.len(), 2);
    let message = &messages(&loaded)[0];
    assert!(message.starts_with("in.yaml:11:") && message.contains("has a tab"), "{message}");
}

#[test]
fn other_programs_yaml_is_told_from_a_broken_object() {
    let kinds = |text| load(text).problems.iter().map(|problem| problem.kind).collect::<Vec<_>>();
    assert_eq!(kinds("on: push\njobs: {}"), [ProblemKind::Foreign]);
    assert_eq!(kinds("apiVersion: v2\nname: chart"), [ProblemKind::Foreign]);
    assert_eq!(
        messages(&load("apiversion: v1\nkind: Pod\nmetadata: {}")),
        ["in.yaml:1:1: this object has no `apiVersion`; write `apiVersion` for `apiversion`"]
    );
}

#[test]
fn columns_count_characters() {
    let object = &load(&format!("{HEAD}x: {{é: ü, k: v}}")).objects[0];
    assert_eq!(object.locate(object["x"]["k"].span).unwrap().to_string(), "in.yaml:5:14");
}

#[test]
fn embedded_manifests_point_into_their_carrier() {
    let inner = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: inner\n\nspec:\n  nodeName: n1\n";
    let block: String = inner.lines().map(|line| format!("    {line}\n")).collect();
    for (header, ending, line) in [("|", "\n", 13), ("|-", "\r\n", 13), ("| # why\n", "\n", 14)] {
        let text = format!("{HEAD}data:\n  pod.yaml: {header}\n{block}  other: text\n").replace('\n', ending);
        let pod = &embedded_objects(&load(&text).objects[0]).into_objects().unwrap()[0];
        assert_eq!(pod.locate(pod["spec"]["nodeName"].span).unwrap().to_string(), format!("in.yaml:{line}:17"));
    }
    let quoted = format!("{HEAD}data:\n  pod.yaml: {inner:?}\n");
    let pod = &embedded_objects(&load(&quoted).objects[0]).objects[0];
    assert_eq!(pod.locate(pod["spec"]["nodeName"].span).unwrap().to_string(), "in.yaml:6:13");
}
