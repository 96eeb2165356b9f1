// 64-bit operations for a device with native 64-bit integers. `f64` is enabled only on those.

fn low(a: u64) -> u32 { return u32(a); }
fn high(a: u64) -> u32 { return u32(a >> 32u); }
fn join(lower: u32, upper: u32) -> u64 { return u64(lower) | (u64(upper) << 32u); }

fn add_i64(a: u64, b: u64) -> u64 { return a + b; }
fn sub_i64(a: u64, b: u64) -> u64 { return a - b; }
fn div_u_i64(a: u64, b: u64) -> u64 { return a / b; }
fn shl_i64(a: u64, count: u32) -> u64 { return a << count; }
fn shr_u_i64(a: u64, count: u32) -> u64 { return a >> count; }
fn shr_s_i64(a: u64, count: u32) -> u64 { return bitcast<u64>(bitcast<i64>(a) >> count); }
fn product(a: u32, b: u32) -> u64 { return u64(a) * u64(b); }

fn signed_to_float_i64_f64(a: u64) -> u64 { return bitcast<u64>(f64(bitcast<i64>(a))); }
fn unsigned_to_float_i64_f64(a: u64) -> u64 { return bitcast<u64>(f64(a)); }
fn float_to_signed_f64_i64(a: u64) -> u64 { return bitcast<u64>(i64(first_f64(a))); }
fn float_to_unsigned_f64_i64(a: u64) -> u64 { return u64(first_f64(a)); }
fn float_to_float_f32_f64(a: u32) -> u64 { return bitcast<u64>(f64(first_f32(a))); }
fn float_to_float_f64_f32(a: u64) -> u32 { return bitcast<u32>(f32(first_f64(a))); }
