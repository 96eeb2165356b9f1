//! The CUDA back end of omp-offload.
