// 64-bit operations for a device without 64-bit integers: `x` is the low half and `y` the high.
//
// Nothing here loops, since a driver may limit a kernel's total number of loop iterations.

fn low(a: vec2<u32>) -> u32 { return a.x; }
fn high(a: vec2<u32>) -> u32 { return a.y; }
fn join(lower: u32, upper: u32) -> vec2<u32> { return vec2(lower, upper); }

fn eq_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return all(a == b); }
fn ne_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return any(a != b); }
fn lt_u_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn le_u_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return !lt_u_i64(b, a); }
fn lt_s_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return lt_u_i64(a ^ vec2(0u, 0x80000000u), b ^ vec2(0u, 0x80000000u));
}
fn le_s_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return !lt_s_i64(b, a); }

fn add_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}
fn sub_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

// Bits move between the halves in two shifts, since a single shift by 32 is not allowed.
fn shl_i64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
    return select(near, vec2(0u, near.x), count > 31u);
}
fn shr_u_i64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    let near = vec2((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
    return select(near, vec2(near.y, 0u), count > 31u);
}
fn shr_s_i64(a: vec2<u32>, count: u32) -> vec2<u32> {
    let signs = vec2(shr_s_i32(a.y, 31u));
    return shr_u_i64(a ^ signs, count) ^ signs;
}

fn product(a: u32, b: u32) -> vec2<u32> {
    let left = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let right = (a & 0xffffu) * (b >> 16u) + (left & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (left >> 16u) + (right >> 16u));
}
fn mul_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

// One step of long division in base 2^16. Returns the quotient digit and the remainder. The divisor
// has its top bit set and exceeds `left`, so the guess from its top digit is at most 2 too large.
fn divide_digit(left: u32, digit: u32, divisor: u32) -> vec2<u32> {
    let dividend = vec2((left << 16u) | digit, left >> 16u);
    let guess = min(left / (divisor >> 16u), 0xffffu);
    let first = sub_i64(dividend, product(guess, divisor));
    let second = add_i64(first, vec2(divisor & shr_s_i32(first.y, 31u), 0u));
    let quotient = guess - (first.y >> 31u) - (second.y >> 31u);
    return vec2(quotient, dividend.x - quotient * divisor);
}
// Divides 64 bits by 32. The quotient must fit in 32 bits.
fn divide_narrow(a: vec2<u32>, b: u32) -> u32 {
    let zeros = countLeadingZeros(b);
    let scaled = shl_i64(a, zeros);
    let upper = divide_digit(scaled.y, scaled.x >> 16u, b << zeros);
    return (upper.x << 16u) | divide_digit(upper.y, scaled.x & 0xffffu, b << zeros).x;
}
fn div_u_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if b.y == 0u {
        return vec2(divide_narrow(vec2(a.x, a.y % b.x), b.x), a.y / b.x);
    }
    // The divisor's top 32 bits give the quotient or one more.
    let zeros = countLeadingZeros(b.y);
    let guess = divide_narrow(shr_u_i64(a, 1u), shl_i64(b, zeros).y) >> (31u - zeros);
    let least = vec2(max(guess, 1u) - 1u, 0u);
    return vec2(least.x + u32(le_u_i64(b, sub_i64(a, mul_i64(least, b)))), 0u);
}
fn rem_u_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return sub_i64(a, mul_i64(div_u_i64(a, b), b));
}
