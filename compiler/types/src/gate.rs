//! Lets one cause draw one compile error in a kernel, however often the kernel meets it.
//!
//! Each check that may fail goes through a [`Gate`]. Gates for one cause share a *flag*, which is a
//! slot that is still empty. The first gate whose check fails fills the flag with its own number, and
//! reports the error. That number rules out the same case for the other gates, so method lookup takes
//! them to one that says nothing.

use crate::witness::{Slot, never, slot};
use std::marker::PhantomData;
use std::ops::Deref;

/// Something that a kernel needs, such as the description of a type.
pub trait Need {
    /// What a successful check gives.
    type Output;

    /// Replaces a failed check that says nothing. Another error normally stops the build. This one
    /// does if none did, since rustc evaluates it only when it generates the code.
    fn unmet() -> Self::Output {
        const { panic!("a kernel uses a type that isn't available on a device") }
    }
}

/// A [`Need`] that is met.
pub trait Met: Need {
    /// Gives what was needed.
    fn output(self) -> Self::Output;
}

/// A [`Need`] whose failure is reported in another place, so the kernel need not report it.
pub trait ReportedElsewhere: Need {}

/// The content of a flag after the gate `NUMBER` has reported an error.
pub struct Raised<const NUMBER: u32>;

/// The content of a flag whose gates have reported nothing, and now won't.
pub struct Quiet;

/// The check of `N`. By autoref specialization, a call picks the first that applies of [`Pass`],
/// [`Excuse`], a trait of [`reports!`](crate::reports), and [`Silent`].
pub struct Gate<const NUMBER: u32, Flag, N>(pub Slot<Flag>, pub N);

/// The case of [`Gate`] for a need that is met.
pub trait Pass<N: Need> {
    /// See [`Gate`].
    fn checked_for_a_kernel(self) -> N::Output;
}

impl<const NUMBER: u32, Flag, N: Met> Pass<N> for Gate<NUMBER, Flag, N> {
    #[inline(always)]
    fn checked_for_a_kernel(self) -> N::Output {
        self.1.output()
    }
}

/// The case of [`Gate`] that quiets the flag.
pub trait Excuse<N: Need> {
    /// See [`Gate`].
    fn checked_for_a_kernel(&self) -> N::Output {
        N::unmet()
    }
}

impl<const NUMBER: u32, N: ReportedElsewhere> Excuse<N> for Gate<NUMBER, Quiet, N> {}

/// Declares the cases of [`Gate`] that raise the flag. Each is a trait whose method has the bound
/// that fails, so that the error is that bound's own.
#[doc(hidden)]
#[macro_export]
macro_rules! reports {
    ($(
        $name:ident [$($parameters:tt)*] where [$($bound:tt)*] {
            $($(#[$condition:meta])* impl[$($generics:tt)*] [$($arguments:tt)*] for $need:ty;)*
        }
    )*) => {$(
        #[doc = concat!("The case of a gate that reports `", stringify!($($bound)*), "`.")]
        pub trait $name<N: $crate::gate::Need, $($parameters)*> {
            /// Never runs, since its bound fails.
            fn checked_for_a_kernel(&mut self) -> N::Output where $($bound)* {
                $crate::witness::never()
            }
        }

        $($(#[$condition])* impl<$($generics)*, const NUMBER: u32> $name<$need, $($arguments)*>
            for $crate::gate::Gate<NUMBER, $crate::gate::Raised<NUMBER>, $need> {})*
    )*};
}

/// Where method lookup goes on if no other case of [`Gate`] applies.
pub struct Silent<N>(PhantomData<N>);

impl<const NUMBER: u32, Flag, N> Deref for Gate<NUMBER, Flag, N> {
    type Target = Silent<N>;

    fn deref(&self) -> &Silent<N> {
        &Silent(PhantomData)
    }
}

impl<N: Need> Silent<N> {
    /// See [`Gate`].
    pub fn checked_for_a_kernel(&self) -> N::Output {
        N::unmet()
    }
}

/// What fills the slot of a callee that rustc has failed to find.
pub struct Missing;

/// Quiets the flag if both it and the gate's slot are still empty. With a `Slot<Missing>`, that
/// fills a flag which no gate has, as inference requires.
pub trait QuietIfEmpty: Sized {
    /// See the trait.
    #[inline(always)]
    fn quiet_if_empty(self) {}
}

impl<const NUMBER: u32> QuietIfEmpty for Gate<NUMBER, Quiet, Slot<Missing>> {}

/// The fallback that method lookup finds when [`QuietIfEmpty`] doesn't apply.
pub trait AlreadyFilled {
    /// Does nothing.
    #[inline(always)]
    fn quiet_if_empty(&self) {}
}

impl<const NUMBER: u32, Flag, N> AlreadyFilled for Gate<NUMBER, Flag, N> {}

/// The content of a flag whose gates have all passed.
pub struct Clear;

/// Closes the flag of a loop's captures, if it is still empty.
pub trait AfterSuccess: Sized {
    /// The flag for the gates that follow, which is empty.
    #[inline(always)]
    fn next_flag<Flag>(self) -> Slot<Flag> {
        slot()
    }
}

impl AfterSuccess for Slot<Clear> {}

/// The fallback that method lookup finds when [`AfterSuccess`] doesn't apply.
pub trait AfterFailure: Copy {
    /// The same flag, which keeps the gates that follow silent.
    fn next_flag(&self) -> Self {
        *self
    }
}

impl<Flag> AfterFailure for Slot<Flag> {}

/// Implemented for a raised flag. Use it only on a flag that is filled.
pub trait AfterAnError: Sized {
    /// Returns a value whose type can't be inferred. After an error, rustc reports neither that nor
    /// anything about the value's uses.
    fn unless_raised<T, Unknown>(self, _value: T) -> Unknown {
        never()
    }

    /// Raises another flag too.
    fn pass_on(self, _other: Self) {}
}

impl<const NUMBER: u32> AfterAnError for Slot<Raised<NUMBER>> {}

/// The fallback that method lookup finds when [`AfterAnError`] doesn't apply.
pub trait WithoutAnError {
    /// Returns `value`.
    #[inline(always)]
    fn unless_raised<T>(&self, value: T) -> T {
        value
    }

    /// Leaves the other flag as it is.
    #[inline(always)]
    fn pass_on<Other>(&self, _other: Other) {}
}

impl<Flag> WithoutAnError for Slot<Flag> {}

/// The traits whose methods generated code calls on gates and flags.
pub mod methods {
    pub use super::{AfterAnError as _, AfterFailure as _, AfterSuccess as _, WithoutAnError as _};
    pub use super::{AlreadyFilled as _, Excuse as _, Pass as _, QuietIfEmpty as _};
}
