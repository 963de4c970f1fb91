//! The Stack, and how its add-ons become objects.
