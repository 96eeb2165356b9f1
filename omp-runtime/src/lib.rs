//! Devices, data mapping and launches for omp-offload.
