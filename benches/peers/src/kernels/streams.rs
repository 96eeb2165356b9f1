//! Copy, multiply, triad and dot, in both precisions.

use super::{Input, Kernel, Size, random};
use omp::prelude::*;
use omp_loops_macros::also_unmarked;
use rayon::prelude::*;
use std::iter::Sum;
use std::marker::PhantomData;

/// The elements that rayon hands out at once.
const PIECE: usize = 16 << 10;
const LANES: usize = 32;

pub trait Real: omp::Float + bytemuck::Pod + Into<f64> + From<u8> + Sum + Send + Sync {}

impl Real for f32 {}
impl Real for f64 {}

fn number<T: Real>(value: u8) -> T {
    value.into()
}

/// What is done with two vectors.
pub trait Operation<T: Real> {
    const NAME: &str;
    const REDUCES: bool = false;

    fn ours(out: &mut [T], a: &[T], b: &[T]);
    fn unmarked(out: &mut [T], a: &[T], b: &[T]);
    fn serial(out: &mut [T], a: &[T], b: &[T]);

    fn rayon(out: &mut [T], a: &[T], b: &[T]) {
        let pieces = (out.par_chunks_mut(PIECE), a.par_chunks(PIECE), b.par_chunks(PIECE));
        pieces.into_par_iter().for_each(|(out, a, b)| Self::serial(out, a, b));
    }
}

pub struct Stream<T, O>([Vec<T>; 2], PhantomData<O>);

pub type Copying<T> = Stream<T, Assignment>;
pub type Multiply<T> = Stream<T, Product>;
pub type Triad<T> = Stream<T, ScaledSum>;
pub type Dot<T> = Stream<T, InnerProduct>;

// SAFETY: the C functions use `n` elements of each array, and dot writes one.
unsafe impl<T: Real, O: Operation<T>> Kernel for Stream<T, O> {
    type Output = T;
    const SIZES: &[Size] = &[(1 << 10, "1 Ki"), (64 << 10, "64 Ki"), (32 << 20, "32 Mi")];

    fn name() -> String {
        format!("{} {}", O::NAME, std::any::type_name::<T>())
    }

    fn new(n: usize) -> Self {
        // Small integers around zero have an exact dot product, in any order.
        let vector = |seed| random(n, seed, |random| number::<T>(random.u8(..9)) - number(4));
        Self([1, 2].map(vector), PhantomData)
    }

    fn outputs(&self) -> usize {
        if O::REDUCES { 1 } else { self.0[0].len() }
    }

    fn inputs(&self) -> Vec<&dyn Input> {
        vec![&self.0[0], &self.0[1]]
    }

    fn ours(&self, out: &mut [T]) {
        O::ours(out, &self.0[0], &self.0[1]);
    }

    fn unmarked(&self, out: &mut [T]) {
        O::unmarked(out, &self.0[0], &self.0[1]);
    }

    fn serial(&self, out: &mut [T]) {
        O::serial(out, &self.0[0], &self.0[1]);
    }

    fn rayon(&self, out: &mut [T]) {
        O::rayon(out, &self.0[0], &self.0[1]);
    }
}

pub struct Assignment;

impl<T: Real> Operation<T> for Assignment {
    const NAME: &str = "copy";

    #[also_unmarked]
    #[target]
    fn ours(out: &mut [T], a: &[T], _: &[T]) {
        #[parallel_for]
        for i in 0..out.len() {
            out[i] = a[i];
        }
    }

    fn serial(out: &mut [T], a: &[T], _: &[T]) {
        out.copy_from_slice(a);
    }
}

pub struct Product;

impl<T: Real> Operation<T> for Product {
    const NAME: &str = "multiply";

    #[also_unmarked]
    #[target]
    fn ours(out: &mut [T], a: &[T], b: &[T]) {
        #[parallel_for]
        for i in 0..out.len() {
            out[i] = a[i] * b[i];
        }
    }

    fn serial(out: &mut [T], a: &[T], b: &[T]) {
        out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (&a, &b))| *out = a * b);
    }
}

pub struct ScaledSum;

impl<T: Real> Operation<T> for ScaledSum {
    const NAME: &str = "triad";

    #[also_unmarked]
    #[target]
    fn ours(out: &mut [T], a: &[T], b: &[T]) {
        let scale = number::<T>(3);
        #[parallel_for]
        for i in 0..out.len() {
            out[i] = a[i] + scale * b[i];
        }
    }

    fn serial(out: &mut [T], a: &[T], b: &[T]) {
        let scale = number::<T>(3);
        out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (&a, &b))| *out = a + scale * b);
    }
}

pub struct InnerProduct;

impl<T: Real> Operation<T> for InnerProduct {
    const NAME: &str = "dot";
    const REDUCES: bool = true;

    #[also_unmarked]
    #[target]
    fn ours(out: &mut [T], a: &[T], b: &[T]) {
        let mut sum = T::zero();
        #[parallel_for(reduction(+: sum))]
        for i in 0..a.len() {
            sum += a[i] * b[i];
        }
        out[0] = sum;
    }

    fn serial(out: &mut [T], a: &[T], b: &[T]) {
        out[0] = dot_in_lanes(a, b);
    }

    fn rayon(out: &mut [T], a: &[T], b: &[T]) {
        let pieces = a.par_chunks(PIECE).zip(b.par_chunks(PIECE));
        out[0] = pieces.map(|(a, b)| dot_in_lanes(a, b)).sum();
    }
}

/// The length is a multiple of the lanes.
fn dot_in_lanes<T: Real>(a: &[T], b: &[T]) -> T {
    let mut sums = [T::zero(); LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.into_iter().sum()
}
