//! A type's own method hides a trait's, and a name may not be std's.

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
trait Score {
    fn required(&self) -> u32;

    fn provided(&self) -> u32 {
        1
    }

    fn generic<T: omp::Int>(&self, _: T) -> u32 {
        1
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Plain;

#[derive(Clone, Copy, DeviceCopy)]
struct Number<T: omp::Float>(T);

#[derive(Clone, Copy, DeviceCopy)]
struct Wrapper<T>(T);

/// Not `omp::Num`, which integers have too.
trait Num: omp::Float {}

impl Num for f32 {}

#[derive(Clone, Copy, DeviceCopy)]
struct Real<T: Num>(T);

#[derive(DeviceView)]
struct Borrower<'a>(&'a u32);

macro_rules! scores {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[declare_target]
        impl<$($generics)*> Score for $ty {
            fn required(&self) -> u32 {
                1
            }
        }
    )*};
}

scores! {
    [] Plain;
    [T: omp::Float] Number<T>;
    [T: Score + DeviceCopy] Wrapper<T>;
    [T: Num] Real<T>;
    ['a] Borrower<'a>;
}

macro_rules! hide {
    ($([$($generics:tt)*] $ty:ty: $name:ident;)*) => {$(
        impl<$($generics)*> $ty {
            fn $name(&self) -> u32 {
                2
            }
        }
    )*};
}

hide!([] Plain: provided; [T] Wrapper<T>: provided;);
hide!([] Number<f64>: required; [] Borrower<'_>: required;);

#[declare_target]
fn through_a_bound(score: &impl Score) -> u32 {
    score.required() + score.provided()
}

#[declare_target]
trait Digits: Sized {
    fn checked_signed_diff(self, _: u32) -> Option<i32> {
        Some(0)
    }
}

#[declare_target]
impl Digits for u32 {}

#[declare_target]
trait Twice {
    fn twice(&self) -> u32;
}

#[declare_target]
impl<T: Score + DeviceCopy> Twice for T {
    fn twice(&self) -> u32 {
        2 * self.required()
    }
}

hide!([] Plain: twice;);

// A derive may have the name of a trait that provides no method.
use std::prelude::v1::Debug as Twice;

#[derive(Twice)]
struct _Derived;

#[expect(non_camel_case_types)]
#[derive(Clone, Copy, DeviceCopy)]
struct vec2(u32, u32);

#[derive(Clone, Copy, DeviceCopy)]
struct Box(u32);

#[declare_target]
trait Add {
    fn add(self, other: u32) -> u32;
}

#[declare_target]
impl Add for Box {
    fn add(self, other: u32) -> u32 {
        self.0 ^ other
    }
}

#[declare_target]
impl vec2 {
    fn splat(r#in: u32) -> Self {
        Self(r#in, r#in)
    }

    fn r#box(self) -> Box {
        Box::new(self.0 + self.1)
    }
}

#[declare_target]
impl Box {
    fn new(side: u32) -> Self {
        Self(side)
    }
}

macro_rules! override_provided {
    () => {
        fn provided(&self) -> u32 {
            2
        }
    };
}

#[declare_target]
impl Score for Box {
    override_provided!();

    fn required(&self) -> u32 {
        1
    }
}

#[declare_target]
impl std::ops::Not for Box {
    type Output = u32;

    #[cfg(true)]
    fn not(self) -> u32 {
        self.0
    }

    #[cfg(false)]
    fn not(self) -> u32 {
        0
    }
}

each! {
    #[case]
    fn cfg_chooses_an_operators_method(i in 2) -> u32 {
        !Box(i as u32)
    }

    #[case]
    fn what_nothing_hides_runs_on_the_device(i in 1) -> [u32; 4] {
        [
            Plain.required() + Plain.generic(i) + Score::provided(&Plain),
            Wrapper(Plain).required() + Number(1.0f32).provided() + Borrower(&1).provided(),
            through_a_bound(&Plain) + through_a_bound(&Wrapper(Plain)),
            Twice::twice(&Plain) + Real(1.0f32).required(),
        ]
    }

    #[case]
    fn types_and_traits_may_be_named_like_stds(i in 4) -> u32 {
        vec2::splat(i as u32).r#box().add(3)
    }
}

refused! {
    an_override_that_a_macro_writes: Box(0).provided() => 2;
    a_provided_method: Plain.provided() => 2;
    a_method_of_one_instance: Number(1.0f64).required() => 2;
    an_impl_with_bounds_of_its_own: Wrapper(Plain).provided() => 2;
    an_impl_with_a_lifetime: Borrower(&1).required() => 2;
    a_method_of_std: 100u32.checked_signed_diff(98).unwrap_or(0) as u32 => 2;
    a_blanket_impl: Plain.twice() => 2;
}
