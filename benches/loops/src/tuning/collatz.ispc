export void collatz(uniform int begin, uniform int end, uniform uint32 lengths[], uniform uint64 first) {
    foreach (i = begin ... end) {
        uint64 value = first + i;
        uint32 steps = 0;
        for (; value != 1; steps++) value = (value & 1) == 0 ? value >> 1 : 3 * value + 1;
        lengths[i] = steps;
    }
}
