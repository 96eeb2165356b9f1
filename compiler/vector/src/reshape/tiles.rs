//! Runs several rows of a nest together, where an inner loop loads the same vectors for each row, as
//! in a matrix product. Each sum keeps its order, and has registers of its own.
//!
//! ```text
//! while teams are left:
//!     if the next ones are enough whole rows, run those as a tile
//!     else run one row, or what is left of it
//! ```

use super::jam::{self, Jam};
use crate::analysis::{Analysis, Shape, Treatment, Version};
use crate::frame::Frame;
use crate::import::{Source, Tile};
use crate::ir::*;
use omp_ir::Type::{self, Bool, I32};
use omp_ir::{Binary, Compare, Convert};
use rustc_hash::{FxHashMap, FxHashSet};

const ROWS: u32 = 4;
/// The most nodes in a body that is tiled, and the most values that its inner loop may carry for a row.
const MAX_BODY: usize = 120;
const MAX_CARRIED: usize = 2;
/// The lengths of the rows that a flat loop is tiled for.
const ROW_LENGTHS: std::ops::RangeInclusive<i64> = 32..=1 << 24;

pub fn across_rows(analysis: &Analysis) -> Option<Analysis> {
    let mut source = analysis.source.clone();
    let mut body = std::mem::take(&mut source.function.body);
    let mut writer = Writer { analysis, source: &mut source, nodes: Region::new() };
    let tiled = match body.pop()? {
        Node::Lanes(flat) => writer.flat(flat),
        Node::Block(done, mut only) if analysis.source.kernel.team_size == 1 => {
            let Node::Loop(teams) = only.pop()? else { return None };
            writer.nested(teams).map(|it| Node::Block(done, vec![Node::Loop(it)]))
        }
        _ => None,
    }?;
    body.append(&mut writer.nodes);
    body.push(tiled);
    source.function.body = body;
    source.function.remove_dead_code();
    Some(Analysis::new(source, Version::Masked))
}

struct Writer<'a> {
    analysis: &'a Analysis,
    source: &'a mut Source,
    /// The nodes that have been written and not yet placed.
    nodes: Region,
}

