//! A record as a file.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use dunnage_doctor::Record;

/// Several times the record of a cluster with 100,000 claims and pods.
const LARGEST: u64 = 1 << 30;

pub fn write(path: &Path, record: &Record) -> anyhow::Result<()> {
    let write = || {
        let mut file = BufWriter::new(File::create(path)?);
        serde_json::to_writer(&mut file, record)?;
        file.write_all(b"\n")?;
        file.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Not through the manifest loader, whose tree of a large cluster's record would take gigabytes.
pub fn read(path: &Path) -> anyhow::Result<Record> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let size = File::open(path).and_then(|file| file.take(LARGEST).read_to_end(&mut bytes));
    ensure!((size.with_context(|| format!("cannot read {name}"))? as u64) < LARGEST, "{name} is over 1 GiB");
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    // The parser's own message can quote the file, which may be one full of secrets, given by mistake.
    serde_json::from_slice(text).map_err(|error| {
        anyhow::anyhow!(
            "{name}:{}:{}: this is not a dunnage.dev/v1alpha1 DoctorRecord; `dunnage doctor --save` writes one",
            error.line(),
            error.column()
        )
    })
}
