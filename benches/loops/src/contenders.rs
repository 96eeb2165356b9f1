//! What `#[contenders]` makes of a loop.

use crate::device::Argument;

/// A C or ISPC function whose parameters are not known here.
pub type Function = unsafe extern "C" fn();

/// Runs a loop once, and overwrites all of the slice.
pub type Version<'a, T> = Box<dyn Fn(&mut [T]) + 'a>;

/// The Rust contenders.
pub struct Versions<'a, T> {
    pub ours: Version<'a, T>,
    pub fast_math: Option<Version<'a, T>>,
    pub serial: Version<'a, T>,
    pub rayon: Version<'a, T>,
}

/// A loop's inputs, which each contender can be run on. `T` is an element of the output.
pub trait Contenders<T>: Sync {
    fn rust(&self) -> Versions<'_, T>;

    /// The arguments of `run` that follow the output.
    fn arguments(&self) -> Vec<&dyn Argument>;

    /// Runs the `n` iterations of the outer loop.
    ///
    /// # Safety
    /// `function` is this loop's C function, and `out` has room for what those iterations write.
    unsafe fn call_c(&self, function: Function, n: i32, out: *mut T);

    /// Runs the iterations `begin..end` of the outer loop.
    ///
    /// # Safety
    /// `function` is this loop's ISPC function. `out` is the start of the whole output, and nothing
    /// else uses the elements of those iterations.
    unsafe fn call_ispc(&self, function: Function, begin: i32, end: i32, out: *mut T);
}

/// A number that a loop takes as an argument.
pub trait Number {
    /// Its type in C and ISPC.
    type C;

    fn to_c(self) -> Self::C;
}

/// The peers index with 32 bits, which is faster for them.
impl Number for usize {
    type C = i32;

    fn to_c(self) -> i32 {
        i32::try_from(self).expect("the loops' sizes fit in 32 bits")
    }
}

macro_rules! same_in_c {
    ($($number:ty)*) => {$(
        impl Number for $number {
            type C = Self;

            fn to_c(self) -> Self {
                self
            }
        }
    )*};
}

same_in_c!(i32 u32 i64 u64 f32 f64);
