//! What holds for any input. The seed is fixed; PROPTEST_CASES makes a run longer.

use dunnage_manifest::variables::escape;
use dunnage_manifest::{Dialect, Variables, embedded_objects, to_yaml};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{load, load_with};

const PIECES: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "- ",
    ": ",
    ":",
    "? ",
    "#",
    " #",
    "---",
    "...",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">",
    "'",
    "\"",
    "\\",
    "&a ",
    "*a",
    "<<",
    "!!binary ",
    "!",
    "%",
    "$",
    "${",
    "${V",
    "${V}",
    ":=",
    "//",
    "/",
    "##",
    "^",
    "-1",
    "0",
    "1",
    "8",
    "0x",
    "0o",
    "_",
    ".",
    "e",
    "+",
    "y",
    "no",
    "~",
    "null",
    "=",
    "é",
    "📦",
    "\u{feff}",
    "\u{85}",
    "\u{2028}",
    "\u{1b}",
    "a",
    "items",
    "List",
    "data",
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
];

fn yaml_like(longest: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..longest).prop_map(|pieces| pieces.concat())
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        12 => yaml_like(5).prop_map(Value::from),
        2 => yaml_like(120).prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from);
        prop_oneof![list, prop::collection::vec((yaml_like(4), inner), 0..4).prop_map(Value::from_iter)]
    })
}

fn carrying(value: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Thing", "x": value})
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_panics_the_loader_or_the_substitution(text in yaml_like(40), value in yaml_like(6)) {
        let with = |dialect| Variables { dialect, ..Variables::new([("V".to_owned(), value.clone())]) };
        let block: String = text.lines().map(|line| format!("    {line}\n")).collect();
        let embedded = format!("{}data:\n  k: |\n{block}", crate::HEAD);
        for variables in [Variables::default(), with(None), with(Some(Dialect::Flux)), with(Some(Dialect::Clusterctl))] {
            for loaded in [load_with(&text, &variables), load_with(&embedded, &variables)] {
                let inner = loaded.objects.iter().map(embedded_objects).collect::<dunnage_manifest::Loaded>();
                let problems = loaded.problems.iter().chain(&inner.problems).map(|problem| &problem.location);
                for location in problems.chain(loaded.objects.iter().chain(&inner.objects).map(|object| &object.origin)) {
                    let location = location.as_ref().expect("all that is read has a place");
                    prop_assert!(location.position().line <= location.source.text().split('\n').count());
                }
            }
        }
    }

    #[test]
    fn written_yaml_reads_back_unchanged(value in any_json()) {
        let object = carrying(value);
        let yaml = to_yaml(&object).unwrap();
        let loaded = load(&yaml);
        prop_assert_eq!(loaded.objects.first().map(|read| read.to_json()), Some(object), "{:?}\n{}", loaded.problems, yaml);
    }

    #[test]
    fn json_reads_as_json(value in any_json()) {
        let object = carrying(value);
        let loaded = load(&serde_json::to_string_pretty(&object).unwrap());
        prop_assert_eq!(loaded.objects.first().map(|read| read.to_json()), Some(object), "{:?}", loaded.problems);
    }

    #[test]
    fn escaped_text_is_filled_in_as_itself(text in yaml_like(12)) {
        let variables = Variables::new([("V".to_owned(), "value".to_owned())]);
        let loaded = load_with(&carrying(escape(&text).into()).to_string(), &variables);
        prop_assert_eq!(loaded.objects[0]["x"].text(), text);
    }
}
