export void covariance(uniform int begin, uniform int end, uniform double matrix[],
                       const uniform double table[], uniform int table_len,
                       const uniform double means[], uniform int features) {
    uniform int samples = table_len / features;
    for (uniform int i = begin; i < end; i++)
        foreach (j = 0 ... features) {
            double mean = means[j], sum = 0;
            for (uniform int k = 0; k < samples; k++)
                sum += (table[k * features + i] - means[i]) * (table[k * features + j] - mean);
            matrix[i * features + j] = sum / (samples - 1);
        }
}
