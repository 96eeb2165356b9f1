struct Component { float weight, mean, deviation; };

static inline float density(float x, uniform float mean, uniform float deviation) {
    const uniform float root_of_tau = 2.5066283f;
    float z = (x - mean) / deviation;
    return exp(-0.5f * z * z) / (deviation * root_of_tau);
}

export void log_likelihood(uniform int begin, uniform int end, uniform float out[],
                           const uniform float samples[], uniform int samples_len,
                           const uniform Component mixture[], uniform int mixture_len) {
    foreach (i = begin ... end) {
        float x = samples[i], sum = 0;
        for (uniform int k = 0; k < mixture_len; k++)
            sum += mixture[k].weight * density(x, mixture[k].mean, mixture[k].deviation);
        out[i] = log(sum);
    }
}
