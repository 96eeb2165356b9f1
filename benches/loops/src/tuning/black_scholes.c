typedef struct { float spot, strike, years, volatility; } Contract;

HELPER float normal_cdf(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float polynomial = ((((1.3302745f * t - 1.8212559f) * t + 1.7814779f) * t - 0.35656378f) * t + 0.31938153f) * t;
    float tail = expf(-0.5f * x * x) * 0.39894228f * polynomial;
    return x < 0 ? tail : 1 - tail;
}

KERNEL black_scholes(int n, float *restrict prices, const Contract *contracts, int contracts_len, float rate) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float spot = contracts[i].spot, strike = contracts[i].strike;
        float years = contracts[i].years, volatility = contracts[i].volatility;
        float spread = volatility * sqrtf(years);
        float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        float d2 = d1 - spread;
        prices[i] = spot * normal_cdf(d1) - strike * expf(-rate * years) * normal_cdf(d2);
    }
}
