//! No template or value panics the substitution, in any dialect. The first line is the value.
#![no_main]

use dunnage_manifest::variables::read_values;
use dunnage_manifest::{Dialect, Source, Variables, read};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (value, template) = text.split_once('\n').unwrap_or(("", text));
    let source = Source::new("fuzz", template);
    drop(read_values(&source));
    for dialect in [None, Some(Dialect::Flux), Some(Dialect::Clusterctl)] {
        let variables = Variables { dialect, ..Variables::new([("V".to_owned(), value.to_owned())]) };
        read(&source, &variables).problems.iter().for_each(|problem| drop(problem.to_string()));
    }
});
