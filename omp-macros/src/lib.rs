//! The attributes and derives of omp-offload. Programs use them through the `omp` crate.
