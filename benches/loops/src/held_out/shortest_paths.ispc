export void shortest_paths(uniform int begin, uniform int end, uniform float shortest[],
                           const uniform float direct[], uniform int direct_len, uniform int towns) {
    for (uniform int y = begin; y < end; y++)
        foreach (x = 0 ... towns) {
            float best = floatbits(0x7f800000);
            for (uniform int k = 0; k < towns; k++)
                best = min(direct[y * towns + k] + direct[k * towns + x], best);
            shortest[y * towns + x] = best;
        }
}
