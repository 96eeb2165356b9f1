//! The host-thread back end of omp-offload.
