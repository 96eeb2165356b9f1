//! The ranges of a launch's numbers that its code is compiled for.
//!
//! Ranges show which indices fit 32-bit lanes, and which checks can't fail. A small number is taken
//! as exact, since it is usually a stride, a radius or a number of dimensions. A launch that leaves
//! the ranges needs new code, for which they are widened, and after a few times they admit anything.

use crate::MAX_TEAMS;
use crate::analysis::Range;
use omp_ir::Kernel;

/// The largest number that is taken as exact.
const EXACT: i64 = 16;
/// The lower bounds of larger ones. They tell whether a row is long enough for a group, and whether
/// a table has an element for every byte.
const LOWER_BOUNDS: [i64; 4] = [256, 128, 32, EXACT + 1];
/// After this many widenings, nothing is assumed.
const MAX_WIDENINGS: u32 = 5;

/// Bounds on a kernel's arguments and on its number of teams.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumptions {
    pub(crate) arguments: Vec<Range>,
    pub(crate) most_teams: u32,
    widenings: u32,
}

impl Assumptions {
    /// Stands for an argument that changes from call to call. Nothing is assumed of it.
    pub const UNKNOWN: u64 = u64::MAX >> 1;

    /// What holds for every launch of `kernel`.
    pub fn none(kernel: &Kernel) -> Self {
        let arguments = vec![Range::ANY; kernel.arguments as usize];
        Self { arguments, most_teams: MAX_TEAMS, widenings: MAX_WIDENINGS }
    }

    /// What holds for launches that are like this one.
    pub fn around(kernel: &Kernel, arguments: &[u64], teams: u32) -> Self {
        let range =
            |(&word, is_integer)| if is_integer { near(word as i64, 1) } else { Range::ANY };
        let arguments = arguments.iter().zip(kernel.integer_arguments()).map(range).collect();
        Self { arguments, most_teams: most_teams(teams, 1), widenings: 0 }
    }

    /// Whether they hold for a launch.
    pub fn admit(&self, arguments: &[u64], teams: u32) -> bool {
        let mut pairs = self.arguments.iter().zip(arguments);
        teams <= self.most_teams && pairs.all(|(range, &word)| range.contains(word as i64))
    }

    /// Wider ones, which also hold for this launch.
    #[must_use]
    pub fn widened(&self, arguments: &[u64], teams: u32) -> Self {
        let widenings = self.widenings + 1;
        let spare_bits = 6 * widenings - 4;
        let widen = |(&range, &word): (&Range, &u64)| match word as i64 {
            _ if widenings >= MAX_WIDENINGS => Range::ANY,
            number if range.contains(number) => range,
            number => {
                let both = range.join(near(number, spare_bits));
                // A small number that has changed is a counter.
                if both.lo <= EXACT {
                    both.join(near(EXACT + 1, spare_bits)).join(Range::of(0))
                } else {
                    both
                }
            }
        };
        let most_teams = match teams <= self.most_teams {
            _ if widenings >= MAX_WIDENINGS => MAX_TEAMS,
            true => self.most_teams,
            false => most_teams(teams, spare_bits),
        };
        Self {
            arguments: self.arguments.iter().zip(arguments).map(widen).collect(),
            most_teams,
            widenings,
        }
    }
}

/// A range around `number`, in which it can double `spare_bits` times.
fn near(number: i64, spare_bits: u32) -> Range {
    if (-EXACT..=EXACT).contains(&number) {
        return Range::of(number);
    }
    let bits = number.unsigned_abs().ilog2() + 1;
    // Growth alone shouldn't cost a number its place in 32 bits.
    let limit = [31, 32].into_iter().find(|&limit| bits <= limit).unwrap_or(u32::MAX);
    let Some(hi) = 1i64.checked_shl((bits + spare_bits).min(limit)).filter(|&it| it > 0) else {
        return Range::ANY;
    };
    Range { lo: LOWER_BOUNDS.into_iter().find(|&it| it <= number).unwrap_or(-hi), hi: hi - 1 }
}

fn most_teams(teams: u32, spare_bits: u32) -> u32 {
    near(i64::from(teams).max(EXACT + 1), spare_bits).hi.min(MAX_TEAMS.into()) as u32
}
