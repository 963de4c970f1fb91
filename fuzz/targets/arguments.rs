//! No image or command line panics the catalog. The first line is the image, and each other one a word.
#![no_main]

use dunnage_catalog::{Program, identify};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let image = lines.next().unwrap_or_default();
    let any = &Program::all()[image.len() % Program::all().len()];
    let release = identify(image).and_then(|found| found.release()).unwrap_or(any.newest());
    let invocation = release.invoke(lines);
    drop((invocation.problems(), invocation.permissions(|_| None), invocation.listeners(), invocation.crds()));
});
