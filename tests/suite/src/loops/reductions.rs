//! Scalar reductions.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Each length runs the same loop. The short ones leave most threads with only an identity.
const LENGTHS: [usize; 4] = [0, 1, 37, 1500];

macro_rules! integers {
    ($($name:ident: $ty:ty;)*) => {$(
        #[case]
        fn $name() -> [[$ty; 7]; 4] {
            LENGTHS.map(|n| {
                let mut random = fastrand::Rng::with_seed(1);
                let values: Vec<_> = (0..n).map(|_| random.u64(..) as $ty).collect();
                let [mut sum, mut product, mut least, mut most]: [$ty; 4] = [9, 3, <$ty>::MAX, <$ty>::MIN];
                let [mut all, mut any, mut odd]: [$ty; 3] = [!1, 2, 5];
                #[parallel_for(
                    reduction(+: sum), reduction(*: product), reduction(min: least),
                    reduction(max: most), reduction(&: all), reduction(|: any), reduction(^: odd)
                )]
                for i in 0..n {
                    let value = values[i];
                    sum += if i % 16 == 0 { value & 1 } else { 0 };
                    product *= if i % 400 == 0 { 2 } else { 1 };
                    least = least.min(value | 4);
                    most = most.max(value & !4);
                    all &= value | 0x55;
                    any |= value & 0x55;
                    odd ^= value;
                }
                [sum, product, least, most, all, any, odd]
            })
        }
    )*};
}

integers! {
    every_operator_on_u8: u8;
    every_operator_on_i8: i8;
    every_operator_on_u16: u16;
    every_operator_on_i16: i16;
    every_operator_on_u32: u32;
    every_operator_on_i32: i32;
    every_operator_on_usize: usize;
    every_operator_on_i64: i64;
}

#[case]
fn floats_with_infinities_and_nan() -> Vec<String> {
    #[target]
    fn reduce<T: omp::Float>(values: &[f32], start: f32) -> String {
        let values: Vec<T> = values.iter().map(|&value| T::from(value).unwrap()).collect();
        let [mut sum, mut product, mut least, mut most] = [T::from(start).unwrap(); 4];
        #[parallel_for(reduction(+: sum), reduction(*: product), reduction(min: least), reduction(max: most))]
        for &value in values.iter() {
            sum += value;
            product *= value;
            least = least.min(value);
            most = most.max(value);
        }
        format!("{:?}", [sum, product, least, most])
    }
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    // Every order of these gives the same sum and product.
    let exact = [2.0, -0.5, 1.0, 4.0, 0.25].repeat(20);
    let inputs: [&[f32]; 8] = [
        &[],
        &exact,
        &[-3.0; 5],
        &[3.0, nan, 7.0],
        &[nan; 70],
        &[infinity; 3],
        &[-infinity],
        &[-0.0],
    ];
    let both = |values, start| reduce::<f32>(values, start) + &reduce::<f64>(values, start);
    let mut results: Vec<_> =
        inputs.iter().flat_map(|values| [1.5, nan].map(|start| both(values, start))).collect();
    results.push(both(&[-0.0; 3], -0.0));
    results
}

#[case]
fn booleans_in_every_spelling() -> Vec<[bool; 7]> {
    let reduce = |(wanted, start): (u32, bool)| {
        let [mut all, mut any, mut all_too, mut any_too, mut and, mut or, mut odd] = [start; 7];
        #[parallel_for(
            reduction(&&: all, all_too), reduction(||: any, any_too),
            reduction(&: and), reduction(|: or), reduction(^: odd)
        )]
        for i in 0..700 {
            all = all && i != wanted;
            any = any || i == wanted;
            all_too &= i != wanted;
            any_too |= i == wanted;
            and &= i != wanted;
            or |= i == wanted;
            odd ^= i >= wanted;
        }
        [all, any, all_too, any_too, and, or, odd]
    };
    [(0, true), (699, false), (700, true), (700, false)].map(reduce).into()
}

#[case]
#[allow(clippy::assign_op_pattern)]
fn subtraction_and_other_spellings() -> (u32, u8, i64, f64, u64) {
    let (mut stock, mut small, mut mixed, mut level, mut twice) = (500_000, 255, -3, 0.5, 1);
    #[parallel_for(reduction(+: stock, small, mixed, level, twice))]
    for i in 0..1000u32 {
        stock -= i;
        small -= u8::from(i % 4 == 0);
        mixed = mixed + i64::from(i) - 7;
        level -= 0.25;
        for j in 0..i % 3 {
            twice += u64::from(j);
            twice = twice + 1;
        }
    }
    (stock, small, mixed, level, twice)
}

#[case]
fn accumulators_behind_references_and_fields() -> (u64, u64, (i32, f32)) {
    struct Tally {
        weights: Vec<u64>,
        total: u64,
        extremes: (i32, f32),
    }
    impl Tally {
        #[target]
        fn add(&mut self, count: &mut u64) {
            #[parallel_for(
                reduction(+: self.total, *count),
                reduction(min: self.extremes.0), reduction(max: self.extremes.1)
            )]
            for i in 0..self.weights.len() {
                self.total += self.weights[i];
                *count += 1;
                self.extremes.0 = self.extremes.0.min(-(i as i32));
                self.extremes.1 = self.extremes.1.max(i as f32);
            }
        }
    }
    let (mut tally, mut count) =
        (Tally { weights: (0..300).collect(), total: 1, extremes: (0, 0.0) }, 2);
    tally.add(&mut count);
    tally.add(&mut count);
    (count, tally.total, tally.extremes)
}

#[scenario]
fn a_float_sum_has_the_same_bits_on_every_run() {
    let mut random = fastrand::Rng::with_seed(2);
    let values: Vec<f32> = (0..20_000).map(|_| random.f32().powi(9) * 1e4).collect();
    let sum = || {
        let mut sum = 0.0f32;
        #[parallel_for(reduction(+: sum))]
        for value in &values {
            sum += value;
        }
        sum
    };
    let (first, precise) = (sum(), values.iter().map(|&value| f64::from(value)).sum::<f64>());
    assert!((f64::from(first) / precise - 1.0).abs() < 1e-5, "{first} against {precise}");
    assert_eq!([(); 8].map(|()| sum().to_bits()), [first.to_bits(); 8]);
}
