//! The speed of `apply` and the commands around it.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
