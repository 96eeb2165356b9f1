// Like the CUDA toolkit's stub, which answers each call with CUDA_ERROR_STUB_LIBRARY.

int cuDriverGetVersion(int *version) { return 34; }
int cuInit(unsigned flags) { return 34; }
