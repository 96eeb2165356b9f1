//! The Vulkan back end of omp-offload.
