//! The speed of the built-in driver.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
