//! Filters and shadow casters.
