//! The built-in CSI driver: volumes that are files on a node's disk, mounted through loop devices.
//!
//! One process on each node does the work of a driver and of all its sidecars.
//!
//! - `host` wraps the kernel and the file system tools.
//! - `store` keeps volumes and snapshots in pools. It knows nothing of Kubernetes, and every
//!   operation in it may be killed and repeated.
//! - `csi` serves the store to the kubelet.
//! - `cluster` serves it to claims, PersistentVolumes and snapshot contents.

mod error;
mod options;
pub mod quantity;

pub use error::{Error, Kind, Result};
pub use options::{Options, PodOptions, PoolOption, Reserve};

/// The name by which storage classes and volumes refer to the driver.
pub const NAME: &str = "local.dunnage.dev";

/// The topology key, and the label that sends an object to the node that serves it.
pub const NODE_LABEL: &str = "local.dunnage.dev/node";

cfg_select! {
    target_os = "linux" => {
        mod cluster;
        pub mod csi;
        mod driver;
        mod handle;
        mod host;
        mod http;
        mod metrics;
        mod store;

        pub use driver::run;
    }
    _ => {
        /// Refuses to run: loop devices exist only on Linux.
        pub fn run(_: Options) -> Result<()> {
            Err(Kind::Invalid.because("the driver runs only on Linux, in the pods that `dunnage apply` installs"))
        }
    }
}
