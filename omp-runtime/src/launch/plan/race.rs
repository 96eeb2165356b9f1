//! The messages for races that show only with a launch's numbers.

use crate::error::{Error, Result};
use crate::launch::Site;
use crate::runtime::Runtime;
use crate::warning::warn_once;
use omp_lower::Unsupported;
use omp_plan::{Conflict, Step};

/// The line of a loop inside `#[teams_distribute]`, and some accesses to the arrays that it writes.
pub type InnerLoopSite = (u32, &'static [&'static str]);

/// A kernel reports races in a 64-bit mask, whose last bit also stands for all later inner loops.
const LAST_NUMBERED: u32 = u64::BITS - 1;

impl Site {
    /// Warns that the loop runs serially, or fails if fallbacks are forbidden.
    #[cold]
    pub(super) fn report_race(
        &self,
        runtime: &Runtime,
        conflict: Option<Conflict>,
        obstacle: Option<&Unsupported>,
        can_claim: bool,
    ) -> Result<()> {
        let describe = |it: usize| {
            format!("`{}` (line {})", self.table.accesses[it].text, self.table.accesses[it].line)
        };
        let is_unknown = |it: usize| self.table.accesses[it].path.contains(&Step::Unknown);
        let is_computed = conflict.is_some_and(|it| is_unknown(it.write) || is_unknown(it.other));
        let meeting = match (conflict.map(|it| [it.write, it.other].map(describe)), obstacle) {
            (_, Some(obstacle)) if conflict.is_none() || is_computed => {
                format!("its subscripts can't be followed, since {obstacle}")
            }
            (Some([write, other]), _) if write == other => {
                format!("several iterations can write the same element as {write}")
            }
            (Some([write, other]), _) => {
                format!("one iteration's {write} can touch the same element as another's {other}")
            }

            (None, _) => {
                let written =
                    self.captures.iter().filter(|it| it.written).map(|it| format!("`{}`", it.name));
                format!(
                    "one iteration can touch what another writes in {}",
                    written.collect::<Vec<_>>().join(" or ")
                )
            }
        };
        let error = Error::Race { at: self.to_string(), meeting, can_claim };
        if !runtime.may_fall_back() {
            return Err(error);
        }
        warn_once(("race", self.identity()), format_args!("{error} It runs serially."));
        Ok(())
    }

    /// Warns that one thread of a team ran an inner loop alone. The loop stayed on the device, so
    /// this is no fallback, and never an error.
    #[cold]
    pub(in crate::launch) fn report_inner_race(&self, number: u32) {
        let (line, suspects) = self.inner_loops[number as usize];
        let suspects: Vec<_> = suspects.iter().map(|access| format!("`{access}`")).collect();
        let culprit = match &suspects[..] {
            _ if number == LAST_NUMBERED => " or a later one".to_owned(),
            [] => String::new(),
            _ => format!(", with {},", suspects.join(", ")),
        };
        let meeting = format!(
            "an iteration of the inner loop on line {line}{culprit} may touch what another one writes"
        );
        let error = Error::Race { at: self.to_string(), meeting, can_claim: false };
        warn_once(("race", self.identity()), format_args!("{error} It runs serially."));
    }
}
