use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use dunnage_manifest::{Object, Variables};
use dunnage_stack::Stack;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::EntryType;

use super::*;

type Blobs = Vec<(String, Vec<u8>)>;

/// Names are written as they are, which the library's own setters would refuse to do.
fn tar_of<'a>(entries: impl IntoIterator<Item = (&'a str, EntryType, &'a [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, kind, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        let body = if kind == EntryType::Regular { content } else { &[] };
        header.as_old_mut().linkname[..content.len() - body.len()].copy_from_slice(&content[body.len()..]);
        header.set_size(body.len() as u64);
        header.set_cksum();
        archive.append(&header, body).unwrap();
    }
    archive.into_inner().unwrap()
}

fn layer(files: &[(&str, &str)]) -> Vec<u8> {
    gzip(&tar_of(files.iter().map(|(name, text)| (*name, EntryType::Regular, text.as_bytes()))))
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn describe(media_type: &str, content: Vec<u8>, blobs: &mut Blobs) -> Value {
    let digest = format!("sha256:{}", hex::encode(Sha256::digest(&content)));
    let descriptor = json!({"mediaType": media_type, "digest": digest, "size": content.len()});
    blobs.push((digest, content));
    descriptor
}

/// The descriptor of a release whose second layer replaces, hides and adds files. Its manifest is the last blob.
fn release(blobs: &mut Blobs) -> Value {
    let base = [
        ("usr/share/x.yaml", "-"),
        ("manifests/a.yaml", "old"),
        ("manifests/b.yaml", "-"),
        ("release-manifests/c.yaml", "-"),
    ];
    let top = [
        ("./release-manifests/d.yaml", "d"),
        ("release-manifests/.wh..wh..opq", ""),
        ("manifests/.wh.b.yaml", ""),
        ("/manifests/a.yaml", "new"),
    ];
    let layers = [base, top].map(|files| describe("application/vnd.oci.image.layer.v1.tar+gzip", layer(&files), blobs));
    let config = describe("application/vnd.oci.image.config.v1+json", b"{}".to_vec(), blobs);
    let media_type = "application/vnd.oci.image.manifest.v1+json";
    let manifest = json!({"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": layers});
    describe(media_type, manifest.to_string().into(), blobs)
}

const RELEASE_FILES: &str = "manifests/a.yaml=new release-manifests/d.yaml=d";

/// A registry on loopback that has one image, under every name.
fn serve(blobs: Blobs) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let image = format!("{}/release:1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let (_, body) = blobs.iter().find(|(digest, _)| request.contains(digest)).or(blobs.last()).unwrap();
            let head = format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), body].concat()).ok();
        }
    });
    image
}

/// The fetched files as `path=text`, or the problem.
fn fetch(key: &str, reference: &str, folder: Option<&Path>) -> Result<String, String> {
    let document = Object::from_json(json!({
        "apiVersion": dunnage_stack::API_VERSION, "kind": "Stack", "metadata": {"name": "s"},
        "spec": {"addons": [{"name": "a", key: reference}]},
    }));
    let stack = Stack::new(document).unwrap().resolve(&Variables::default()).unwrap();
    let mut inputs = Inputs { folder: folder.map(Path::to_owned), ..Inputs::default() };
    blocking(&stack, &mut inputs).map_err(|problems| problems.to_string())?;
    let files = inputs.fetched.values().flatten();
    Ok(files.map(|(path, source)| format!("{path}={}", source.text())).collect::<Vec<_>>().join(" "))
}

fn fetch_archive(bytes: &[u8]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("release.tar"), bytes).unwrap();
    fetch("payload", "release.tar", Some(folder.path()))
}

#[test]
fn layers_of_an_archive_replace_and_hide_files() {
    let mut blobs = Blobs::new();
    let index = json!({"schemaVersion": 2, "manifests": [release(&mut blobs)]});
    let mut files: Blobs =
        blobs.into_iter().map(|(digest, blob)| (format!("blobs/{}", digest.replace(':', "/")), blob)).collect();
    let archive = |files: &Blobs| {
        tar_of(files.iter().map(|(name, content)| (name.as_str(), EntryType::Regular, content.as_slice())))
    };

    let mut docker = files.clone();
    docker.push(("manifest.json".into(), json!([{"Layers": [files[0].0, files[1].0]}]).to_string().into()));
    assert_eq!(fetch_archive(&archive(&docker)).unwrap(), RELEASE_FILES);

    files.extend([("oci-layout".into(), b"{}".to_vec()), ("index.json".into(), index.to_string().into())]);
    assert_eq!(fetch_archive(&archive(&files)).unwrap(), RELEASE_FILES);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("release.tgz"), gzip(&archive(&files))).unwrap();
    assert_eq!(fetch("payload", "release.tgz", Some(folder.path())).unwrap(), RELEASE_FILES);
}

#[test]
fn a_registry_serves_payloads_and_manifests() {
    let mut blobs = Blobs::new();
    release(&mut blobs);
    let image = serve(blobs);
    assert_eq!(fetch("payload", &image, None).unwrap(), RELEASE_FILES);
    let manifests = fetch("manifests", &format!("oci://{image}"), None).unwrap();
    assert_eq!(manifests, format!("{RELEASE_FILES} usr/share/x.yaml=-"));
}

#[test]
fn a_layer_that_is_not_what_its_digest_says_is_refused() {
    let mut blobs = Blobs::new();
    release(&mut blobs);
    blobs[1].1 = layer(&[("release-manifests/d.yaml", "other")]);
    let problem = fetch("payload", &serve(blobs), None).unwrap_err();
    assert!(problem.to_lowercase().contains("digest"), "{problem}");
}

#[test]
fn paths_and_links_cannot_leave_the_archive() {
    let problem = fetch_archive(&layer(&[("manifests/../../a.yaml", "")])).unwrap_err();
    assert!(problem.contains("leaves the archive's folder"), "{problem}");
    let problem = fetch_archive(&tar_of([("a.yaml", EntryType::Symlink, b"../b.yaml".as_slice())])).unwrap_err();
    assert!(problem.contains("a.yaml is a link"), "{problem}");
    let linked = tar_of([("a.yaml", EntryType::Regular, b"a".as_slice()), ("b.yaml", EntryType::Link, b"a.yaml")]);
    assert_eq!(fetch_archive(&linked).unwrap(), "a.yaml=a b.yaml=a");
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let endless = std::io::repeat(b' ');
    let error = Tree::new(Content::Payload).add("a.yaml", endless).unwrap_err();
    assert_eq!(explain("release", error).kind, ProblemKind::Limit);
}

#[test]
fn a_stack_in_a_cluster_reads_no_local_path() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.yaml"), "a").unwrap();
    let path = folder.path().to_str().unwrap();
    assert_eq!(fetch("payload", path, Some(Path::new(""))).unwrap(), "a.yaml=a");
    assert!(fetch("payload", path, None).unwrap_err().contains("cannot read the local path"));
}
