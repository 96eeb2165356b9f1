//! A loop's inputs, as a device gets them.

use crate::contenders::Number;
use bytemuck::{Pod, bytes_of};
use omp::{DeviceCopy, Resident};

/// Keeps an array present until it is dropped.
pub trait Mapping {}

impl<T: DeviceCopy> Mapping for Resident<&[T]> {}

/// A slice or a number that a loop reads.
pub trait Argument {
    /// Copies a slice to the default device.
    fn map(&self) -> Option<Box<dyn Mapping + '_>>;

    /// The arguments that the CUDA kernel gets for it. A slice must be present.
    fn words(&self) -> Vec<u64>;
}

impl<T: DeviceCopy> Argument for &[T] {
    fn map(&self) -> Option<Box<dyn Mapping + '_>> {
        Some(Box::new(Resident::to(*self)))
    }

    fn words(&self) -> Vec<u64> {
        let start = omp::default_device().pointer(self).expect("the inputs are present");
        vec![start.addr() as u64, word(self.len())]
    }
}

macro_rules! by_value {
    ($($number:ty)*) => {$(
        impl Argument for $number {
            fn map(&self) -> Option<Box<dyn Mapping + '_>> {
                None
            }

            fn words(&self) -> Vec<u64> {
                vec![word(*self)]
            }
        }
    )*};
}

by_value!(usize i32 u32 i64 u64 f32 f64);

/// A word that starts with the number's bytes in C.
pub fn word<N: Number<C: Pod>>(number: N) -> u64 {
    let mut bytes = [0; 8];
    bytes[..size_of::<N::C>()].copy_from_slice(bytes_of(&number.to_c()));
    u64::from_ne_bytes(bytes)
}
