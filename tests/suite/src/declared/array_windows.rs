//! Marked loops over the windows of `ndarray`'s arrays.

use ndarray::{Array, Array2, ArrayView2, s};
use omp_suite_macros::case;

fn image() -> Array2<f32> {
    Array2::from_shape_fn((23, 41), |(y, x)| ((y * 41 + x) as f32).sqrt())
}

#[case]
fn a_stencil() -> Vec<f32> {
    let (image, mut blurred) = (image(), Array2::zeros((21, 39)));
    #[parallel_for]
    for (out, window) in blurred.iter_mut().zip(image.windows((3, 3))) {
        *out = window.sum() - 8.0 * window[[1, 1]] + window.row(2).sum();
    }
    blurred.into_iter().collect()
}

#[case]
fn of_views_with_any_strides() -> Vec<Vec<f32>> {
    let (image, mut all) = (image(), Vec::new());
    let views: [ArrayView2<f32>; 3] =
        [image.t(), image.slice(s![..;-2, 3..]), image.slice(s![.., ..;-1])];
    for (view, size) in views.into_iter().flat_map(|it| [1, 9, 41, 50].map(|size| (it, size))) {
        let mut sums = vec![0.0; view.len()];
        #[parallel_for]
        for (i, window) in view.windows([2, size]).into_iter().enumerate() {
            sums[i] = window.sum() + window[[1, 0]];
        }
        all.push(sums);
    }
    all
}

#[case]
fn in_three_dimensions() -> u32 {
    let (cube, mut most) =
        (Array::from_shape_fn((5, 6, 7), |(z, y, x)| ((z * y) ^ x) as u32), 0u32);
    #[parallel_for(reduction(max: most))]
    for window in cube.windows((2, 3, 4)) {
        most = most.max(window.iter().fold(0, |hash, &it| (hash * 3 + it) % 1009));
    }
    most
}
