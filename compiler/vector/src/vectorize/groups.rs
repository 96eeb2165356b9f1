//! The loops around a lane loop's body.
//!
//! ```text
//! for each segment:
//!     until it is done:
//!         run the widest fast version, while a group fits and its guards hold
//!         run one group of the next version whose guards hold, or else of the masked version
//! ```

use super::Vectorizer;
use crate::analysis::Version;
use crate::build::Variable;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type};

/// The segment that is running.
#[derive(Clone, Copy)]
pub struct Segment {
    pub counter: Value,
    pub start: Value,
}

/// The numbers of a segment, and the counter's next value in it.
#[derive(Clone, Copy)]
struct Progress {
    start: Value,
    end: Value,
    next: Variable,
}

impl Vectorizer<'_> {
    pub fn lane_loop(&mut self, it: &LaneLoop) {
        let (begin, end) = (self.held(it.begin), self.held(it.end));
        let (done, next) = (self.out.open_block(), self.out.variable(Some(begin)));
        self.jump_at(end, next, done);
        if self.source.kernel.team_size > 1 {
            self.masked_group(it, Progress { start: begin, end, next });
        } else if self.out.is_reachable() {
            let segments = self.out.open_loop_of(next);
            let start = self.out.get(next);
            let segment_end = self.segment_end(it.counter, start, end);
            self.segment(it, Progress { start, end: segment_end, next });
            if segment_end == end {
                self.out.jump(done);
            }
            // The last group may have counted past the end. This also lets the processor start on
            // the next segment early.
            self.out.set(next, segment_end);
            self.jump_at(end, next, done);
            self.out.close_loop(segments);
        }
        self.out.close_block();
        self.enter(1, 1, None);
    }

    fn jump_at(&mut self, end: Value, next: Variable, label: Label) {
        let is_over = self.out.compare(Compare::LeS, end, self.out.get(next));
        self.out.jump_if(is_over, label);
    }

    /// Where the first quotient changes, in any version.
    fn segment_end(&mut self, counter: Value, start: Value, mut end: Value) -> Value {
        self.segment = Some(Segment { counter, start });
        let mut limits = Vec::new();
        for (version, analysis) in self.versions.iter().enumerate() {
            let outside = self.bound.clone();
            self.enter(version, 1, None);
            self.bind(counter, start);
            for &(_, split) in analysis.shapes.splits.iter().filter(|it| it.0 == counter) {
                let following = self.divide_at_start(split);
                if limits.contains(&following) {
                    continue;
                }
                limits.push(following);
                let left = self.out.sub(end, start);
                let others = self.out.binary_with(Binary::Sub, left, 1);
                let others = self.out.cast(others, self.out.element(following));
                let following = self.out.extreme(Special::MinU, following, others);
                let following = self.out.cast(following, Type::I32);
                let last = self.out.add(start, following);
                end = self.out.binary_with(Binary::Add, last, 1);
            }
            self.bound = outside;
        }
        end
    }

    fn segment(&mut self, it: &LaneLoop, progress: Progress) {
        let Progress { end, next, .. } = progress;
        let done = self.out.open_block();
        let steps = self.out.open_loop_of(next);
        if let Some(&lanes) = self.widths.fast.first() {
            let slower = self.out.open_block();
            let groups = self.out.open_loop_of(next);
            self.takes_remarks = true;
            self.fast_group(it, lanes, progress, slower);
            self.jump_at(end, next, done);
            self.out.close_loop(groups);
            self.out.close_block();
        }
        self.takes_remarks = self.widths.fast.is_empty();
        let fence = (!self.widths.fast.is_empty()).then(|| self.out.fence());
        let stepped = self.out.open_block();
        for &lanes in self.widths.fast.iter().skip(1) {
            let slower = self.out.open_block();
            self.fast_group(it, lanes, progress, slower);
            self.out.jump(stepped);
            self.out.close_block();
        }
        self.masked_group(it, progress);
        self.out.close_block();
        fence.inspect(|&fence| self.out.restore_fence(fence));
        self.jump_at(end, next, done);
        self.out.close_loop(steps);
        self.out.close_block();
    }

    /// Runs a full group, or goes to `slower`.
    fn fast_group(
        &mut self,
        it: &LaneLoop,
        lanes: u8,
        Progress { start, end, next }: Progress,
        slower: Label,
    ) {
        let may_repeat = super::repeats::may_repeat(&self.source.function, &it.body);
        let it = self.versions[0].source.function.lane_loop(it.counter);
        let (due, latest) =
            (self.out.get(next), self.out.binary_with(Binary::Sub, end, lanes.into()));
        // If iterations can be repeated, the last group may overlap the one before it.
        let is_short = self.out.compare(Compare::LtS, latest, if may_repeat { start } else { due });
        self.out.jump_if(is_short, slower);
        let first = if may_repeat { self.out.extreme(Special::MinS, due, latest) } else { due };
        self.enter(0, lanes, Some(slower));
        let all = self.out.literal(self.vector_of(Type::Bool), 1);
        self.body(it, first, all);
        let after = self.out.binary_with(Binary::Add, due, lanes.into());
        self.out.set(next, after);
    }

    fn masked_group(&mut self, it: &LaneLoop, Progress { end, next, .. }: Progress) {
        if !self.out.is_reachable() {
            return;
        }
        self.enter(1, self.widths.masked, None);
        let first = self.out.get(next);
        let (left, numbers) =
            (self.out.sub(end, first), self.out.series(self.vector_of(Type::I32), 1));
        let mask = if self.out.constant(left).is_some_and(|it| it.bits >= self.lanes.into()) {
            self.out.literal(self.vector_of(Type::Bool), 1)
        } else {
            let left = self.out.splat(left, self.lanes);
            self.out.compare(Compare::LtS, numbers, left)
        };
        self.body(it, first, mask);
        let after = self.out.binary_with(Binary::Add, first, self.lanes.into());
        let after = self.out.extreme(Special::MinS, after, end);
        self.out.set(next, after);
    }

    fn body(&mut self, it: &LaneLoop, first: Value, mask: Value) {
        // Versions have masks of different types, so each has its own variable.
        let end = self.out.open_block();
        let mask = self.out.resize(mask, self.out.mask_bits);
        self.mask = self.out.variable(Some(mask));
        self.bind(it.counter, first);
        self.region(&it.body);
        self.out.jump(end);
        self.out.close_block();
        self.stop_if_faulted(&it.body);
    }

    fn enter(&mut self, version: usize, lanes: u8, restart: Option<Label>) {
        (self.analysis, self.lanes, self.restart) = (&self.versions[version], lanes, restart);
        self.function = &self.analysis.source.function;
        self.preloaded.clear();
        self.decided.clear();
    }

    pub fn version(&self) -> Version {
        self.analysis.version
    }
}
