//! The speed and memory of the operator.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
