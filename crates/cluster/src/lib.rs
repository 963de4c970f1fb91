//! Reading, planning, applying and the install record.
