// Float operations on bit patterns. This template is instantiated for `f32` and `f64`.
//
// A shader compiler may fuse and reassociate, and assume that there is no NaN, infinity or negative
// zero. Each such rewrite relies on a fact about an operand: that it is a constant, a product, or
// equal to the other operand. So every operand's bits first get a zero added that is known only at
// run time, with a different zero for the second operand. Addition is used because two XORs could
// cancel.

fn hide_$float(a: $bits) -> $bits { return a + $bits(parameters.zero0) * $halves; }
fn first_$float(a: $bits) -> $float { return bitcast<$float>(hide_$float(a)); }
fn second_$float(b: $bits) -> $float {
    return bitcast<$float>(b + $bits(parameters.zero1) * $halves);
}

fn fadd_$float(a: $bits, b: $bits) -> $bits {
    return bitcast<$bits>(first_$float(a) + second_$float(b));
}
fn fsub_$float(a: $bits, b: $bits) -> $bits {
    return bitcast<$bits>(first_$float(a) - second_$float(b));
}
fn fmul_$float(a: $bits, b: $bits) -> $bits {
    return bitcast<$bits>(first_$float(a) * second_$float(b));
}
fn mul_add_$float(a: $bits, b: $bits, c: $bits) -> $bits {
    return bitcast<$bits>(fma(first_$float(a), second_$float(b), first_$float(c)));
}

fn approx_div_$float(a: $bits, b: $bits) -> $bits {
    return bitcast<$bits>(first_$float(a) / second_$float(b));
}
fn approx_sqrt_$float(a: $bits) -> $bits { return bitcast<$bits>(sqrt(first_$float(a))); }
fn approx_exp2_$float(a: $bits) -> $bits { return bitcast<$bits>(exp2(first_$float(a))); }
fn approx_log2_$float(a: $bits) -> $bits { return bitcast<$bits>(log2(first_$float(a))); }
fn approx_sin_$float(a: $bits) -> $bits { return bitcast<$bits>(sin(first_$float(a))); }
fn approx_cos_$float(a: $bits) -> $bits { return bitcast<$bits>(cos(first_$float(a))); }

fn fneg_$float(a: $bits) -> $bits { return hide_$float(a) ^ $sign; }
fn fabs_$float(a: $bits) -> $bits { return hide_$float(a) & ~$sign; }

// Gives `rounded` the sign of `a`, since rounding must keep the sign even of a zero result.
fn signed_like_$float(rounded: $float, a: $bits) -> $bits {
    return hide_$float(bitcast<$bits>(rounded)) | (hide_$float(a) & $sign);
}
fn floor_$float(a: $bits) -> $bits { return signed_like_$float(floor(first_$float(a)), a); }
fn ceil_$float(a: $bits) -> $bits { return signed_like_$float(ceil(first_$float(a)), a); }
// Without AVX-512, lavapipe 22.3 gets `trunc` and `round` of a double wrong.
fn trunc_$float(a: $bits) -> $bits { return signed_like_$float(floor(abs(first_$float(a))), a); }
fn round_even_$float(a: $bits) -> $bits {
    let x = abs(first_$float(a));
    let low = floor(x);
    let is_odd = floor(low * 0.5) < low * 0.5;
    let goes_up = (x - low > 0.5) | (is_odd & (x - low == 0.5));
    return signed_like_$float(select(low, ceil(x), goes_up), a);
}

// Comparisons test the bits for NaN first, since fast math may assume that there is none.
fn ordered_$float(a: $bits, b: $bits) -> bool {
    return (fabs_$float(a) <= $infinity) & (fabs_$float(b) <= $infinity);
}
fn feq_$float(a: $bits, b: $bits) -> bool {
    return ordered_$float(a, b) & (first_$float(a) == second_$float(b));
}
fn flt_$float(a: $bits, b: $bits) -> bool {
    return ordered_$float(a, b) & (first_$float(a) < second_$float(b));
}
fn fle_$float(a: $bits, b: $bits) -> bool {
    return ordered_$float(a, b) & (first_$float(a) <= second_$float(b));
}
fn fne_$float(a: $bits, b: $bits) -> bool { return !feq_$float(a, b); }

fn fmin_$float(a: $bits, b: $bits) -> $bits {
    return select(a, b, (fabs_$float(a) > $infinity) | flt_$float(b, a));
}
fn fmax_$float(a: $bits, b: $bits) -> $bits {
    return select(a, b, (fabs_$float(a) > $infinity) | flt_$float(a, b));
}

fn signed_to_float_i32_$float(a: u32) -> $bits { return bitcast<$bits>($float(bitcast<i32>(a))); }
fn unsigned_to_float_i32_$float(a: u32) -> $bits { return bitcast<$bits>($float(a)); }
fn float_to_signed_$float_i32(a: $bits) -> u32 { return bitcast<u32>(i32(first_$float(a))); }
fn float_to_unsigned_$float_i32(a: $bits) -> u32 { return u32(first_$float(a)); }
