struct Contract { float spot, strike, years, volatility; };

static inline float normal_cdf(float x) {
    float t = 1 / (1 + 0.2316419f * abs(x));
    float polynomial = ((((1.3302745f * t - 1.8212559f) * t + 1.7814779f) * t - 0.35656378f) * t + 0.31938153f) * t;
    float tail = exp(-0.5f * x * x) * 0.39894228f * polynomial;
    return x < 0 ? tail : 1 - tail;
}

export void black_scholes(uniform int begin, uniform int end, uniform float prices[],
                          const uniform Contract contracts[], uniform int contracts_len, uniform float rate) {
    foreach (i = begin ... end) {
        Contract c = contracts[i];
        float spread = c.volatility * sqrt(c.years);
        float d1 = (log(c.spot / c.strike) + (rate + 0.5f * c.volatility * c.volatility) * c.years) / spread;
        float d2 = d1 - spread;
        prices[i] = c.spot * normal_cdf(d1) - c.strike * exp(-rate * c.years) * normal_cdf(d2);
    }
}
