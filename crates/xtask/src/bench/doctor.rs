//! The speed of `doctor` and `verify`.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
