//! `busybox:1`, for test pods and as every pod's pause container.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::oci::Image;
use crate::process::Run;
use crate::tarball::Tarball;
use crate::tools::{self, debian::Debian};

/// What the kubelet makes of `busybox:1`.
pub const NAME: &str = "docker.io/library/busybox:1";

pub fn archive() -> Result<PathBuf> {
    let debian = Debian::get()?;
    let recipe = format!("{}{}", debian.dir().display(), include_str!("busybox.rs"));
    let folder = tools::cached(&tools::versioned("busybox", &recipe), |folder| {
        let busybox = debian.program("busybox")?;
        let mut layer = Tarball::new();
        layer.copy("bin/busybox", 0o755, &busybox)?;
        for applet in Command::new(&busybox).arg("--list").read()?.lines() {
            if applet != "busybox" {
                layer.link(format!("bin/{applet}"), "busybox")?;
            }
        }
        layer.folder("tmp", 0o1777)?;
        let settings = json!({
            "Env": ["PATH=/bin"],
            "Cmd": ["sh", "-c", "trap exit TERM; sleep 999999 & wait"],
        });
        let image = Image::new(settings, vec![layer.finish()?], false)?;
        Ok(std::fs::write(folder.join("image.tar"), image.archive(NAME)?)?)
    })?;
    Ok(folder.join("image.tar"))
}
