//! The public operations match the host. The hard cases are in `algorithms/exact/tests.rs`.

use omp_math::rounded::*;

macro_rules! matches_the_host {
    ($test:ident, $float:ty, $divide:ident, $sqrt:ident, $mul_add:ident) => {
        #[test]
        fn $test() {
            let mut rng = fastrand::Rng::with_seed(8);
            let bits = |x: $float| (!x.is_nan()).then_some(x.to_bits());
            for _ in 0..50_000 {
                let [a, b, c] = [(); 3].map(|()| <$float>::from_bits(rng.u64(..) as _));
                assert_eq!(bits($divide(a, b)), bits(a / b), "{a:e} / {b:e}");
                assert_eq!(bits($sqrt(a)), bits(a.sqrt()), "√{a:e}");
                assert_eq!(bits($mul_add(a, b, c)), bits(a.mul_add(b, c)), "{a:e} * {b:e} + {c:e}");
            }
        }
    };
}

matches_the_host!(single_precision, f32, divide_f32, sqrt_f32, mul_add_f32);
matches_the_host!(double_precision, f64, divide_f64, sqrt_f64, mul_add_f64);
