struct Gates { float input, forget, candidate, output; };

static inline float sigmoid(float x) { return 1 / (1 + exp(-x)); }
static inline float squashed(float x) { return 2 * sigmoid(2 * x) - 1; }

export void recurrent_cell(uniform int begin, uniform int end, uniform float hidden[],
                           const uniform Gates gates[], uniform int gates_len,
                           const uniform float memory[], uniform int memory_len) {
    foreach (i = begin ... end) {
        Gates gate = gates[i];
        float cell = sigmoid(gate.forget) * memory[i] + sigmoid(gate.input) * squashed(gate.candidate);
        hidden[i] = sigmoid(gate.output) * squashed(cell);
    }
}
