//! An image that was saved to a file or folder, or a plain archive of a payload.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use oci_client::manifest::OciManifest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tar::Archive;
use tempfile::NamedTempFile;

use super::tree::{Tree, inside};
use super::{layer, registry};

pub(super) const LAYOUT_MARK: &str = "oci-layout";
const INDEX: &str = "index.json";
const DOCKER_INDEX: &str = "manifest.json";
const INDEX_BYTES: u64 = 4 << 20;
/// An archive's index may name a list of platforms, which names the image.
const INDEX_DEPTH: usize = 4;

type Opened = io::Result<Box<dyn Read>>;

pub(super) fn read(path: &Path, tree: &mut Tree) -> io::Result<()> {
    if !path.extension().is_some_and(|extension| extension == "gz" || extension == "tgz") {
        return read_uncompressed(path, tree);
    }
    // An image's index may come after its layers, so the archive has to be one that can be sought in.
    let mut copy = NamedTempFile::new()?;
    layer::unpack(File::open(path)?, |unpacked| io::copy(unpacked, &mut copy).map(drop))?;
    read_uncompressed(copy.path(), tree)
}

fn read_uncompressed(path: &Path, tree: &mut Tree) -> io::Result<()> {
    let members = members(path);
    let open = |name: &str| -> Opened {
        let range = members.get(name).ok_or_else(|| io::Error::other(format!("the archive lacks {name}")))?;
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(range.start))?;
        Ok(Box::new(BufReader::new(file).take(range.end - range.start)))
    };
    if members.contains_key(LAYOUT_MARK) {
        read_image(tree, open)
    } else if members.contains_key(DOCKER_INDEX) {
        read_docker_image(tree, open)
    } else {
        layer::read(BufReader::new(File::open(path)?), tree).map_err(|error| {
            let reason = format!("{error}; a payload is a folder, an image archive or a tar file of the folder");
            io::Error::new(error.kind(), reason)
        })
    }
}

/// Where each file of an uncompressed archive lies. Reading any other file as a layer says what is wrong with it.
fn members(path: &Path) -> HashMap<String, Range<u64>> {
    let Ok(mut archive) = File::open(path).map(Archive::new) else { return HashMap::new() };
    let entries = archive.entries_with_seek().into_iter().flatten().map_while(Result::ok);
    let members = entries.filter_map(|entry| {
        let start = entry.raw_file_position();
        Some((inside(&String::from_utf8_lossy(&entry.path_bytes())).ok()?, start..start.saturating_add(entry.size())))
    });
    members.collect()
}

/// Reads an OCI image layout, whose files `open` gives.
pub(super) fn read_image(tree: &mut Tree, open: impl Fn(&str) -> Opened) -> io::Result<()> {
    let open_blob = |digest: &str| open(&inside(&format!("blobs/{}", digest.replace(':', "/")))?);
    let mut manifest = decode(open(INDEX)?)?;
    for _ in 0..INDEX_DEPTH {
        match manifest {
            OciManifest::ImageIndex(index) => {
                let digest = registry::choose(&index.manifests).ok_or_else(not_one_image)?;
                manifest = decode(open_blob(&digest)?)?;
            }
            OciManifest::Image(image) => {
                layer::check_count(image.layers.len())?;
                return image
                    .layers
                    .iter()
                    .try_for_each(|described| layer::read_described(described, open_blob(&described.digest)?, tree));
            }
        }
    }
    Err(not_one_image())
}

/// What `crane pull` and older versions of `docker save` write.
fn read_docker_image(tree: &mut Tree, open: impl Fn(&str) -> Opened) -> io::Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Image {
        layers: Vec<String>,
    }
    let images: Vec<Image> = decode(open(DOCKER_INDEX)?)?;
    let [image] = images.as_slice() else { return Err(not_one_image()) };
    layer::check_count(image.layers.len())?;
    image.layers.iter().try_for_each(|name| layer::read(open(&inside(name)?)?, tree))
}

fn decode<T: DeserializeOwned>(content: Box<dyn Read>) -> io::Result<T> {
    let decoded = serde_json::from_reader(BufReader::new(content.take(INDEX_BYTES)));
    decoded.map_err(|error| io::Error::other(format!("the image's index is malformed: {error}")))
}

fn not_one_image() -> io::Error {
    io::Error::other("the archive should hold exactly one image; save the release by itself")
}
