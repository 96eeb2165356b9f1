//! OpenMP-style offload for stable Rust.
