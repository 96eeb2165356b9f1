export void grey_scale(uniform int begin, uniform int end, uniform uint8 grey[],
                       const uniform uint8 rgb[], uniform int rgb_len) {
    foreach (i = begin ... end) {
        uint32 red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
        grey[i] = (299 * red + 587 * green + 114 * blue + 500) / 1000;
    }
}
