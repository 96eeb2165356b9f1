typedef struct { float input, forget, candidate, output; } Gates;

HELPER float sigmoid(float x) { return 1 / (1 + expf(-x)); }
HELPER float squashed(float x) { return 2 * sigmoid(2 * x) - 1; }

KERNEL recurrent_cell(int n, float *restrict hidden, const Gates *gates, int gates_len,
                      const float *memory, int memory_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float kept = sigmoid(gates[i].forget) * memory[i];
        float cell = kept + sigmoid(gates[i].input) * squashed(gates[i].candidate);
        hidden[i] = sigmoid(gates[i].output) * squashed(cell);
    }
}
