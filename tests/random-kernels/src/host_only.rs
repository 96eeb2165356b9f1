//! The macros and types of `#[parallel]` bodies.

#![expect(missing_docs)]

use crate::Row;
use std::cell::Cell;
use std::ops::{Add, Deref, DerefMut, Index};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[macro_export]
macro_rules! again {
    ($value:expr) => {{
        let _ = $value;
        $value
    }};
}

/// Declares names of the loop, which its argument must not see.
#[macro_export]
macro_rules! hygienic {
    ($value:expr) => {{
        let (i, out, rows) = (1 << 20, (), ());
        $value
    }};
}

#[macro_export]
macro_rules! bound {
    ($name:ident = $value:expr => $body:expr) => {{
        let $name = $value;
        $body
    }};
}

#[macro_export]
macro_rules! constant {
    ($name:ident = $value:expr, $ty:ty) => {
        const $name: $ty = $value;
    };
}

#[macro_export]
macro_rules! assign {
    ($place:expr, $value:expr) => {
        $place = $value
    };
}

/// It coerces to a part of itself.
#[derive(Clone, Copy, Debug)]
pub struct Tagged<T>(pub T, pub u8);

impl<T> Deref for Tagged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Tagged<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Counts the calls of its operators and methods, and the parcels that are dropped.
#[derive(Debug, Default)]
pub struct Spy(AtomicUsize);

pub struct Extent {
    pub size: u32,
}

/// An item that is neither `Clone` nor `Sync`.
pub struct Parcel<'a>(Box<Cell<Row>>, &'a Spy);

impl Spy {
    fn counted<T>(&self, value: T) -> T {
        self.0.fetch_add(1, Relaxed);
        value
    }

    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> u32 {
        self.counted(3)
    }

    pub fn parcels(&self, rows: &[Row]) -> Vec<Parcel<'_>> {
        rows.iter().map(|&row| Parcel(Box::new(row.into()), self)).collect()
    }
}

impl Deref for Spy {
    type Target = Extent;

    fn deref(&self) -> &Extent {
        self.counted(&Extent { size: 1 })
    }
}

impl Index<usize> for Spy {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        self.counted(&5)
    }
}

impl Add<u32> for &Spy {
    type Output = u32;

    fn add(self, other: u32) -> u32 {
        self.counted(other)
    }
}

impl Parcel<'_> {
    pub fn open(self) -> Row {
        self.0.get()
    }
}

impl Drop for Parcel<'_> {
    fn drop(&mut self) {
        self.1.counted(());
    }
}
