// The CUDA peers, which follow the GLSL ones. They need no toolkit header or library.

#define KERNEL(name, Result, A, B, C, D)                                                       \
    extern "C" __attribute__((global)) void name(                                              \
        Result *__restrict result, const A *__restrict a, const B *__restrict b,               \
        const C *__restrict c, const D *__restrict d, uint *__restrict scratch, uint n)
#define DEVICE static inline __attribute__((device, always_inline))
#define SHARED __attribute__((shared))
#define FMA __builtin_fmaf
#define THREAD uint(__nvvm_read_ptx_sreg_tid_x())
#define GROUP uint(__nvvm_read_ptx_sreg_ctaid_x())
#define GROUPS uint(__nvvm_read_ptx_sreg_nctaid_x())
#define INDEX (GROUP * THREADS + THREAD)

typedef unsigned uint;
typedef uint uint4 __attribute__((ext_vector_type(4)));
typedef float float4 __attribute__((ext_vector_type(4)));
typedef double double2 __attribute__((ext_vector_type(2)));

constexpr uint THREADS = 256, WARP = 32, WARPS = THREADS / WARP;

DEVICE uint exchange(uint value, int mask) {
    return __nvvm_shfl_sync_bfly_i32(~0u, value, mask, WARP - 1);
}

DEVICE float exchange(float value, int mask) {
    return __nvvm_shfl_sync_bfly_f32(~0u, value, mask, WARP - 1);
}

DEVICE double exchange(double value, int mask) {
    uint low, high;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "d"(value));
    asm("mov.b64 %0, {%1, %2};" : "=d"(value) : "r"(exchange(low, mask)), "r"(exchange(high, mask)));
    return value;
}

// Only thread 0 gets the sum. `sums` has a place for each warp.
template <typename T> DEVICE T group_sum(T value, T *sums) {
    for (int mask = 1; mask < WARP; mask *= 2) value += exchange(value, mask);
    if (THREAD % WARP == 0) sums[THREAD / WARP] = value;
    __syncthreads();
    if (THREAD == 0) for (uint warp = 1; warp < WARPS; warp++) value += sums[warp];
    return value;
}

KERNEL(empty_launch, float, void, void, void, void) {
    if (INDEX < n) result[INDEX] = 0;
}

#define STREAMS(suffix, Real, Pack, LANES)                                                     \
    KERNEL(copy_##suffix, Pack, Pack, void, void, void) {                                      \
        if (INDEX < n / LANES) result[INDEX] = a[INDEX];                                       \
    }                                                                                          \
    KERNEL(multiply_##suffix, Pack, Pack, Pack, void, void) {                                  \
        if (INDEX < n / LANES) result[INDEX] = a[INDEX] * b[INDEX];                            \
    }                                                                                          \
    KERNEL(triad_##suffix, Pack, Pack, Pack, void, void) {                                     \
        if (INDEX < n / LANES) result[INDEX] = a[INDEX] + Real(3) * b[INDEX];                  \
    }                                                                                          \
    KERNEL(dot_##suffix, Real, Pack, Pack, void, void) {                                       \
        SHARED Real sums[WARPS];                                                               \
        Pack lanes = 0;                                                                        \
        for (uint i = INDEX; i < n / LANES; i += GROUPS * THREADS) lanes += a[i] * b[i];       \
        Real sum = 0;                                                                          \
        for (uint lane = 0; lane < LANES; lane++) sum += lanes[lane];                          \
        sum = group_sum(sum, sums);                                                            \
        if (THREAD == 0) result[GROUP] = sum;                                                  \
    }

STREAMS(f32, float, float4, 4)
STREAMS(f64, double, double2, 2)

KERNEL(stencil, float, float, void, void, void) {
    if (INDEX >= n * n) return;
    uint w = n + 2, at = INDEX + 2 * (INDEX / n) + w + 1;
    result[INDEX] = 0.25f * (a[at - w] + a[at - 1] + a[at + 1] + a[at + w]);
}

KERNEL(transpose, float, float, void, void, void) {
    SHARED float tile[16][17];
    uint top = GROUP / (n / 16) * 16, left = GROUP % (n / 16) * 16, y = THREAD / 16, x = THREAD % 16;
    tile[y][x] = a[(left + y) * n + top + x];
    __syncthreads();
    result[(top + y) * n + left + x] = tile[x][y];
}

