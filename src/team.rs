//! What the loops inside `#[teams_distribute]` call, on the host and in kernels.

use crate::{DeviceCopy, declare_target};
use omp_host::Operator;

/// The identity of `O`, in the type of the argument.
#[declare_target]
pub fn identity<O: Operator<T>, T: DeviceCopy>(_like: T) -> T {
    O::IDENTITY
}

/// The values of one subscript in a loop nest: `first..first + width`, moved by `steps[d]` for each
/// trip of loop `d`. All of it wraps, as the subscript itself may.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Sweep<const LOOPS: usize> {
    /// The first element in the first trips.
    pub first: usize,
    /// The elements that it covers at a time.
    pub width: usize,
    /// Zero for a loop that it doesn't depend on.
    pub steps: [usize; LOOPS],
}

/// No sum of the numbers that are used below wraps if each is under this.
const LIMIT: u64 = 1 << 56;

/// The loops, as bits, in which two iterations must be at the same trip for the subscripts to meet.
/// That is all of them if they never meet.
///
/// A loop's trips are told apart if its step, and each larger one, exceeds all that the smaller
/// steps can add up to.
#[declare_target]
pub fn pinned<const LOOPS: usize>(
    write: Sweep<LOOPS>,
    other: Sweep<LOOPS>,
    trips: [usize; LOOPS],
) -> u32 {
    let extent = |step: usize, trips: usize| {
        (step as i64).unsigned_abs().saturating_mul(trips.saturating_sub(1) as u64).min(LIMIT)
    };
    // `other - write` lies in `low..=high`, plus what the loops with equal steps add.
    let offset = other.first.wrapping_sub(write.first) as i64;
    let widths = [write.width as u64, other.width as u64];
    let mut largest = offset.unsigned_abs().max(widths[0]).max(widths[1]);
    let mut low = offset.wrapping_sub(widths[0] as i64).wrapping_add(1);
    let mut high = offset.wrapping_add(widths[1] as i64).wrapping_sub(1);
    let mut extents = [0u64; LOOPS];
    for d in 0..LOOPS {
        let (own, others) = (extent(write.steps[d], trips[d]), extent(other.steps[d], trips[d]));
        largest = largest.max(own).max(others);
        if write.steps[d] == other.steps[d] {
            extents[d] = own;
            continue;
        }
        let falls = [(write.steps[d] as i64) < 0, (other.steps[d] as i64) < 0];
        low = low.wrapping_sub((u64::from(!falls[0]) * own + u64::from(falls[1]) * others) as i64);
        high =
            high.wrapping_add((u64::from(falls[0]) * own + u64::from(!falls[1]) * others) as i64);
    }
    if largest >= LIMIT {
        return 0;
    }
    let reach = extents.iter().sum::<u64>() as i64;
    if low > reach || high < -reach {
        return u32::MAX;
    }

    let size = |d: usize| if extents[d] > 0 { (write.steps[d] as i64).unsigned_abs() } else { 0 };
    let mut unclear = 0;
    for d in 0..LOOPS {
        let smaller = (0..LOOPS).filter(|&e| e != d && size(e) <= size(d)).map(|e| extents[e]);
        if size(d) <= low.unsigned_abs().max(high.unsigned_abs()) + smaller.sum::<u64>() {
            unclear = unclear.max(size(d));
        }
    }
    (0..LOOPS).fold(0, |bits, d| bits | u32::from(size(d) > unclear || trips[d] <= 1) << d)
}

#[test]
fn subscripts_that_meet_agree_in_the_pinned_loops() {
    let (mut random, mut proofs) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..20_000 {
        let trips = [(); 3].map(|()| random.usize(1..4));
        let shared = [(); 3].map(|()| random.isize(-12..12) as usize);
        let [write, other] = [(); 2].map(|()| Sweep {
            first: random.usize(0..20).pow(2) / 12,
            width: random.usize(1..3),
            steps: shared
                .map(|step| if random.u8(..8) == 0 { random.isize(-3..3) as usize } else { step }),
        });
        let elements = |sweep: Sweep<3>| {
            (0..27 * sweep.width).filter_map(move |k| {
                let at = [k % 3, k / 3 % 3, k / 9 % 3];
                let moved = (0..3).map(|d| sweep.steps[d] as isize * at[d] as isize).sum::<isize>();
                (0..3)
                    .all(|d| at[d] < trips[d])
                    .then_some((at, (sweep.first + k / 27) as isize + moved))
            })
        };
        let bits = pinned(write, other, trips);
        proofs += usize::from(bits & 7 == 7);
        for (here, element) in elements(write) {
            for (there, _) in elements(other).filter(|&(_, other)| other == element) {
                assert!(
                    bits != u32::MAX && (0..3).all(|d| bits >> d & 1 == 0 || here[d] == there[d])
                );
            }
        }
    }
    assert!(proofs > 5000, "only {proofs} pairs were proved apart");
}
