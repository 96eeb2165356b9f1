export void fir_filter(uniform int begin, uniform int end, uniform float out[],
                       const uniform float signal[], uniform int signal_len,
                       const uniform float taps[], uniform int taps_len) {
    foreach (i = begin ... end) {
        float sum = 0;
        for (uniform int k = 0; k < taps_len; k++) sum += signal[i + k] * taps[k];
        out[i] = sum;
    }
}
