//! What the driver refuses, to keep data safe.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use dunnage_e2e::wait_until;
use tonic::Code;

use crate::host::Host;
use crate::volume::{KINDS, Volume};

#[test]
fn a_volume_in_use_is_not_deleted() {
    let host = Host::new("ext4", 512);
    for (kind, size) in KINDS {
        let volume = Volume::new(&host, kind, kind, size).ready();
        volume.write(0).unwrap();
        let refusal = volume.delete().unwrap_err();
        assert!(refusal.code() == Code::FailedPrecondition && refusal.message().contains("/dev/loop"), "{refusal}");
        assert!(volume.holds(0));
    }
}

#[test]
fn a_busy_device_is_not_called_detached_and_can_be_used_again() {
    let host = Host::new("ext4", 128);
    let volume = Volume::new(&host, "held", "block", 16).ready();
    assert_eq!(volume.unstage().unwrap_err().code(), Code::FailedPrecondition, "it is still published");
    let holder = File::open(&host.disk.devices()[0]).unwrap();
    volume.unpublish().unwrap();
    assert_eq!(volume.unstage().unwrap_err().code(), Code::FailedPrecondition);
    assert!(volume.delete().is_err());

    volume.mount();
    drop(holder);
    volume.write(0).unwrap();
    volume.unmount();
    wait_until("the volume to go", || volume.delete().is_ok());
    host.assert_clean();
}

#[test]
fn a_damaged_or_mistyped_volume_is_never_formatted() {
    let host = Host::new("ext4", 128);
    let volume = Volume::new(&host, "precious", "ext4", 16).ready();
    volume.write(0).unwrap();
    volume.unmount();
    File::options().write(true).open(volume.image()).unwrap().write_all_at(&[0; 4096], 0).unwrap();
    let before = fs::read(volume.image()).unwrap();

    volume.create().unwrap();
    assert!(volume.stage().unwrap_err().message().contains("e2fsck"));
    for kind in ["xfs", "block"] {
        let mistyped = Volume::new(&host, "precious", kind, 16);
        assert_eq!(mistyped.create().unwrap_err().code(), Code::AlreadyExists);
        assert_eq!(mistyped.stage().unwrap_err().code(), Code::FailedPrecondition);
    }
    assert!(fs::read(volume.image()).unwrap() == before && host.disk.devices().is_empty());
}

#[test]
fn a_newer_format_is_neither_mounted_nor_deleted() {
    let mut host = Host::new("ext4", 128);
    let volume = Volume::new(&host, "future", "ext4", 16);
    volume.create().unwrap();
    fs::write(volume.folder.join("meta.json"), r#"{"version": 2}"#).unwrap();
    host.restart();
    for refused in [volume.create(), volume.stage(), volume.delete()] {
        assert!(refused.unwrap_err().message().contains("format version 2"));
    }
    assert!(volume.image().exists());
}

#[test]
fn a_pod_never_gets_the_bare_staging_folder() {
    let mut host = Host::new("ext4", 128);
    let volume = Volume::new(&host, "lost", "ext4", 16).ready();
    host.reboot();
    assert_eq!(volume.publish(false).unwrap_err().code(), Code::FailedPrecondition);
    assert!(volume.statistics().volume_condition.unwrap().abnormal);
    volume.unmount();
}

#[test]
fn a_new_volume_shows_nothing_of_an_old_one() {
    let host = Host::new("ext4", 64);
    let old = Volume::new(&host, "reused", "block", 40).ready();
    (0..160).try_for_each(|index| old.write(index)).unwrap();
    old.unmount();
    old.delete().unwrap();
    // The disk has room for one, so the second takes the first's blocks.
    assert!(fs::read(old.ready().data()).unwrap() == vec![0; 40 << 20]);
}

#[test]
fn names_and_parameters_stay_inside_the_pool() {
    let host = Host::new("ext4", 128);
    let outside = host.disk.path().join("outside");
    Volume::new(&host, "bait", "block", 1).create().unwrap();
    fs::rename(host.pool("default").join("volumes/bait"), &outside).unwrap();

    let escape = Volume::new(&host, "../../outside", "block", 1);
    assert_eq!(escape.stage().unwrap_err().code(), Code::NotFound);
    escape.delete().and_then(|()| escape.create()).unwrap();
    assert!(escape.with("pool", "../outside").create().is_err());
    assert_eq!((fs::read_dir(&outside).unwrap().count(), host.entries("volumes").len()), (2, 1));
}
