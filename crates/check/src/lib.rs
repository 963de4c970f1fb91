//! Rules that find storage faults in objects.
