//! The speed of `check`.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
