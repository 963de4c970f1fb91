//! The built-in CSI driver.
