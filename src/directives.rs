//! The directives, and the attributes that turn them on.

/// Turns on the directives in a function or a method. Its marked loops run on the
/// [default device](crate::default_device), and every other statement is ordinary host Rust.
///
/// ```
/// use omp::prelude::*;
///
/// #[target]
/// fn dot(a: &[f32], b: &[f32]) -> f32 {
///     let mut sum = 0.0;
///     #[parallel_for(reduction(+: sum))]
///     for i in 0..a.len() {
///         sum += a[i] * b[i];
///     }
///     sum
/// }
///
/// assert_eq!(dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
/// ```
///
/// The [crate's documentation](crate) lists the directives and their clauses.
///
pub use omp_macros::target;

/// Like [`target`], but marked loops run on host threads only. They may then hold any thread-safe
/// Rust, over any element type.
///
/// ```
/// use omp::prelude::*;
///
/// #[parallel]
/// fn label(names: &mut [String]) {
///     #[parallel_for]
///     for (row, name) in names.iter_mut().enumerate() {
///         *name = format!("row {row}");
///     }
/// }
///
/// let mut names = vec![String::new(); 3];
/// label(&mut names);
/// assert_eq!(names[2], "row 2");
/// ```
///
/// There is no device here, so `map`, `device` and data regions do nothing, and `if(false)` runs a
/// loop on the calling thread.
///
pub use omp_macros::parallel;

/// Runs the iterations of a `for` loop in parallel. See [the crate's documentation](crate#loops).
///
pub use omp_macros::parallel_for;

/// Gives each iteration of a `for` loop to a team. See [the crate's documentation](crate#teams).
///
pub use omp_macros::teams_distribute;

/// Keeps arrays on the device for a block. See [the crate's documentation](crate#data).
///
pub use omp_macros::target_data;

/// Runs each statement of a block as a parallel loop. See [the crate's documentation](crate#data).
///
pub use omp_macros::kernels;

/// Runs a block on one device thread. See [the crate's documentation](crate#data).
///
pub use omp_macros::serial;

/// Makes a statement indivisible. See [the crate's documentation](crate#atomics).
///
pub use omp_macros::atomic;
