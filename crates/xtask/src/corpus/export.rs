//! Exports against the tools and schemas that they are for.

use crate::job::Job;

pub const JOBS: &[Job] = &[];
