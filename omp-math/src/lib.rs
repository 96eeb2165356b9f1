//! The device math library of omp-offload.
