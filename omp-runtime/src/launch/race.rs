//! Races that only a launch can find.

use super::Site;
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::warning::warn_once;
use omp_plan::Conflict;

/// An access as the user wrote it, and its line.
pub type Spelling = (&'static str, u32);

impl Site {
    #[cold]
    pub(super) fn report_race(&self, runtime: &Runtime, conflict: Conflict) -> Result<()> {
        let accesses =
            [conflict.write, conflict.other].map(|position| &self.table.accesses[position]);
        self.report(runtime, accesses.map(|access| (access.text, access.line)))
    }

    /// For a loop inside `#[teams_distribute]`, whose check is part of the body.
    #[cold]
    pub(super) fn report_inner_race(&self, runtime: &Runtime, number: u32) -> Result<()> {
        self.report(runtime, self.inner_races[number as usize])
    }

    fn report(&self, runtime: &Runtime, accesses: [Spelling; 2]) -> Result<()> {
        let [write, other] = accesses.map(|(text, line)| format!("`{text}` (line {line})"));
        let meeting = match write == other {
            true => format!("several iterations can write the same element as {write}"),
            false => {
                format!("one iteration's {write} can touch the same element as another's {other}")
            }
        };
        let error = Error::Race { at: self.to_string(), meeting };
        if !runtime.may_fall_back() {
            return Err(error);
        }
        warn_once(("race", self.identity()), format_args!("{error} It runs serially."));
        Ok(())
    }
}
