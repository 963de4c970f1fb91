//! The layer under the binary: the C library, file system tools and root certificates.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::tarball::Tarball;
use crate::tools::{self, debian, debian::Debian};

const PROGRAMS: &str = "blkid dash dumpe2fs e2fsck mke2fs resize2fs tune2fs \
                        mkfs.xfs xfs_db xfs_growfs xfs_repair";
const SCRIPTS: &str = "fsck.xfs xfs_admin";
const LINKS: [(&str, &str); 6] = [
    ("bin", "usr/bin"),
    ("sbin", "usr/bin"),
    ("usr/sbin", "bin"),
    ("usr/bin/sh", "dash"),
    ("usr/bin/mkfs.ext4", "mke2fs"),
    ("usr/bin/fsck.ext4", "e2fsck"),
];
/// What Rust's standard library loads.
const RUST_LIBRARIES: [&str; 3] = ["libc.so.6", "libm.so.6", "libgcc_s.so.1"];
const TEXTS: [(&str, &str); 3] = [
    ("etc/passwd", "root:x:0:0::/:/bin/sh\nnonroot:x:65532:65532::/tmp:/bin/sh\n"),
    ("etc/group", "root:x:0:\nnonroot:x:65532:\n"),
    ("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"),
];

pub fn layer() -> Result<PathBuf> {
    let debian = Debian::get()?;
    let recipe = format!("{}{}", debian.dir().display(), include_str!("base.rs"));
    let folder = tools::cached(&tools::versioned("base-layer", &recipe), |folder| {
        let mut base = Base { debian: &debian, layer: Tarball::new(), sources: Vec::new() };
        base.add_programs()?;
        base.add_settings()?;
        base.add_credits()?;
        Ok(fs::write(folder.join("layer.tar"), base.layer.finish()?)?)
    })?;
    Ok(folder.join("layer.tar"))
}

struct Base<'a> {
    debian: &'a Debian,
    layer: Tarball,
    /// Every file taken from a package.
    sources: Vec<PathBuf>,
}

impl Base<'_> {
    fn take(&mut self, path: &str, mode: u32, from: &Path) -> Result<()> {
        self.sources.push(from.to_owned());
        self.layer.copy(path, mode, from)
    }

    fn add_programs(&mut self) -> Result<()> {
        let mut libraries = BTreeSet::from(RUST_LIBRARIES.map(String::from));
        for name in PROGRAMS.split_whitespace() {
            libraries.extend(self.debian.libraries_of(&self.debian.program(name)?)?);
        }
        for name in PROGRAMS.split_whitespace().chain(SCRIPTS.split_whitespace()) {
            self.take(&format!("usr/bin/{name}"), 0o755, &self.debian.program(name)?)?;
        }
        for name in libraries {
            self.take(&format!("usr/lib/{name}"), 0o755, &self.debian.library(&name)?)?;
        }
        self.take(debian::loader_path()?, 0o755, &self.debian.loader()?)?;
        LINKS.iter().try_for_each(|(path, target)| self.layer.link(path, target))
    }

    fn add_settings(&mut self) -> Result<()> {
        let root = self.debian.root();
        self.take("etc/mke2fs.conf", 0o644, &root.join("etc/mke2fs.conf"))?;
        for (path, text) in TEXTS {
            self.layer.file(path, 0o644, text.as_bytes())?;
        }
        self.layer.link("etc/mtab", "/proc/self/mounts")?;
        self.layer.copy("etc/os-release", 0o644, Path::new("/etc/os-release"))?;
        self.layer.folder("tmp", 0o1777)?;

        let mut bundle = Vec::new();
        let certificates = walkdir::WalkDir::new(root.join("usr/share/ca-certificates/mozilla"));
        for file in certificates.min_depth(1).sort_by_file_name() {
            let path = file?.into_path();
            bundle.extend(fs::read(&path)?);
            bundle.push(b'\n');
            self.sources.push(path);
        }
        self.layer.file("etc/ssl/certs/ca-certificates.crt", 0o644, &bundle)
    }

    /// Each package's licence, and its version where image scanners look for it.
    fn add_credits(&mut self) -> Result<()> {
        let owners = self.debian.owners()?;
        let packages: BTreeSet<_> = self.sources.iter().filter_map(|file| owners.get(file)).collect();
        for package in packages {
            let licence = format!("usr/share/doc/{package}/copyright");
            self.layer.copy(&licence, 0o644, &self.debian.root().join(&licence))?;
            let status = format!("var/lib/dpkg/status.d/{package}");
            self.layer.copy(status, 0o644, &self.debian.control(package))?;
        }
        Ok(())
    }
}
