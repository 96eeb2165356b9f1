//! The attributes and derives that make a program's own functions and types usable in kernels.

/// Makes a function, an `impl`, a trait or a whole inline module usable in kernels of any crate.
///
/// The item stays ordinary Rust. Its bodies may contain what a kernel may, and may recurse to a
/// depth that a constant bounds.
///
/// ```
/// use omp::prelude::*;
///
/// #[declare_target]
/// fn horner<const N: usize>(coefficients: &[f32; N], x: f32) -> f32 {
///     coefficients.iter().rev().fold(0.0, |sum, c| sum * x + c)
/// }
///
/// assert_eq!(horner(&[1.0, 2.0, 3.0], 2.0), 17.0);
/// ```
///
/// Inside a `#[target]` function, it also stands on a closure, as in
/// `integrate(#[declare_target] move |x| scale * x)`. The loops of another `#[target]` function can
/// then call that closure on a device, through a plain `impl Fn`.
///
/// - On an `impl` it marks every method, so keep host-only methods in a second `impl`.
/// - On a `mod` it marks every function, `impl` and trait. It derives `DeviceCopy` for the types
///   that derive `Copy`, and `DeviceView` for the other structs.
/// - Operators, `Index`, `From`, `TryFrom`, `Sum`, `Product`, `PartialEq`, `PartialOrd`, `Clone`
///   and `Default` are marked on their `impl`.
/// - For a trait of your own, mark both the trait and each `impl` that kernels use.
/// - If a type has an inherent method and a marked trait's method of one name, mark both. A loop
///   that calls an unmarked one stays on the host.
/// - The functions and types that a marked function declares in its body are marked with it.
/// - The methods of numbers on a type parameter need the bound [`Num`](crate::Num),
///   [`Float`](crate::Float) or [`Int`](crate::Int).
///
/// # A function with the name of a module
///
/// A marked function also declares a hidden type with the function's name, which clashes with a
/// module or a crate of that name. For a module, put the function in that module, write
/// `#[declare_target(module)]`, and have kernels call it through the re-export:
///
/// ```
/// mod smooth {
///     #[omp::declare_target(module)]
///     pub fn smooth(x: f32) -> f32 {
///         x * x * (3.0 - 2.0 * x)
///     }
/// }
/// use smooth::smooth;
///
/// #[omp::declare_target]
/// fn twice(x: f32) -> f32 {
///     smooth(smooth(x))
/// }
/// # fn main() { assert_eq!(twice(0.5), 0.5); }
/// ```
#[doc(inline)]
pub use omp_macros::declare_target;

/// Makes a `Copy` struct or enum a value and an array element in kernels.
///
/// The layout is Rust's own, so no `repr(C)` is needed. Every field must be `DeviceCopy`. An enum
/// with fields can't choose its discriminants.
///
/// ```
/// use omp::prelude::*;
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// enum Phase {
///     Solid,
///     Liquid { viscosity: f32 },
/// }
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// struct Cell {
///     phase: Phase,
///     velocity: [f64; 3],
/// }
///
/// let phase = Phase::Liquid { viscosity: 0.9 };
/// let cells = Mapped::to(vec![Cell { phase, velocity: [0.0; 3] }; 100]);
/// assert_eq!(cells.len(), 100);
/// ```
#[doc(inline)]
pub use omp_macros::DeviceCopy;

/// Lets kernels read a struct that holds vectors, through `&` and its `#[declare_target]` methods.
///
/// Derive it also for the type of a kernel's local variable that is not `Copy`, such as a random
/// number generator. A kernel can read a slice of such structs, which each launch copies.
///
/// A field whose type kernels can't use stays on the host, and so does one with `#[omp(skip)]`.
/// `map(to: mesh)` maps all the other arrays.
///
/// ```
/// use omp::prelude::*;
///
/// #[derive(DeviceView)]
/// struct Graph {
///     starts: Vec<usize>,
///     edges: Vec<u32>,
///     name: String,
/// }
///
/// #[declare_target]
/// impl Graph {
///     fn neighbours(&self, node: usize) -> &[u32] {
///         &self.edges[self.starts[node]..self.starts[node + 1]]
///     }
/// }
///
/// let graph = Graph { starts: vec![0, 1, 2], edges: vec![1, 0], name: "pair".into() };
/// assert_eq!(graph.neighbours(0), [1], "in {}", graph.name);
/// ```
#[doc(inline)]
pub use omp_macros::DeviceView;
