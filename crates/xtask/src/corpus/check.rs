//! `check` against real manifests.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
