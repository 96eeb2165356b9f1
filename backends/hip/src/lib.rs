//! The HIP back end of omp-offload.
