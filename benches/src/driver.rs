//! Runs the real engines.
