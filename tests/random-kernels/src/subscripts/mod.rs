//! Checks a kernel whose subscripts conflict for some inputs. A trace of the serial loop says for which.

mod pattern;
mod trace;

use crate::outcome::{self, Panic};
use crate::{Pair, ROWS, Row, Tally, inputs};
use fastrand::Rng;
use omp::Device;
pub use pattern::{Pattern, Sizes};
use trace::Trace;
pub use trace::{Traced, start_iteration};

/// How many small patterns each kernel gets, before a large one. Each is also twisted.
const SMALL_PATTERNS: usize = 3;
/// How often each pattern is twisted.
const TWISTS: usize = 3;

/// A generated function. It gives its cells, as text.
pub type Subscripted = fn(&Pattern, &[Row]) -> String;

/// How a kernel's races are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    /// By the race check, which may also refuse a twisted pattern that has no conflict.
    AtLaunch,
    /// As the loop runs, and exactly.
    ByClaims,
}

/// The cells, or the message of a panic.
type Outcome = Result<String, String>;

pub(crate) struct Trial<'a> {
    pub functions: Pair<Subscripted>,
    pub check: Check,
    pub device: Device,
    pub tally: &'a mut Tally,
}

impl Trial<'_> {
    pub fn run(mut self, seed: u64) -> Result<(), String> {
        let rng = &mut Rng::with_seed(seed);
        let rows: Vec<_> = (0..ROWS).map(|_| inputs::row(rng)).collect();
        for round in 0..=SMALL_PATTERNS {
            let sides = if round < SMALL_PATTERNS { 1..8 } else { 20..36 };
            let (width, height) = (rng.usize(sides.clone()), rng.usize(sides));
            let mut sound = Pattern::sound(rng, width, height);
            for _ in 0..TWISTS {
                self.compare(&sound.clone().twisted(rng), &rows, false)?;
            }
            // The cells just suffice, or in one round the last few are missing.
            let missing = if round == 1 { rng.usize(1..4) } else { 0 };
            sound.len = self.trace(&sound, &rows).1.extent().saturating_sub(missing);
            self.compare(&sound, &rows, true)?;
        }
        Ok(())
    }

    fn trace(&self, pattern: &Pattern, rows: &[Row]) -> (Outcome, Trace) {
        (call(self.functions.serial, pattern, rows), Trace::take())
    }

    fn compare(&mut self, pattern: &Pattern, rows: &[Row], is_sound: bool) -> Result<(), String> {
        let (serial, trace) = self.trace(pattern, rows);
        let (device, launches) = (self.device, self.device.stats().launches);
        let marked = device.install(|| call(self.functions.marked, pattern, rows));
        let ran = device.stats().launches > launches;
        let says =
            |words| marked.as_ref().is_err_and(|it| it.starts_with("omp: ") && it.contains(words));
        let conflicts = trace.has_conflict();
        let tally = &mut *self.tally;
        let (is_right, count) = match self.check {
            _ if is_sound => (!conflicts && ran && marked == serial, &mut tally.without_conflicts),
            Check::ByClaims if conflicts => {
                let named = marked.as_ref().err().and_then(|message| named_conflict(message));
                let is_real =
                    named.is_some_and(|(cell, iterations)| trace.is_conflict(cell, iterations));
                (is_real, &mut tally.conflicts_named)
            }
            // Offload is mandatory on a device, and the host runs the loop serially.
            Check::AtLaunch if conflicts && device.is_host() => {
                (marked == serial, &mut tally.races)
            }
            Check::AtLaunch if conflicts => (says("race") && !ran, &mut tally.races),
            Check::AtLaunch if says("race") => (!ran, &mut tally.unproven),
            _ => (marked == serial, &mut tally.without_conflicts),
        };
        *count += 1;
        let [marked, serial] = [marked, serial].map(|it| format!("{it:?}"));
        let pattern = format!("{pattern:?}");
        is_right.then_some(()).ok_or_else(|| {
            format!(
                "sound: {is_sound}, conflicts: {conflicts}, ran on the device: {ran}\n  \
                 marked: {marked:.600}\n  serial: {serial:.600}\n  {pattern:.900}"
            )
        })
    }
}

fn call(function: Subscripted, pattern: &Pattern, rows: &[Row]) -> Outcome {
    let message = |panics: Vec<Panic>| panics.into_iter().next().map(|it| it.message);
    outcome::catch(|| function(pattern, rows)).map_err(|it| message(it).unwrap_or_default())
}

/// The cell and the two iterations that a conflict's panic names.
fn named_conflict(message: &str) -> Option<(usize, [usize; 2])> {
    let (first, rest) = message.strip_prefix("omp: iterations ")?.split_once(" and ")?;
    let (second, rest) = rest.split_once(' ')?;
    let (cell, _) = rest.split_once("`cells[")?.1.split_once("]`")?;
    Some((cell.parse().ok()?, [first.parse().ok()?, second.parse().ok()?]))
}
