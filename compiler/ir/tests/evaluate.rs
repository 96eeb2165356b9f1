//! The evaluator works in 64 bits throughout. Rust's own 32-bit operations check its shortcuts.

use omp_ir::*;

#[test]
fn narrow_types_agree_with_rust() {
    let [a, b, c] = [0, 1, 2].map(Value::new);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let wide = rng.u64(..) >> rng.u32(..8);
        let [m, n] = [rng.u32(..), rng.u32(..).wrapping_shr(rng.u32(..32)).max(1)];
        let [x, y, z] = [m, m ^ n, rng.u32(..)].map(f32::from_bits);
        let run = |op, ty, operands: [u64; 3]| {
            evaluate(&op, |value| Constant::new(ty, operands[value.index()])).unwrap().unwrap()
        };

        let integer =
            |op, n: u32| run(Op::Binary(op, a, b), Type::I32, [m.into(), n.into(), 0]).bits;
        for (op, n, expected) in [
            (Binary::Sub, n, m.wrapping_sub(n)),
            (Binary::MulHighU, n, m.carrying_mul(n, 0).1),
            (Binary::DivS, n, (m as i32 / n as i32) as u32),
            (Binary::Shl, n % 32, m << (n % 32)),
            (Binary::ShrS, n % 32, (m as i32 >> (n % 32)) as u32),
        ] {
            assert_eq!(integer(op, n), u64::from(expected), "{op} {m}, {n}");
        }

        let float = |op| run(op, Type::F32, [x, y, z].map(|it| it.to_bits().into()));
        let convert = |op| run(Op::Convert(op, a, Type::F32), Type::I64, [wide, 0, 0]);
        for (actual, expected) in [
            (float(Op::Binary(Binary::FAdd, a, b)), x + y),
            (float(Op::Binary(Binary::FMul, a, c)), x * z),
            (float(Op::Binary(Binary::FDiv, a, c)), x / z),
            (float(Op::Unary(Unary::Sqrt, a)), x.sqrt()),
            (float(Op::MulAdd(Fusion::Fused, a, c, b)), x.mul_add(z, y)),
            (float(Op::MulAdd(Fusion::Either, a, c, b)), x * z + y),
            (convert(Convert::UnsignedToFloat), wide as f32),
            (convert(Convert::SignedToFloat), wide as i64 as f32),
        ] {
            assert_eq!(
                actual,
                Constant::from_float(Type::F32, expected.into()),
                "{x} {y} {z} {wide}"
            );
        }
    }
}
