//! One layer of an image, laid over those before it.

use std::collections::HashSet;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use oci_client::annotations::ORG_OPENCONTAINERS_IMAGE_TITLE;
use oci_client::manifest::OciDescriptor;
use tar::{Archive, EntryType};

use super::tree::{Tree, inside, too_large};

/// Unpacked. A release image's largest layer is its operating system, of some 300 MiB.
const LAYER_BYTES: u64 = 4 << 30;
const LAYERS: usize = 128;
const GZIP: [u8; 2] = [0x1f, 0x8b];
const ZSTD: [u8; 2] = [0x28, 0xb5];
const WHITEOUT: &str = ".wh.";
/// Follows [`WHITEOUT`] in the name that empties a folder.
const OPAQUE: &str = ".wh..opq";

pub(super) fn check_count(layers: usize) -> io::Result<()> {
    if layers > LAYERS { Err(too_large(format!("the image is past the limit of {LAYERS} layers"))) } else { Ok(()) }
}

/// A layer is a tar archive, or in an artifact a single file with a title.
pub(super) fn read_described(descriptor: &OciDescriptor, content: impl Read, tree: &mut Tree) -> io::Result<()> {
    let title = descriptor.annotations.as_ref().and_then(|annotations| annotations.get(ORG_OPENCONTAINERS_IMAGE_TITLE));
    match title.map(|title| inside(title)).transpose()? {
        Some(path) if tree.wants(&path) => tree.add(&path, content),
        Some(_) if !descriptor.media_type.ends_with("gzip") => Ok(()),
        _ => read(content, tree),
    }
}

pub(super) fn read(content: impl Read, tree: &mut Tree) -> io::Result<()> {
    unpack(content, |unpacked| read_files(unpacked, tree))
}

/// Hands `consume` the content without its compression, up to the limit.
pub(super) fn unpack(content: impl Read, consume: impl FnOnce(&mut dyn Read) -> io::Result<()>) -> io::Result<()> {
    let mut unpacked = decompress(content)?.take(LAYER_BYTES);
    // Checksums are compared at the end of the stream, which lies past the last file.
    let result = consume(&mut unpacked).and_then(|()| io::copy(&mut unpacked, &mut io::sink()));
    if unpacked.limit() == 0 {
        return Err(too_large(format!("a layer unpacks past the limit of {} GiB", LAYER_BYTES >> 30)));
    }
    result.map(drop)
}

fn decompress<'a>(mut content: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = [0; 2];
    content.read_exact(&mut magic)?;
    let whole = io::Cursor::new(magic).chain(content);
    match magic {
        GZIP => Ok(Box::new(MultiGzDecoder::new(whole))),
        ZSTD => Err(io::Error::other("zstd layers cannot be read; copy the image with gzip compression")),
        _ => Ok(Box::new(whole)),
    }
}

fn read_files(unpacked: &mut dyn Read, tree: &mut Tree) -> io::Result<()> {
    // A whiteout hides only what earlier layers hold.
    let mut own = HashSet::new();
    for entry in Archive::new(unpacked).entries()? {
        let entry = entry?;
        let path = inside(&String::from_utf8_lossy(&entry.path_bytes()))?;
        if let Some(hidden) = hidden_by(&path) {
            tree.remove(&hidden, |file| own.contains(file));
        } else if tree.wants(&path) {
            add_entry(&path, entry, tree)?;
            own.insert(path);
        }
    }
    Ok(())
}

fn hidden_by(path: &str) -> Option<String> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    match name.strip_prefix(WHITEOUT)? {
        OPAQUE => Some(folder.to_owned()),
        name => Some(format!("{folder}/{name}").trim_start_matches('/').to_owned()),
    }
}

fn add_entry(path: &str, entry: tar::Entry<'_, impl Read>, tree: &mut Tree) -> io::Result<()> {
    let refusal = || io::Error::other(format!("{path} is a link or a device; put the file itself there"));
    match entry.header().entry_type() {
        EntryType::Directory => Ok(()),
        EntryType::Regular => tree.add(path, entry),
        // Some builders store files of equal content once.
        EntryType::Link => {
            let target = inside(&String::from_utf8_lossy(&entry.link_name_bytes().ok_or_else(refusal)?))?;
            let content = tree.get(&target).ok_or_else(refusal)?.to_vec();
            tree.add(path, content.as_slice())
        }
        _ => Err(refusal()),
    }
}