KERNEL(matrix_multiply, float, float, float, void, void) {
    SHARED float a_tile[16][16], b_tile[16][16];
    uint y = THREAD / 16, x = THREAD % 16;
    uint row = GROUP / (n / 16) * 16 + y, column = GROUP % (n / 16) * 16 + x;
    float sum = 0;
    for (uint start = 0; start < n; start += 16) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (uint k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    result[row * n + column] = sum;
}

KERNEL(n_body, float, float, float, float, float) {
    SHARED float sums[3][WARPS];
    float x = a[GROUP], y = b[GROUP], z = c[GROUP], sum[3] = {};
    for (uint j = THREAD; j < n; j += THREADS) {
        float dx = a[j] - x, dy = b[j] - y, dz = c[j] - z;
        float square = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = d[j] / (square * __builtin_sqrtf(square));
        sum[0] += dx * pull, sum[1] += dy * pull, sum[2] += dz * pull;
    }
    for (uint k = 0; k < 3; k++) {
        float total = group_sum(sum[k], sums[k]);
        if (THREAD == 0) result[3 * GROUP + k] = total;
    }
}

DEVICE float fast_exp(float x) {
    return __nvvm_ex2_approx_f(x * 1.442695f);
}

DEVICE float normal(float x) {
    float k = __nvvm_div_approx_f(1, FMA(0.2316419f, __builtin_fabsf(x), 1));
    float series = FMA(k, FMA(k, 1.3302745f, -1.8212559f), 1.7814779f);
    series = k * FMA(k, FMA(k, series, -0.35656378f), 0.31938154f);
    float tail = 0.3989423f * fast_exp(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

KERNEL(black_scholes, float, float, float, float, void) {
    constexpr float RATE = 0.02f, VOLATILITY = 0.3f, DRIFT = RATE + 0.5f * VOLATILITY * VOLATILITY;
    if (INDEX >= n) return;
    float spot = a[INDEX], strike = b[INDEX], years = c[INDEX];
    float spread = VOLATILITY * __nvvm_sqrt_approx_f(years);
    float log = 0.6931472f * __nvvm_lg2_approx_f(__nvvm_div_approx_f(spot, strike));
    float d1 = __nvvm_div_approx_f(FMA(DRIFT, years, log), spread);
    result[INDEX] = spot * normal(d1) - strike * fast_exp(-RATE * years) * normal(d1 - spread);
}

KERNEL(mandelbrot, uint, void, void, void, void) {
    if (INDEX >= n * n) return;
    float step = 3.0f / n, cx = INDEX % n * step - 2, cy = INDEX / n * step - 1.5f, x = 0, y = 0;
    uint count = 0;
    for (; count < 64 && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
    }
    result[INDEX] = count;
}

KERNEL(histogram_clear, uint, void, void, void, void) {
    result[THREAD] = 0;
}

KERNEL(histogram, uint, uint, void, void, void) {
    SHARED uint bins[THREADS];
    bins[THREAD] = 0;
    __syncthreads();
    for (uint i = INDEX; i < n / 4; i += GROUPS * THREADS)
        for (uint bytes = a[i], shift = 0; shift < 32; shift += 8)
            __atomic_fetch_add(&bins[bytes >> shift & 255], 1, __ATOMIC_RELAXED);
    __syncthreads();
    __atomic_fetch_add(&result[THREAD], bins[THREAD], __ATOMIC_RELAXED);
}

KERNEL(scan_totals, void, uint4, void, void, void) {
    SHARED uint sums[WARPS];
    uint run = n / 4 / GROUPS;
    uint4 lanes = 0;
    for (uint i = THREAD; i < run; i += THREADS) lanes += a[GROUP * run + i];
    uint total = group_sum(lanes.x + lanes.y + lanes.z + lanes.w, sums);
    if (THREAD == 0) scratch[GROUP] = total;
}

// Gives the sum of `value` over the lower threads, and adds that over all of them to `total`.
DEVICE uint group_scan(uint value, uint &total) {
    SHARED uint sums[WARPS];
    uint before = 0;
    for (int mask = 1; mask < WARP; mask *= 2) {
        uint other = exchange(value, mask);
        before += THREAD & mask ? other : 0, value += other;
    }
    __syncthreads();
    sums[THREAD / WARP] = value; // All lanes have the warp's sum.
    __syncthreads();
    for (uint warp = 0; warp < WARPS; warp++)
        before += warp < THREAD / WARP ? sums[warp] : 0, total += sums[warp];
    return before;
}

KERNEL(scan, uint4, uint4, void, void, void) {
    uint run = n / 4 / GROUPS, share = 0, carry = 0;
    for (uint i = THREAD; i < GROUP; i += THREADS) share += scratch[i];
    group_scan(share, carry);
    for (uint start = GROUP * run; start < (GROUP + 1) * run; start += THREADS) {
        uint4 v = a[start + THREAD];
        uint first = carry;
        first += group_scan(v.x + v.y + v.z + v.w, carry);
        result[start + THREAD] = first + uint4{0, v.x, v.x + v.y, v.x + v.y + v.z};
    }
}

KERNEL(sparse_multiply, double, uint, uint, double, double) {
    if (INDEX >= n) return;
    double sum = 0;
    for (uint k = a[INDEX], end = a[INDEX + 1]; k < end; k++) sum += c[k] * d[b[k]];
    result[INDEX] = sum;
}
