export void colour_map(uniform int begin, uniform int end, uniform uint32 pixels[],
                       const uniform float temperatures[], uniform int temperatures_len,
                       const uniform uint32 palette[], uniform int palette_len,
                       uniform float low, uniform float high) {
    foreach (i = begin ... end) {
        float share = clamp((temperatures[i] - low) / (high - low), 0.0f, 1.0f);
        pixels[i] = palette[(int)(share * (palette_len - 1))];
    }
}
