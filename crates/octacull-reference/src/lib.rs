//! octacull-reference
