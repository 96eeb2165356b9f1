// Integer operations and conversions that work for both representations of 64-bit integers.

fn shr_s_i32(a: u32, count: u32) -> u32 { return bitcast<u32>(bitcast<i32>(a) >> count); }

fn mul_high_u_i32(a: u32, b: u32) -> u32 { return high(product(a, b)); }
fn mul_high_u_i64(a: $wide, b: $wide) -> $wide {
    let left = add_i64(product(high(a), low(b)), join(mul_high_u_i32(low(a), low(b)), 0u));
    let right = add_i64(product(low(a), high(b)), join(low(left), 0u));
    let carries = add_i64(join(high(left), 0u), join(high(right), 0u));
    return add_i64(product(high(a), high(b)), carries);
}

// `a`, negated if the top bit of `word` is set.
fn negated_i32(a: u32, word: u32) -> u32 { return select(a, 0u - a, word >= 0x80000000u); }
fn negated_i64(a: $wide, word: u32) -> $wide {
    return select(a, sub_i64(join(0u, 0u), a), word >= 0x80000000u);
}

// HLSL defines division only for operands of one sign.
fn div_s_i32(a: u32, b: u32) -> u32 {
    return negated_i32(negated_i32(a, a) / negated_i32(b, b), a ^ b);
}
fn div_s_i64(a: $wide, b: $wide) -> $wide {
    let quotient = div_u_i64(negated_i64(a, high(a)), negated_i64(b, high(b)));
    return negated_i64(quotient, high(a) ^ high(b));
}

// A driver's own conversion may round twice. This converts the top 32 bits, with a sticky bit for
// the dropped ones, and then adds the shift to the exponent.
fn unsigned_to_float_i64_f32(a: $wide) -> u32 {
    let dropped = 32u - countLeadingZeros(high(a));
    let kept = shr_u_i64(a, dropped);
    let rest = low(a) ^ low(shl_i64(kept, dropped));
    return hide_f32(unsigned_to_float_i32_f32(low(kept) | u32(rest != 0u))) + (dropped << 23u);
}
fn signed_to_float_i64_f32(a: $wide) -> u32 {
    return unsigned_to_float_i64_f32(negated_i64(a, high(a))) | (high(a) & 0x80000000u);
}

// Converts the magnitude, and ignores the sign bit.
fn float_to_unsigned_f32_i64(a: u32) -> $wide {
    let exponent = fabs_f32(a) >> 23u;
    let digits = join(0u, (hide_f32(a) << 8u) | 0x80000000u);
    return select(join(0u, 0u), shr_u_i64(digits, (190u - exponent) & 63u), exponent >= 127u);
}
fn float_to_signed_f32_i64(a: u32) -> $wide {
    return negated_i64(float_to_unsigned_f32_i64(a), hide_f32(a));
}
