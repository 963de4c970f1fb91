//! Input at and past each stated limit.

use std::io::Read;

use dunnage_manifest::{ProblemKind, Source, Variables, limits};

use crate::{HEAD, load, load_with, messages};

fn nested(levels: usize, inside: &str) -> String {
    format!("{}{inside}{}", "[".repeat(levels), "]".repeat(levels))
}

#[test]
fn depth() {
    assert!(load(&format!("{HEAD}x: {}", nested(limits::DEPTH - 1, ""))).problems.is_empty());
    for text in [nested(limits::DEPTH, ""), nested(100_000, ""), format!("\n{}a", "- ".repeat(100_000))] {
        let loaded = load(&format!("{HEAD}x: {text}"));
        assert!(messages(&loaded)[0].contains("past the limit of 128 levels"), "{:?}", messages(&loaded));
    }
}

#[test]
fn depth_counts_what_aliases_bring() {
    let loaded = load(&format!("{HEAD}a: &a {}\nb: {}", nested(100, ""), nested(100, "*a")));
    assert_eq!(loaded.problems[0].kind, ProblemKind::Limit);
}

#[test]
fn alias_expansion() {
    let levels = (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let loaded = load(&format!("{HEAD}a0: &a0 x\n{}", levels.collect::<String>()));
    assert!(messages(&loaded)[0].contains("aliases expand past the limit of 32 MiB"));
    assert!(messages(&load(&format!("{HEAD}a: &a [*a]")))[0].contains("inside the value that it names"));
}

#[test]
fn size() {
    let endless = std::io::repeat(b'#').take(u64::MAX);
    assert_eq!(Source::from_reader("big", endless).unwrap_err().kind, ProblemKind::Limit);
}

#[test]
fn variable_expansion_and_depth() {
    let variables = Variables::new([("V".to_owned(), "v".repeat(1 << 20))]);
    for text in ["${V}".repeat(40), "${V//v/${V}}".to_owned()] {
        let loaded = load_with(&format!("{HEAD}x: {text}"), &variables);
        assert_eq!(messages(&loaded), ["in.yaml:5:4: variables expand past the limit of 32 MiB"]);
    }
    let deep = format!("{HEAD}x: {}{}", "${A:=".repeat(17), "}".repeat(17));
    assert!(messages(&load_with(&deep, &variables))[0].contains("past the limit of 16 levels"));
}
