//! bsp-format
