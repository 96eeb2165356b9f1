//! Every form of range.

use omp_suite_macros::case;

macro_rules! ranges {
    ($($name:ident: $range:expr;)*) => {$(
        #[case]
        fn $name() -> (u64, i64, i64, u64) {
            let (mut count, mut least, mut most, mut mixed) = (0u64, i64::MAX, i64::MIN, 0u64);
            #[parallel_for(reduction(+: count), reduction(min: least), reduction(max: most), reduction(^: mixed))]
            for i in $range {
                count += 1;
                least = least.min(i as i64);
                most = most.max(i as i64);
                mixed ^= (i as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            }
            (count, least, most, mixed)
        }
    )*};
}

ranges! {
    untyped: 3..1000;
    empty: std::hint::black_box(5usize)..5;
    backwards_is_empty: std::hint::black_box(9i32)..=-9;
    all_of_u8: 0..=u8::MAX;
    all_of_i8: i8::MIN..=i8::MAX;
    all_of_i16_downwards: (i16::MIN..=i16::MAX).rev();
    top_of_u32: u32::MAX - 700..=u32::MAX;
    top_of_u64: u64::MAX - 700..=u64::MAX;
    bottom_of_i64: (i64::MIN..i64::MIN + 700).rev();
    stepped: (-1000isize..1000).step_by(7);
    stepped_then_reversed: (0u16..1000).step_by(7).rev();
    reversed_then_stepped: (0u16..1000).rev().step_by(7);
    huge_steps: (0..=u64::MAX).step_by(1 << 56);
    step_beyond_the_type: (0u8..200).step_by(1000);
    skipped_and_taken: (0..1000u32).skip(10).step_by(3).take(50);
}

#[case]
fn a_range_in_a_variable() -> Vec<usize> {
    let (mut squares, rows) = (vec![0; 40], 4..30);
    #[parallel_for]
    for i in rows {
        squares[i] = i * i;
    }
    squares
}

#[case]
fn three_collapsed_loops() -> Vec<i32> {
    let mut cells = vec![-1; 5 * 7 * 300];
    #[parallel_for(collapse(3))]
    for z in (0..5usize).rev() {
        for y in (1u8..=6).step_by(2) {
            for x in -150i32..150 {
                cells[(z * 7 + y as usize) * 300 + (x + 150) as usize] =
                    z as i32 * 1000 + i32::from(y) * x;
            }
        }
    }
    cells
}

#[case]
fn an_inner_range_is_not_evaluated_under_an_empty_outer_one() -> u32 {
    let (n, mut count) = (std::hint::black_box(0u32), 7);
    #[parallel_for(collapse(2), reduction(+: count))]
    for _ in 0..n {
        for _ in 0..100 / n {
            count += 1;
        }
    }
    count
}

#[case]
fn continue_skips_the_rest_of_an_iteration() -> [u32; 50] {
    let mut marks = [9; 50];
    #[parallel_for]
    'numbers: for i in 2..50 {
        for divisor in 2..i {
            if i % divisor == 0 {
                continue 'numbers;
            }
        }
        if i == 7 {
            continue;
        }
        marks[i] = 1;
    }
    marks
}
