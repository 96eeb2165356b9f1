//! The ranges of a launch's numbers that a device's kernels are compiled for.
//!
//! They show which checks can't fail, and which integers fit 32 bits. The numbers themselves stay
//! out of the code, so launches of different sizes mostly share one kernel.

use crate::Numbers;
use crate::lowered::Argument;
use omp_ir::Range;

/// A range for some of the numbers. Nothing is assumed of the others, and by default of none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assumptions(Vec<(Argument, Range)>);

impl Assumptions {
    /// That all numbers but that of the teams are as in this launch.
    pub fn exactly(numbers: &Numbers<'_>) -> Self {
        let axes = (0..numbers.axes.len())
            .flat_map(|it| [Argument::Start(it), Argument::Step(it), Argument::Count(it)]);
        let all = axes
            .chain([Argument::Iterations])
            .chain((0..numbers.words.len()).map(Argument::Word))
            .chain((0..numbers.lengths.len()).map(Argument::Length));
        Self(all.map(|it| (it, Range::of(numbers.word(it).cast_signed()))).collect())
    }

    /// Whether they hold for a launch.
    pub fn admit(&self, numbers: &Numbers<'_>) -> bool {
        self.0.iter().all(|&(it, range)| range.contains(numbers.word(it).cast_signed()))
    }

    /// Wider ones, which also hold for this launch. A number that has changed is at most known to
    /// be of moderate size, so no number is widened more than twice.
    #[must_use]
    pub fn widened(&self, numbers: &Numbers<'_>) -> Self {
        const MODERATE: Range = Range { lo: 0, hi: (1 << 30) - 1 };
        let widen = |&(argument, range): &(Argument, Range)| {
            let both = range.join(Range::of(numbers.word(argument).cast_signed()));
            let wider = [range, MODERATE].into_iter().find(|&it| both.is_within(it))?;
            Some((argument, wider))
        };
        Self(self.0.iter().filter_map(widen).collect())
    }

    pub(crate) fn range(&self, argument: Argument) -> Range {
        self.0.iter().find(|it| it.0 == argument).map_or(Range::ANY, |it| it.1)
    }

    /// Adds those of another kernel of the same request.
    pub(crate) fn include(&mut self, other: &Self) {
        let more: Vec<_> = other.0.iter().filter(|it| !self.0.contains(it)).copied().collect();
        self.0.extend(more);
    }

    pub(crate) fn retain(&mut self, is_relied_on: impl Fn(Argument) -> bool) {
        self.0.retain(|it| is_relied_on(it.0));
    }
}
