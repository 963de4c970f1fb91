//! No bytes panic the loader, and whatever it reads can be written and read back unchanged.
#![no_main]

use dunnage_manifest::{Source, Variables, embedded_objects, parse, read, to_yaml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::from_reader("fuzz", bytes) else { return };
    let loaded = read(&source, &Variables::default());
    for loaded in loaded.objects.iter().map(embedded_objects).chain([loaded.clone()]) {
        loaded.problems.iter().for_each(|problem| drop(problem.to_string()));
    }
    for document in parse(&source).0.iter().filter(|document| document.root.is_map()) {
        let written = to_yaml(&document.root).expect("a tree can be written");
        let (again, problems) = parse(&Source::new("written", written.as_str()));
        assert!(again.first().is_some_and(|again| again.root == document.root), "{problems:?}\n{written}");
    }
});
