//! std's traits on types of the user's: derived, marked, or left to the host.

#![allow(clippy::clone_on_copy, clippy::needless_borrow, reason = "a clone is not a copy here")]

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;
use std::ops::Deref;

/// Each clone is one older, all of an age are equal, and the default is 1.
#[derive(Copy, DeviceCopy)]
struct Marked(u32, u32);

#[declare_target]
#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Marked {
    fn clone(&self) -> Self {
        Self(self.0 + 1, self.1)
    }
}

#[declare_target]
impl PartialEq for Marked {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[declare_target]
impl Default for Marked {
    fn default() -> Self {
        Self(1, 0)
    }
}

#[declare_target]
impl Marked {
    fn zero() -> Self {
        Self(0, 40)
    }
}

#[derive(PartialEq)]
// The derives may be spread out.
#[derive(Copy, DeviceCopy, Clone, Default)]
struct Holder(Marked);

macro_rules! identifier {
    ($(#[$attribute:meta])* struct $name:ident) => {
        #[derive(Clone, Copy)]
        $(#[$attribute])*
        #[derive(DeviceCopy)]
        struct $name(u32);
    };
}

identifier! {
    #[derive(PartialEq)]
    #[cfg_attr(true, derive(Default))]
    struct Generated
}

macro_rules! listed {
    ($($name:ident: $($derive:ident),*;)*) => {$(
        #[derive($($derive,)* DeviceCopy)]
        struct $name(u32);
    )*};
}

listed! {
    Listed: Clone, Copy, Default, PartialEq;
    HalfListed: Clone, Copy;
}

impl PartialEq for HalfListed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[cfg_attr(false, derive(Default))]
#[derive(Clone, Copy, DeviceCopy)]
struct Configured(u32);

impl Default for Configured {
    fn default() -> Self {
        Self(1)
    }
}

/// The same as `Marked`, for the host alone.
#[derive(Copy, DeviceCopy)]
struct Unmarked(u32, u32);

#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Unmarked {
    fn clone(&self) -> Self {
        Self(self.0 + 1, self.1)
    }
}

impl PartialEq for Unmarked {
    fn eq(&self, other: &Self) -> bool {
        (self.0, self.1) == (other.0, other.1) || (self.0, self.1) == (other.1, other.0)
    }
}

impl Default for Unmarked {
    fn default() -> Self {
        Self(1, 0)
    }
}

impl PartialEq<Marked> for Holder {
    fn eq(&self, _: &Marked) -> bool {
        true
    }
}

#[derive(DeviceView)]
struct Guard<'a>(&'a mut u32);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}

#[derive(Clone, Copy, DeviceCopy)]
pub struct Inner {
    len: u32,
}

mod sealed {
    use super::{Deref, DeviceCopy, Inner};

    #[derive(Clone, Copy, DeviceCopy)]
    pub struct Outer {
        len: u32,
        pub(super) inner: Inner,
    }

    impl Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.inner
        }
    }

    #[omp::declare_target]
    impl Outer {
        pub fn own_len(&self) -> u32 {
            self.len
        }
    }

    pub const OUTER: Outer = Outer { len: 1, inner: Inner { len: 2 } };
}
use sealed::OUTER;

#[declare_target]
fn len_of(inner: &Inner) -> u32 {
    inner.len
}

each! {
    #[case]
    fn a_macro_may_be_given_derives(i in 2) -> bool {
        Generated(i as u32).clone() == Generated::default() && Listed(i as u32).clone() == Listed::default()
    }

    #[case]
    fn marked_traits_run(i in 3) -> (u32, u32, bool) {
        let value = Marked(i as u32, 5);
        let clones = value.clone().0 + (1, Some(value)).clone().1.unwrap().0 + Some(&value).cloned().unwrap().0;
        (clones, Marked::default().0 + Marked::zero().1, Holder(value) == Holder(Marked(1, 9)))
    }

    #[case]
    fn a_type_with_deref_has_its_visible_fields(i in 1) -> u32 {
        OUTER.own_len() + 10 * OUTER.inner.len + i as u32
    }
}

refused! {
    an_unmarked_clone: (&Unmarked(1, 0)).clone().0 => 2;
    a_clone_inside_cloned: [Marked(1, 0)].iter().cloned().map(|it| it.0).sum() => 2;
    a_clone_inside_fill: { let mut all = [Marked(0, 0); 2]; all.fill(Marked(1, 0)); all[0].0 } => 2;
    an_unmarked_equality: u32::from(Unmarked(10, 20) == Unmarked(20, 10)) => 1;
    an_equality_with_another_type: u32::from(Holder(Marked(1, 2)) == Marked(3, 4)) => 1;
    an_equality_that_a_macro_is_not_given: u32::from(HalfListed(1) == HalfListed(2)) => 1;
    an_unmarked_default: Unmarked::default().0 => 1;
    a_derive_that_is_turned_off: Configured::default().0 => 1;
    a_default_inside_a_derived_one: Holder::default().0.0 => 1;
    a_destructor: { let mut drops = 0; { let _guard = Guard(&mut drops); } drops } => 1;
    a_private_field: OUTER.len => 2;
    an_explicit_deref: { let inner = *OUTER; inner.len } => 2;
    a_coerced_argument: len_of(&OUTER) => 2;
    a_coerced_assignment: { let mut inner = &Inner { len: 7 }; let before = inner.len; inner = &OUTER; before + inner.len } => 9;
}
