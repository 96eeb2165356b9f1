//! The operators of all of a loop's accumulators as one type, and the size of a reduction's blocks.

use crate::Operator;
use crate::lanes::{AlignedLanes, LANES};
use omp_backend::thresholds::{Crossing, Threshold};
use std::mem::offset_of;

/// The most blocks in a long reduction, and in a short one.
const MOST_BLOCKS: Threshold = Threshold { real: 1024, lowered: 16 };
const FEW_BLOCKS: Threshold = Threshold { real: 32, lowered: 4 };
/// A block of this many cheap iterations costs much more than folding its lanes.
const AMPLE_BLOCK: Threshold = Threshold { real: 4096, lowered: 8 };

/// How a reduction may be regrouped and still give the same bits on every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// In any way, as with integers.
    Free,
    /// Into fixed blocks of interleaved lanes. The operator commutes but rounds, as with floats.
    Lanes,
    /// Into fixed blocks, with all operands in order.
    Blocks,
}

/// A list `(Op0, (Op1, ()))` of the operators of the accumulators `(T0, (T1, ()))`.
pub trait Reducer<A> {
    /// The strictest grouping among the operators.
    const GROUPING: Grouping;

    /// One array for each accumulator, so that neighbouring lanes fill a vector.
    #[doc(hidden)]
    type Lanes: Copy;

    /// Every operator's identity.
    fn identity() -> A;

    /// Combines the results of earlier and later iterations.
    fn combine(earlier: A, later: A) -> A;

    /// Whether every operator [`splits`](Operator::splits) a total with this start.
    fn splits(originals: &A) -> bool;

    #[doc(hidden)]
    fn lanes() -> Self::Lanes;

    #[doc(hidden)]
    fn load(lanes: &Self::Lanes, lane: usize) -> A;

    #[doc(hidden)]
    fn store(lanes: &mut Self::Lanes, lane: usize, value: A);

    /// The address of the lanes of the accumulator that has `later` others after it.
    #[doc(hidden)]
    fn address(lanes: *mut Self::Lanes, later: usize) -> *mut u8;

    /// The bytes of that accumulator itself.
    #[doc(hidden)]
    fn field(totals: *mut A, later: usize) -> *mut [u8];

    /// The number of accumulators.
    const LEN: usize;
}

impl Reducer<()> for () {
    const GROUPING: Grouping = Grouping::Free;
    type Lanes = ();

    #[inline(always)]
    fn identity() {}

    #[inline(always)]
    fn combine((): (), (): ()) {}

    #[inline(always)]
    fn splits((): &()) -> bool {
        true
    }

    #[inline(always)]
    fn lanes() {}

    #[inline(always)]
    fn load((): &(), _: usize) {}

    #[inline(always)]
    fn store((): &mut (), _: usize, (): ()) {}

    fn address(_: *mut (), _: usize) -> *mut u8 {
        unreachable!("the loop has no such accumulator")
    }

    fn field(_: *mut (), _: usize) -> *mut [u8] {
        unreachable!("the loop has no such accumulator")
    }

    const LEN: usize = 0;
}

impl<T: Copy, A, O: Operator<T>, R: Reducer<A>> Reducer<(T, A)> for (O, R) {
    const GROUPING: Grouping =
        if O::GROUPING as u8 > R::GROUPING as u8 { O::GROUPING } else { R::GROUPING };
    type Lanes = (AlignedLanes<T, LANES>, R::Lanes);

    // Without optimization, each inlined call has stack slots of its own for all its operands.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn identity() -> (T, A) {
        (O::IDENTITY, R::identity())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn combine(earlier: (T, A), later: (T, A)) -> (T, A) {
        (O::combine(earlier.0, later.0), R::combine(earlier.1, later.1))
    }

    #[inline]
    fn splits(originals: &(T, A)) -> bool {
        O::splits(originals.0) && R::splits(&originals.1)
    }

    #[inline(always)]
    fn lanes() -> Self::Lanes {
        (AlignedLanes([O::IDENTITY; LANES]), R::lanes())
    }

    #[inline(always)]
    fn load(lanes: &Self::Lanes, lane: usize) -> (T, A) {
        (lanes.0.0[lane], R::load(&lanes.1, lane))
    }

    #[inline(always)]
    fn store(lanes: &mut Self::Lanes, lane: usize, value: (T, A)) {
        lanes.0.0[lane] = value.0;
        R::store(&mut lanes.1, lane, value.1);
    }

    #[inline]
    fn address(lanes: *mut Self::Lanes, later: usize) -> *mut u8 {
        match later == R::LEN {
            true => lanes.wrapping_byte_add(offset_of!(Self::Lanes, 0)).cast(),
            false => R::address(lanes.wrapping_byte_add(offset_of!(Self::Lanes, 1)).cast(), later),
        }
    }

    #[inline]
    fn field(totals: *mut (T, A), later: usize) -> *mut [u8] {
        let own = totals.wrapping_byte_add(offset_of!((T, A), 0)).cast();
        match later == R::LEN {
            true => std::ptr::slice_from_raw_parts_mut(own, size_of::<T>()),
            false => R::field(totals.wrapping_byte_add(offset_of!((T, A), 1)).cast(), later),
        }
    }

    const LEN: usize = 1 + R::LEN;
}

/// The iterations in each block of a reduction that can't be regrouped freely.
///
/// A block is the least that a thread can take, and each costs a fold of its lanes.
#[inline]
pub(crate) fn block_size(iterations: u64, is_steady: bool) -> u64 {
    let size = match iterations {
        _ if is_steady => iterations.div_ceil(MOST_BLOCKS.get()).max(AMPLE_BLOCK.get()),
        _ if iterations <= AMPLE_BLOCK.get() => iterations.div_ceil(FEW_BLOCKS.get()),
        _ => iterations
            .div_ceil(2 * FEW_BLOCKS.get())
            .min(AMPLE_BLOCK.get())
            .max(iterations.div_ceil(MOST_BLOCKS.get())),
    };
    Crossing::ReducedBlocks.note(is_steady && iterations > size);
    if size >= LANES as u64 / 2 { size.next_multiple_of(LANES as u64) } else { size }
}
