#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Floats, Floats, Floats, Words)

const float RATE = 0.02, VOLATILITY = 0.3, DRIFT = RATE + 0.5 * VOLATILITY * VOLATILITY;

float normal(float x) {
    float k = 1.0 / (1.0 + 0.2316419 * abs(x));
    float series = k * (0.31938154 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302745))));
    float tail = 0.3989423 * exp(-0.5 * x * x) * series;
    return x > 0.0 ? 1.0 - tail : tail;
}

void main() {
    if (INDEX >= n) return;
    float spot = a.at[INDEX], strike = b.at[INDEX], years = c.at[INDEX];
    float spread = VOLATILITY * sqrt(years), d1 = (log(spot / strike) + DRIFT * years) / spread;
    result.at[INDEX] = spot * normal(d1) - strike * exp(-RATE * years) * normal(d1 - spread);
}
