// A lane takes a row. Lanes along the row would be faster, but would reorder its sum.
export void dense_layer(uniform int begin, uniform int end, uniform float out[],
                        const uniform float weights[], uniform int weights_len,
                        const uniform float bias[], uniform int bias_len,
                        const uniform float input[], uniform int width) {
    foreach (i = begin ... end) {
        float sum = 0;
        for (uniform int k = 0; k < width; k++) sum += weights[i * width + k] * input[k];
        out[i] = max(sum + bias[i], 0.0f);
    }
}