impl Writer<'_> {
    fn op(&mut self, element: Type, op: Op) -> Value {
        let value = self.source.function.add(element, op);
        self.nodes.extend((!matches!(op, Op::Constant(_) | Op::Merge)).then_some(Node::Let(value)));
        value
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(I32, Op::Binary(op, a, b))
    }

    fn with(&mut self, op: Binary, a: Value, number: u32) -> Value {
        let b = self.op(I32, Op::Constant(number.into()));
        self.binary(op, a, b)
    }

    /// A natural `I32` in the type of `model`.
    fn like(&mut self, model: Value, number: Value) -> Value {
        match self.source.function.element(model) {
            I32 => number,
            wide => self.op(wide, Op::Convert(Convert::ZeroExtend, number)),
        }
    }

    fn take(&mut self) -> Region {
        std::mem::take(&mut self.nodes)
    }

    /// The values that differ between rows, if `body` would gain from a tile.
    fn differing(
        &self,
        body: &[Node],
        seeds: &[Value],
        common: &[Value],
    ) -> Option<FxHashSet<Value>> {
        let (function, shapes) = (&self.analysis.source.function, &self.analysis.shapes);
        let differing = jam::per_row(function, seeds, common);
        let (mut size, mut gains) = (0, false);
        visit(body, &mut |node| {
            size += 1;
            let Node::Loop(it) = node else { return };
            let carried =
                function.merges(it.label).iter().filter(|it| differing.contains(it)).count();
            let is_common_load = |node: &Node| matches!(*node, Node::Let(it) if matches!(function.op(it), Op::Read(_)) && shapes.of(it) == Shape::Varying && !differing.contains(&it));
            gains |= (1..=MAX_CARRIED).contains(&carried) && it.body.iter().any(is_common_load);
        });
        (gains && size <= MAX_BODY && jam::can_fuse(function, body, &differing))
            .then_some(differing)
    }

    fn fused(
        &mut self,
        body: &[Node],
        differing: &FxHashSet<Value>,
        rows: Vec<FxHashMap<Value, Value>>,
    ) -> Region {
        Jam { function: &mut self.source.function, differing, rows, labels: FxHashMap::default() }
            .region(body)
    }

    /// Runs `tile` if `fits`, and else `row`. Each comes with the next team, which is also given.
    fn either(&mut self, fits: Value, arms: [(Region, Value); 2]) -> (Node, Value) {
        let next = self.op(I32, Op::Merge);
        let label = self.source.function.labels.push(Merges(vec![next]));
        let [tile, row] = arms.map(|(mut region, next)| {
            region.push(self.source.function.jump(label, vec![next]));
            region
        });
        (Node::Block(label, [Node::If(fits, tile)].into_iter().chain(row).collect()), next)
    }

    /// Tiles a loop over teams, each of which has lane loops of its own.
    fn nested(&mut self, mut teams: Loop) -> Option<Loop> {
        let team = self.source.team;
        let Node::If(is_over, _) = *teams.body.get(1)? else { return None };
        let Op::Compare(_, end, _) = self.source.function.op(is_over) else { return None };
        let row = teams.body.split_off(2);
        let differing = self.differing(&row, &[team], &[])?;
        let after = self.with(Binary::Add, team, ROWS);
        let fits = self.op(Bool, Op::Compare(Compare::LeS, after, end));
        let rows = (0..ROWS)
            .map(|row| [(team, self.with(Binary::Add, team, row))].into_iter().collect())
            .collect();
        let tile = self.fused(&row, &differing, rows);
        let (choice, next) = self.either(fits, [(tile, after), (row, teams.next.as_ref()?[0])]);
        teams.body.extend(self.take().into_iter().chain([choice]));
        self.source.tile = Some(Tile { rows: ROWS, length_argument: None });
        Some(Loop { next: Some(vec![next]), ..teams })
    }

    /// Tiles a loop that finds its row and its column by one division of its counter.
    fn flat(&mut self, flat: LaneLoop) -> Option<Node> {
        let (length, [quotients, remainders]) = self.divisions(flat.counter)?;
        let differing = self.differing(&flat.body, &[flat.counter], &remainders)?;
        let (op, length_argument, rows) = match self.source.function.op(length) {
            Op::Word(position) => (
                Op::Word(position),
                Some(position as usize - Frame::first_argument(&self.source.kernel)),
                ROWS,
            ),
            Op::Constant(length) => (Op::Constant(length), None, ROWS * length as u32),
            _ => return None,
        };
        let length = self.op(Type::I64, op);
        let length = self.op(I32, Op::Convert(Convert::Truncate, length));
        let (span, outside) = (self.with(Binary::Mul, length, ROWS), self.take());

        let [team, column, zero] =
            [Op::Merge, Op::Merge, Op::Constant(0)].map(|op| self.op(I32, op));
        let [done, label] =
            [Vec::new(), vec![team]].map(|merges| self.source.function.labels.push(Merges(merges)));
        let is_over = self.op(Bool, Op::Compare(Compare::LeS, flat.end, team));
        self.nodes.push(Node::If(is_over, vec![self.source.function.jump(done, Vec::new())]));
        let [row, passed] = [Binary::DivU, Binary::RemU].map(|op| self.binary(op, team, length));
        let (after, left) =
            (self.binary(Binary::Add, team, span), self.binary(Binary::Sub, length, passed));
        let tests =
            [Op::Compare(Compare::Eq, passed, zero), Op::Compare(Compare::LeS, after, flat.end)]
                .map(|op| self.op(Bool, op));
        let (fits, row_end) = (
            self.op(Bool, Op::Binary(Binary::And, tests[0], tests[1])),
            self.binary(Binary::Add, team, left),
        );
        let is_whole = self.op(Bool, Op::Compare(Compare::LtS, row_end, flat.end));
        let (stop, mut body) = (self.op(I32, Op::Select(is_whole, row_end, flat.end)), self.take());

        let common: Vec<_> = remainders.iter().map(|&it| (it, self.like(it, column))).collect();
        let each_row = (0..ROWS).map(|number| {
            let (own, earlier) =
                (self.with(Binary::Add, row, number), self.with(Binary::Mul, length, number));
            let start = self.binary(Binary::Add, team, earlier);
            let counter = (flat.counter, self.binary(Binary::Add, start, column));
            quotients
                .iter()
                .map(|&it| (it, self.like(it, own)))
                .chain(common.iter().copied())
                .chain([counter])
                .collect()
        });
        let each_row = each_row.collect();
        let fused = [self.take(), self.fused(&flat.body, &differing, each_row)].concat();
        let tile =
            vec![Node::Lanes(LaneLoop { counter: column, begin: zero, end: length, body: fused })];
        let first = vec![flat.begin];
        let (choice, next) = self.either(
            fits,
            [(tile, after), (vec![Node::Lanes(LaneLoop { begin: team, end: stop, ..flat })], stop)],
        );
        body.push(choice);
        self.nodes = outside;
        (self.source.team, self.source.tile) = (team, Some(Tile { rows, length_argument }));
        Some(Node::Block(
            done,
            vec![Node::Loop(Loop { label, first, next: Some(vec![next]), body })],
        ))
    }

    /// The one number that the counter is divided by, with the quotients and the remainders.
    fn divisions(&self, counter: Value) -> Option<(Value, [Vec<Value>; 2])> {
        let Analysis { source: Source { function, .. }, ranges, shapes, .. } = self.analysis;
        let plain = |value| match function.op(value) {
            Op::Convert(Convert::ZeroExtend | Convert::Truncate, inner) => inner,
            _ => value,
        };
        let (mut length, mut results) = (None, [Vec::new(), Vec::new()]);
        for &(_, split) in &shapes.splits {
            let (Op::Binary(_, a, b), Treatment::Split(division)) =
                (function.op(split), shapes.treatment(split))
            else {
                return None;
            };
            let range = ranges.of(plain(b));
            let is_row = division.power.is_none()
                && ROW_LENGTHS.contains(&range.lo)
                && ROW_LENGTHS.contains(&range.hi);
            if !is_row || plain(a) != counter || *length.get_or_insert(plain(b)) != plain(b) {
                return None;
            }
            results[usize::from(division.is_remainder)].push(split);
        }
        Some((length?, results))
    }
}
