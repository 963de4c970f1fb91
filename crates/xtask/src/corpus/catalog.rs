//! The catalog against the sets that its drivers release.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
