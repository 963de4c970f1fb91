//! No archive, file name or manifest panics the reading of a payload.
#![no_main]

use std::io::Write;

use dunnage_manifest::{ClusterFacts, Source, Variables, read};
use dunnage_stack::{Context, Inputs, Stack};

const STACK: &str = "{apiVersion: dunnage.dev/v1alpha1, kind: Stack, metadata: {name: fuzz}, \
                     spec: {addons: [{name: release, payload: ./release.tar}]}}";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let none = Variables::default();
    let document = read(&Source::new("stack", STACK), &none).objects.remove(0);
    let stack = Stack::new(document).unwrap().resolve(&none).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for archive in [bytes.to_vec(), packed(bytes)] {
        std::fs::File::create(folder.path().join("release.tar")).unwrap().write_all(&archive).unwrap();
        let mut inputs = Inputs::in_folder(folder.path());
        if dunnage_engine::fetch::blocking(&stack, &mut inputs).is_ok() {
            assert!(inputs.fetched.values().flat_map(|files| files.keys()).all(|path| is_inside(path)));
            drop(stack.render(Context::new(&ClusterFacts::default(), &inputs)));
        }
    }
});

fn is_inside(path: &str) -> bool {
    !path.starts_with('/') && path.split('/').all(|part| part != "..")
}

/// Checksums keep random bytes out of an archive, so the bytes are also read as names and contents between zeros.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    let mut parts = bytes.split(|&byte| byte == 0);
    while let (Some(name), Some(content)) = (parts.next(), parts.next()) {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name.iter_mut().zip(name).for_each(|(slot, byte)| *slot = *byte);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content).unwrap();
    }
    archive.into_inner().unwrap()
}
