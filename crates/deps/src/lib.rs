//! Has no code: see the package description.
