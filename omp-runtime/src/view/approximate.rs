//! The functions of `fast_math` in the host's closure. Unlike the C library's, they are inlined and
//! have no branch, so a loop that calls them is vectorized.

/// An `f32` whose `exp` and `ln` families are the approximations, so that a call keeps its name.
#[derive(Clone, Copy, Debug)]
pub struct Approximate(pub(super) f32);

macro_rules! methods {
    ($($name:ident)*) => {$(
        #[inline(always)]
        pub fn $name(self) -> f32 {
            omp_math::fast::$name(self.0)
        }
    )*};
}

impl Approximate {
    methods!(exp exp2 ln log2 log10);
}
