//! Values too large for one object, kept in Secrets because manifests and variables may hold secrets.

use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use dunnage_cluster::{Cluster, Mode, Propagation, Resource, secret_value};
use dunnage_manifest::{Object, Problem, limits};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Error;
use crate::names::Owner;

/// The Secrets' type, which also carries the format's version.
pub const TYPE: &str = "dunnage.dev/archive.v1";

const PART_BYTES: usize = 768 << 10;
const LARGEST: usize = limits::FILE_BYTES;
const NAME_ANNOTATION: &str = "dunnage.dev/archive";
const PARTS_ANNOTATION: &str = "dunnage.dev/parts";

/// The archives of one Stack.
#[derive(Clone, Copy)]
pub struct Archives<'a> {
    pub cluster: &'a Cluster,
    pub owner: &'a Owner,
}

impl Archives<'_> {
    /// The first part is written last, so an archive that can be found is whole.
    pub async fn write(self, name: &str, value: &(impl Serialize + Sync)) -> Result<(), Error> {
        let packed = pack(value)?;
        let parts = packed.chunks(PART_BYTES);
        let count = parts.len().to_string();
        for (index, part) in parts.enumerate().rev() {
            let mut metadata = self.owner.child(&part_name(name, index));
            metadata["annotations"] = json!({ NAME_ANNOTATION: name, PARTS_ANNOTATION: count });
            let secret = Object::from_json(json!({
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": metadata,
                "type": TYPE,
                "data": { "part": BASE64_STANDARD.encode(part) },
            }));
            self.cluster.apply(Resource::SECRET, &secret, Mode::Write).await?;
        }
        Ok(())
    }

    pub async fn read<T: DeserializeOwned>(self, name: &str) -> Result<T, Error> {
        let unreadable = |state: &str| {
            Problem::invalid(format!("Secret {}/{name} is {state}", self.owner.namespace))
                .with_help("hand the Stack over again with `dunnage apply`")
        };
        let (mut packed, mut index, mut count) = (Vec::new(), 0, 1);
        while index < count && packed.len() <= LARGEST {
            let (namespace, name) = (Some(&*self.owner.namespace), part_name(name, index));
            let part = self.cluster.get(Resource::SECRET, namespace, &name).await?;
            let part = part.filter(|part| part["type"].text() == TYPE);
            let part = part.ok_or_else(|| unreadable("missing, or of another format"))?;
            packed.extend(secret_value(&part, "part").unwrap_or_default());
            count = part.annotation(PARTS_ANNOTATION).and_then(|it| it.parse().ok()).unwrap_or(0);
            index += 1;
        }
        let mut text = Vec::new();
        let unpacked = GzDecoder::new(&*packed).take(LARGEST as u64).read_to_end(&mut text);
        let value = unpacked.ok().and_then(|_| serde_json::from_slice(&text).ok());
        Ok(value.ok_or_else(|| unreadable("damaged"))?)
    }

    /// The metadata of every part whose archive's name starts with `prefix`, with the rest of that name.
    pub async fn parts(self, prefix: &str) -> Result<Vec<(String, Object)>, Error> {
        let query = self.owner.children().fields(format!("type={TYPE}")).metadata_only();
        let parts = self.cluster.list(Resource::SECRET, &query).await?.into_iter();
        let named =
            parts.filter_map(|part| Some((part.annotation(NAME_ANNOTATION)?.strip_prefix(prefix)?.to_owned(), part)));
        Ok(named.collect())
    }

    pub async fn delete(self, part: &Object) -> Result<(), Error> {
        Ok(self.cluster.delete(Resource::SECRET, part, Propagation::Background).await?)
    }
}

fn part_name(name: &str, index: usize) -> String {
    if index == 0 { name.to_owned() } else { format!("{name}.part-{index}") }
}

fn pack(value: &impl Serialize) -> Result<Vec<u8>, Problem> {
    let failure = |error: std::io::Error| Problem::invalid(format!("cannot pack files: {error}"));
    let text = serde_json::to_vec(value).map_err(|error| failure(error.into()))?;
    if text.len() > LARGEST {
        let message = format!("the Stack's files are over the limit of {} MiB", LARGEST >> 20);
        return Err(Problem::invalid(message).with_help("split it into several Stacks"));
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&text).and_then(|()| encoder.finish()).map_err(failure)
}
