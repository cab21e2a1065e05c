//! octacull
