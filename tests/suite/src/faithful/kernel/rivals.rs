//! A marked trait's method runs unless the type has one of its own, wherever that is written.

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;

#[derive(Clone, Copy, DeviceCopy)]
struct Row<const N: usize>([u32; N]);

#[derive(Clone, Copy, DeviceCopy)]
struct Cell<T>(T);

mod marked {
    use super::{Cell, Row};
    use omp::prelude::*;

    #[declare_target]
    pub trait Probe {
        fn private(&self) -> u32 {
            1
        }

        fn partial(&self) -> u32 {
            1
        }

        fn scaled<const BY: u32>(&self) -> u32 {
            BY
        }
    }

    #[declare_target]
    impl<const N: usize> Probe for Row<N> {}

    #[declare_target]
    impl<T> Probe for Cell<T> where T: DeviceCopy + Into<u64> {}
}
use marked::Probe;

impl Row<3> {
    fn private(&self) -> u32 {
        2
    }
}

trait Small {}

impl Small for u8 {}

type Alias<T> = Cell<T>;

impl<T: Small> Alias<T> {
    fn partial(&self) -> u32 {
        2
    }
}

macro_rules! lengths {
    ($($ty:ty),*) => {$(
        impl $ty {
            pub fn partial(&self) -> u32 {
                2
            }
        }
    )*};
}

lengths!(Row<2>);

#[declare_target]
trait Size: Sized {
    fn size(&self) -> usize {
        size_of::<Self>()
    }

    fn size_by_value(self) -> usize {
        size_of::<Self>()
    }

    fn checked_signed_diff(self, _: u32) -> Option<i32> {
        Some(1)
    }
}

#[declare_target]
impl<T: Copy> Size for T {}

/// `partition_point` and `zip` are generic methods of std's.
#[declare_target]
trait Search {
    fn partition_point(&self, limit: u32) -> u32;

    fn zip(&self, _: Option<u32>) -> Option<(u32, u32)> {
        None
    }
}

#[declare_target]
impl Search for [u32] {
    fn partition_point(&self, limit: u32) -> u32 {
        self[0].min(limit)
    }
}

#[declare_target]
impl Search for Option<u32> {
    fn partition_point(&self, limit: u32) -> u32 {
        limit
    }
}

#[declare_target]
trait Pair: Sized {
    fn transpose(self) -> Result<Option<u32>, u32> {
        Ok(None)
    }
}

#[declare_target]
impl Pair for Option<Result<u32, u32>> {}

each! {
    #[case]
    fn blanket_and_generic_methods_run_on_the_device(i in 2) -> [u32; 3] {
        [Cell(i as u32).scaled::<3>() + Cell(1u8).private(), Row([1; 3]).checked_signed_diff(98).unwrap_or(0) as u32, 1f32.checked_signed_diff(98).unwrap_or(0) as u32]
    }

    #[case]
    fn a_receiver_chooses_between_a_type_and_its_reference(i in 1) -> [usize; 4] {
        let (row, borrowed) = (Row([i as u32; 3]), &Row([0; 3]));
        [row.size(), borrowed.size(), row.size_by_value(), borrowed.size_by_value()]
    }

    #[case]
    fn a_trait_may_have_the_name_of_a_generic_method_of_std(i in 3) -> u32 {
        Some(1).partition_point(i as u32)
    }
}

refused! {
    a_method_that_the_impl_cannot_see: Row([0; 3]).private() => 2;
    a_method_for_some_bounds: Cell(0u8).partial() => 2;
    a_method_that_a_macro_writes_for_some_lengths: Row([0; 2]).partial() => 2;
    a_method_of_std_under_a_blanket_impl: 100u32.checked_signed_diff(98).unwrap_or(0) as u32 => 2;
    a_method_of_option: Some(Ok::<u32, u32>(2)).transpose().unwrap().unwrap_or(0) => 2;
}
