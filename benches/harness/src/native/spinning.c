// LLVM's workers would spin for 200 ms, through the next contender's turn.

#include <omp.h>

__attribute__((constructor)) static void limit_spinning(void) { kmp_set_blocktime(5); }
