use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1};
use omp::prelude::*;

mod extensions {
    pub use super::*;

    macro_rules! extend {
        ($name:ident for $ty:ty: $method:ident $parameters:tt -> $result:ty $body:block) => {
            pub trait $name {
                fn $method $parameters -> $result;
            }

            impl $name for $ty {
                fn $method $parameters -> $result $body
            }
        };
    }

    extend!(Backwards for Array1<f32>: iter(&self) -> ndarray::iter::Iter<'_, f32, ndarray::Ix1> {
        self.slice(ndarray::s![..;-1]).into_iter()
    });
    extend!(Flipped for Array2<f32>: row_mut(&mut self, at: usize) -> ArrayViewMut1<'_, f32> {
        self.column_mut(at)
    });
    extend!(Doubled for Array2<f32>: sum(&self) -> f32 { 2.0 * self.view().sum() });
    extend!(Padded for ArrayView2<'_, f32>: nrows(self) -> usize { self.dim().0 + 2 });
}

use extensions::{Backwards, Doubled, Flipped, Padded};

#[parallel]
fn in_the_for_line(out: &mut [f32], line: &Array1<f32>) {
    #[parallel_for]
    for (i, &x) in line.iter().enumerate() {
        out[i] = x;
    }
}

#[parallel]
fn on_a_written_array(table: &mut Array2<f32>) {
    #[parallel_for]
    for i in 0..2 {
        table.row_mut(i).fill(i as f32);
    }
}

#[target]
fn in_a_kernel(out: &mut [f32], table: &Array2<f32>, view: ArrayView2<f32>) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = table.sum() + view.nrows() as f32;
    }
}

fn main() {}
