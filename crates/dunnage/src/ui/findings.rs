//! Findings, from `check`, `apply` and `doctor` alike, as text.
