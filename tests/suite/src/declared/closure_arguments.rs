//! Closures that one `#[target]` function passes to another.

use omp::prelude::*;
use omp_suite_macros::scenario;

#[target]
fn apply<T: DeviceCopy, F: Fn(T) -> T>(values: &mut [T], f: F) {
    #[parallel_for]
    for value in values.iter_mut() {
        *value = f(*value);
    }
}

#[scenario]
fn closures_of_one_shape_keep_their_own_kernels() {
    let mut values = [1, 2, 3];
    for k in 2..4 {
        apply(
            &mut values,
            #[declare_target]
            move |x| x + k,
        );
        apply(
            &mut values,
            #[declare_target]
            move |x| x * k,
        );
    }
    assert_eq!(values, [27, 33, 39]);
}

#[scenario]
fn an_argument_takes_its_signature_from_the_bound() {
    #[target]
    fn count(pairs: &[(f32, f32)], is_wanted: &impl Fn(&(f32, f32)) -> bool) -> u32 {
        let mut count = 0;
        #[parallel_for(reduction(+: count))]
        for pair in pairs {
            count += u32::from(is_wanted(pair));
        }
        count
    }
    let (pairs, limit) = ([(4.0, 1.0), (9.0, 1.0), (16.0, 3.0)], 2.5);
    assert_eq!(
        count(
            &pairs,
            &#[declare_target]
            move |it| it.0.sqrt() > it.1 * limit
        ),
        1
    );
}

#[scenario]
fn a_closure_borrows_or_owns_its_arrays() {
    let (table, mut values) = (vec![5, 0, 1], [2usize, 1, 0]);
    let slice = &table[1..];
    apply(
        &mut values,
        #[declare_target]
        |x| table[x],
    );
    apply(
        &mut values,
        #[declare_target]
        move |x| x + slice[x % 2],
    );
    apply(
        &mut values,
        #[declare_target]
        move |x| x * table.len(),
    );
    assert_eq!(values, [6, 0, 18]);
}

#[scenario]
fn a_closure_is_found_behind_pointers_and_in_fields() {
    struct Model<F>(F);

    impl<F: Fn(i32) -> i32> Model<F> {
        #[target]
        fn run(&self, values: &mut [i32]) {
            #[parallel_for]
            for i in 0..values.len() {
                values[i] = (self.0)(values[i]);
            }
        }
    }
    let (factor, mut values) = (2, [1, -1]);
    let scale = #[declare_target]
    move |x| x * factor;
    let borrowed = &scale;
    apply(&mut values, scale);
    apply(&mut values, borrowed);
    apply(&mut values, Box::new(scale));
    Model(scale).run(&mut values);
    assert_eq!(values, [16, -16]);
}

#[scenario]
fn a_closure_is_returned_and_wrapped() {
    #[target]
    fn adder(term: u32) -> impl Fn(u32) -> u32 {
        #[declare_target]
        move |x| x + term
    }
    #[target]
    fn apply_squared(values: &mut [u32], f: impl Fn(u32) -> u32) {
        apply(
            values,
            #[declare_target]
            move |x| f(x) * f(x),
        );
    }
    let mut values = [1, 2];
    apply_squared(&mut values, adder(3));
    apply_squared(
        &mut values,
        #[declare_target]
        |x| x / 8,
    );
    assert_eq!(values, [4, 9]);
}

#[scenario]
fn teams_and_scans_call_an_argument() {
    #[target]
    fn running_row_sums(totals: &mut [usize], term: impl Fn(usize, usize) -> usize) {
        #[teams_distribute]
        for y in 0..totals.len() {
            let mut sum = 0;
            #[parallel_for(reduction(+: sum))]
            for x in 0..4 {
                sum += term(y, x);
            }
            totals[y] = sum;
        }
        let mut sum = 0;
        #[parallel_for(scan(+: sum))]
        for y in 0..totals.len() {
            sum += term(y, 0);
            totals[y] += sum;
        }
    }
    let (width, mut totals) = (4, [0; 3]);
    running_row_sums(
        &mut totals,
        #[declare_target]
        move |y, x| y * width + x,
    );
    assert_eq!(totals, [6, 26, 50]);
}
