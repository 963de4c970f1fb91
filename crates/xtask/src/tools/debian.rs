//! Debian packages, unpacked and never installed.
//!
//! They come from the machine's own release and package sources, because the image's C library
//! must be the one that `dunnage` was linked against.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::process::{Run, require};

const PACKAGES: &str = "busybox-static ca-certificates containerd containernetworking-plugins dash \
                        docker-registry e2fsprogs iproute2 libgcc-s1 runc time util-linux xfsprogs";

/// Programs that run as they are, since some start others.
const LINKED: &str = "busybox containerd containerd-shim-runc-v2 ctr docker-registry runc";

/// Programs that run with the unpacked libraries, which the machine may lack.
const WRAPPED: &str = "ip mkfs.ext4 e2fsck resize2fs mkfs.xfs xfs_growfs xfs_repair";

pub struct Debian(PathBuf);

impl Debian {
    /// What the sandbox and the image need.
    pub fn get() -> Result<Self> {
        let name = super::versioned("debian", &[PACKAGES, LINKED, WRAPPED].concat());
        let folder = super::cached(&name, |folder| {
            let debian = Self(folder.to_owned());
            debian.unpack(PACKAGES)?;
            debian.link_programs()
        })?;
        Ok(Self(folder))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    /// The folder to put on PATH.
    pub fn bin(&self) -> PathBuf {
        self.0.join("bin")
    }

    pub fn root(&self) -> PathBuf {
        self.0.join("root")
    }

    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let places = ["usr/bin", "usr/sbin", "bin", "sbin"].map(|dir| self.root().join(dir));
        let found = places.iter().map(|dir| dir.join(name)).find(|path| path.exists());
        found.with_context(|| format!("no Debian package holds {name}"))
    }

    pub fn library(&self, name: &str) -> Result<PathBuf> {
        let found = self.library_dirs().map(|dir| dir.join(name)).into_iter().find(|p| p.exists());
        found.with_context(|| format!("no Debian package holds {name}"))
    }

    /// The names of the libraries that a program loads, directly or not.
    pub fn libraries_of(&self, program: &Path) -> Result<Vec<String>> {
        let listing = Command::new(self.loader()?)
            .arg("--library-path")
            .arg(std::env::join_paths(self.library_dirs())?)
            .arg("--list")
            .arg(program)
            .read()?;
        let names = listing.lines().filter_map(|line| Some(line.split_once(" => ")?.0.trim()));
        Ok(names.filter(|name| !name.starts_with('/')).map(String::from).collect())
    }

    /// The unpacked dynamic loader.
    pub fn loader(&self) -> Result<PathBuf> {
        self.library(loader_path()?.rsplit('/').next().unwrap_or_default())
    }

    /// Which package holds each unpacked file.
    pub fn owners(&self) -> Result<BTreeMap<PathBuf, String>> {
        Ok(serde_json::from_slice(&fs::read(self.0.join("owners.json"))?)?)
    }

    /// A package's control file, which names its version.
    pub fn control(&self, package: &str) -> PathBuf {
        self.0.join("control").join(package)
    }

    fn library_dirs(&self) -> [PathBuf; 2] {
        ["usr/lib", "lib"].map(|dir| self.root().join(format!("{dir}/{ARCH}-linux-gnu")))
    }

    fn unpack(&self, packages: &str) -> Result<()> {
        let state = tempfile::tempdir_in(&self.0)?;
        fs::create_dir(self.0.join("control"))?;
        let mut owners = BTreeMap::new();
        for file in download(packages, state.path())? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let package = name.split('_').next().unwrap_or_default();
            let dpkg = |action| Command::new("dpkg-deb").arg(action).arg(&file).arg(self.root()).read();
            for path in dpkg("--vextract")?.lines().filter(|path| !path.ends_with('/')) {
                owners.insert(self.root().join(path.trim_start_matches("./")), package.to_owned());
            }
            let control = Command::new("dpkg-deb").arg("--field").arg(&file).read()?;
            fs::write(self.control(package), control)?;
        }
        Ok(fs::write(self.0.join("owners.json"), serde_json::to_vec(&owners)?)?)
    }

    fn link_programs(&self) -> Result<()> {
        fs::create_dir(self.bin())?;
        for name in LINKED.split_whitespace() {
            symlink(self.program(name)?, self.bin().join(name))?;
        }
        let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
        let loader = quoted(&self.loader()?);
        let libraries = quoted(std::env::join_paths(self.library_dirs())?.as_ref());
        for name in WRAPPED.split_whitespace() {
            let (program, script) = (quoted(&self.program(name)?), self.bin().join(name));
            let line = format!("exec {loader} --library-path {libraries} {program} \"$@\"");
            fs::write(&script, format!("#!/bin/sh\n{line}\n"))?;
            fs::set_permissions(script, fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }
}

/// Where programs expect the dynamic loader, without the leading slash.
pub fn loader_path() -> Result<&'static str> {
    match ARCH {
        "x86_64" => Ok("lib64/ld-linux-x86-64.so.2"),
        "aarch64" => Ok("lib/ld-linux-aarch64.so.1"),
        other => bail!("the image and the sandbox support x86_64 and aarch64, not {other}"),
    }
}

/// Downloads packages and all that they depend on. apt keeps its state in `state`, where nothing
/// counts as installed.
fn download(packages: &str, state: &Path) -> Result<Vec<PathBuf>> {
    require("apt-get", "the sandbox and the image are built on Debian or Ubuntu")?;
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::create_dir_all(state.join("archives/partial"))?;
    fs::write(state.join("status"), "")?;
    let apt = |words: &str| {
        let state = state.display();
        let mut apt = Command::new("apt-get");
        apt.arg(format!("-oDir::State={state}")).arg(format!("-oDir::Cache={state}"));
        apt.arg(format!("-oDir::State::status={state}/status"));
        apt.args(["-oDebug::NoLocking=1", "-oAcquire::Languages=none"]);
        apt.args(words.split_whitespace()).read()
    };
    // One broken source fails the update, and does no harm unless a package is missing for it.
    let update = apt("update");
    let install = apt(&format!("install --yes --download-only --no-install-recommends {packages}"));
    install.map_err(|error| match update {
        Ok(_) => error,
        Err(cause) => cause.context(error),
    })?;
    let files = fs::read_dir(state.join("archives"))?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "deb"));
    files.sort();
    Ok(files)
}
