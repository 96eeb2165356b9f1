//! Finds how each value differs between the lanes of a group, and where lanes part ways.
//!
//! Only the lanes that are on count. So a loop's counter stays uniform though lanes leave the loop
//! at different times, and only what they take with them varies. Loops start from the simplest
//! shapes, and the walk is repeated until nothing changes.

mod assumed;

use super::{Ranges, Version};
use crate::import::Source;
use crate::ir::*;
use omp_ir::{Binary, Constant, Convert, Type, Unary};

/// How many operations deep a condition is followed. Its parts may share theirs.
const DEPTH: u32 = 8;
/// The largest stride that is followed. A group's lanes then span far less than 32 bits.
const MAX_STRIDE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The same in all lanes.
    Uniform,
    /// An integer that grows by this much from lane to lane.
    Affine(i64),
    Varying,
}

/// Why a value has a simpler shape than its operands alone would give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Plain,
    /// Its range has one number.
    Known(i64),
    /// It is a selection whose condition is known or assumed.
    Chosen(Value),
    /// It is a selection on a varying condition, and a guard checks that all lanes have this outcome.
    Guarded(bool),
    /// It compares two values of one stride, whose difference is uniform.
    ByDifference,
    /// It divides the counter, and a segment ends where the quotient changes.
    Split(Division),
    /// It divides an affine value. A guard checks that all lanes have one quotient.
    OneQuotient(Division),
    /// It compares an affine value with a uniform one. A guard checks that all lanes agree.
    Unanimous,
    /// Likewise, and the guard also checks that this is the outcome.
    Expected(bool),
}

/// A division, or the shift or mask that stands for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Division {
    pub is_remainder: bool,
    /// The divisor of a shift or a mask.
    pub power: Option<u64>,
    /// The least that the divisor can be.
    pub least: i64,
}

pub struct Shapes {
    of: Vec<Shape>,
    treatments: Vec<Treatment>,
    /// For each block, whether lanes may reach its end at different times.
    is_divergent: Vec<bool>,
    /// Whether each value can be computed at the start of a segment, from the counter there.
    is_early: Vec<bool>,
    /// The values that are [`Treatment::Split`], in order, each after its lane loop's counter.
    pub splits: Vec<(Value, Value)>,
}

impl Shape {
    fn with_stride(ty: Type, stride: i64) -> Self {
        match Constant::new(ty, stride as u64).signed() {
            0 => Self::Uniform,
            stride if stride.unsigned_abs() <= MAX_STRIDE => Self::Affine(stride),
            _ => Self::Varying,
        }
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Self::Uniform => Some(0),
            Self::Affine(stride) => Some(stride),
            Self::Varying => None,
        }
    }

    fn join(self, other: Self) -> Self {
        if self == other { self } else { Self::Varying }
    }
}

impl Shapes {
    pub fn new(source: &Source, ranges: &Ranges, is_index: &[bool], version: Version) -> Self {
        let (values, labels) = (source.function.values.len(), source.function.labels.len());
        let mut walk = Walk {
            source,
            ranges,
            is_index,
            is_bound: super::indices::loop_bounds(&source.function),
            is_data: vec![false; values],
            version,
            shapes: Self {
                of: vec![Shape::Uniform; values],
                treatments: vec![Treatment::Plain; values],
                is_divergent: vec![false; labels],
                is_early: vec![true; values],
                splits: Vec::new(),
            },
            drifts: vec![0; values],
            merged: vec![None; values],
            expected: vec![None; values],
            sheds_lanes: vec![false; labels],
            open: Vec::new(),
            waiting_at: None,
            may_guard: false,
            counter: None,
            has_changed: true,
        };
        while std::mem::take(&mut walk.has_changed) {
            walk.shapes.splits.clear();
            walk.region(&source.function.body);
        }
        walk.shapes
    }

    pub fn of(&self, value: Value) -> Shape {
        self.of[value.index()]
    }

    pub fn treatment(&self, value: Value) -> Treatment {
        self.treatments[value.index()]
    }

    pub fn is_early(&self, value: Value) -> bool {
        self.is_early[value.index()]
    }

    pub fn is_divergent(&self, label: Label) -> bool {
        self.is_divergent[label.index()]
    }
}

struct Walk<'a> {
    source: &'a Source,
    ranges: &'a Ranges,
    is_index: &'a [bool],
    is_bound: Vec<bool>,
    /// Whether each value depends on memory, an inner loop or a float, so that its range says little
    /// of its usual size.
    is_data: Vec<bool>,
    version: Version,
    shapes: Shapes,
    /// How far each value of one iteration can move as its inner loops run.
    drifts: Vec<u64>,
    /// The shapes that have flowed into each merge.
    merged: Vec<Option<Shape>>,
    /// The outcome that a later node wants of each comparison.
    expected: Vec<Option<bool>>,
    /// For each loop, whether some lanes may leave it before others.
    sheds_lanes: Vec<bool>,
    /// The open blocks, and `None` for each open branch on a varying condition.
    open: Vec<Option<Label>>,
    /// The position in `open` of the outermost block at whose end lanes may be waiting.
    waiting_at: Option<usize>,
    /// Whether a guard could still start the group over.
    may_guard: bool,
    /// The counter of the lane loop that is open.
    counter: Option<Value>,
    has_changed: bool,
}

impl Walk<'_> {
    fn of(&self, value: Value) -> Shape {
        self.shapes.of(value)
    }

    /// Whether a guard here would test only lanes that are on.
    fn can_assume(&self) -> bool {
        self.may_guard && self.waiting_at.is_none() && !self.open.contains(&None)
    }

    fn region(&mut self, region: &[Node]) {
        region.iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &Node) {
        let function = &self.source.function;
        match node {
            &Node::Let(value) => self.define(value),
            Node::If(condition, then) => {
                if matches!(then[..], [Node::Replay]) && self.can_assume() {
                    self.expect(*condition, false, DEPTH);
                }
                let is_varying = self.of(*condition) != Shape::Uniform;
                self.open.extend(is_varying.then_some(None));
                self.region(then);
                self.open.truncate(self.open.len() - usize::from(is_varying));
            }
            Node::Block(label, body) => {
                function.merges(*label).iter().for_each(|it| self.merged[it.index()] = None);
                self.open.push(Some(*label));
                self.region(body);
                self.open.pop();
                self.waiting_at = self.waiting_at.filter(|&it| it < self.open.len());
                for &result in function.merges(*label) {
                    let shape =
                        self.merged[result.index()].filter(|_| !self.shapes.is_divergent(*label));
                    self.define_merge(result, shape.unwrap_or(Shape::Varying));
                }
            }
            Node::Jump(edge) => self.jump(&function.jumps[*edge]),
            Node::Loop(it) => self.repeat(it),
            Node::Lanes(it) => {
                self.shapes.of[it.counter.index()] = Shape::Affine(1);
                (self.counter, self.may_guard) = (Some(it.counter), self.version == Version::Fast);
                self.region(&it.body);
                (self.counter, self.may_guard) = (None, false);
            }
            Node::Commit => self.may_guard = false,
            _ => {}
        }
    }

    fn jump(&mut self, Jump { label, arguments }: &Jump) {
        self.flow(*label, arguments);
        let position = self.open.iter().rposition(|&it| it == Some(*label)).expect("it is open");
        let holds_others = |it: &Option<Label>| it.is_none_or(|it| self.shapes.is_divergent(it));
        if self.open[position + 1..].iter().any(holds_others) {
            self.has_changed |=
                !std::mem::replace(&mut self.shapes.is_divergent[label.index()], true);
            self.waiting_at = Some(self.waiting_at.map_or(position, |it| it.min(position)));
        }
    }

    fn flow(&mut self, label: Label, arguments: &[Value]) {
        for (merge, &argument) in self.source.function.merges(label).iter().zip(arguments) {
            let (known, shape) = (self.merged[merge.index()], self.of(argument));
            self.merged[merge.index()] = Some(known.map_or(shape, |it| it.join(shape)));
        }
    }

    fn repeat(&mut self, Loop { label, first, next, body }: &Loop) {
        let parameters = self.source.function.merges(*label);
        self.flow(*label, first);
        for &parameter in parameters {
            self.define_merge(
                parameter,
                self.merged[parameter.index()].expect("it has a first value"),
            );
        }
        if self.sheds_lanes[label.index()] {
            self.waiting_at = self.waiting_at.or(self.open.len().checked_sub(1));
        }
        let was_full = self.waiting_at.is_none();
        self.region(body);
        if was_full && self.waiting_at.is_some() {
            (self.sheds_lanes[label.index()], self.has_changed) = (true, true);
        }
        next.iter().for_each(|next| self.flow(*label, next));
        self.has_changed |=
            parameters.iter().any(|&it| self.merged[it.index()] != Some(self.of(it)));
    }

    fn define_merge(&mut self, merge: Value, shape: Shape) {
        self.shapes.of[merge.index()] = shape;
        self.is_data[merge.index()] = self.counter.is_some();
        self.shapes.is_early[merge.index()] = self.counter.is_none();
        self.drifts[merge.index()] =
            if self.counter.is_some() { self.ranges.of(merge).width() } else { 0 };
    }

    fn define(&mut self, value: Value) {
        let op = self.source.function.op(value);
        self.is_data[value.index()] = self.counter.is_some()
            && (!op.is_pure()
                || self.ranges.small_casts.contains(&value)
                || op.operands().any(|it| self.is_data[it.index()]));
        let (shape, treatment) = self.classify(value, op);
        (self.shapes.of[value.index()], self.shapes.treatments[value.index()]) = (shape, treatment);
        self.shapes
            .splits
            .extend(self.counter.zip(matches!(treatment, Treatment::Split(_)).then_some(value)));
        self.shapes.is_early[value.index()] = match treatment {
            _ if self.counter.is_none() => true,
            Treatment::Known(_) | Treatment::Split(_) => true,
            Treatment::Chosen(arm) => self.shapes.is_early[arm.index()],
            Treatment::Plain | Treatment::ByDifference => {
                op.is_pure()
                    && shape != Shape::Varying
                    && !self.ranges.small_casts.contains(&value)
                    && op.operands().all(|it| self.shapes.is_early[it.index()])
            }
            _ => false,
        };

        let sum = op.operands().map(|it| self.drifts[it.index()]).fold(0, u64::saturating_add);
        self.drifts[value.index()] = match op {
            _ if self.shapes.is_early[value.index()] || (op.is_pure() && sum == 0) => 0,
            _ if let Some((_, by)) = self.source.function.multiple(value) => {
                sum.saturating_mul(by.unsigned_abs())
            }
            _ if let Treatment::Chosen(arm) = treatment => self.drifts[arm.index()],
            Op::Binary(Binary::Add | Binary::Sub, ..)
            | Op::Convert(Convert::Truncate | Convert::SignExtend | Convert::ZeroExtend, _) => sum,
            _ if matches!(treatment, Treatment::OneQuotient(_)) && shape != Shape::Uniform => sum,
            _ => self.ranges.of(value).width(),
        };
    }

    fn classify(&mut self, value: Value, op: Op) -> (Shape, Treatment) {
        let ty = self.source.function.element(value);
        let plain = |shape| (shape, Treatment::Plain);
        match op {
            Op::Atomic(..) | Op::Replace(..) if self.counter.is_some() => plain(Shape::Varying),
            _ if op.has_effect() => plain(Shape::Uniform),
            _ if let Some(number) = self.ranges.of(value).exact() => {
                (Shape::Uniform, Treatment::Known(number))
            }
            Op::Read(Location { memory: Memory::Array(array), .. })
                if !self.source.is_shared[array.index()] && self.counter.is_some() =>
            {
                plain(Shape::Varying)
            }
            Op::Select(.., cast) if self.ranges.is_unsaturated(&self.source.function, value) => {
                (self.of(cast), Treatment::Chosen(cast))
            }
            Op::Select(condition, a, b) => self.select(value, condition, [a, b]),
            _ if op.operands().all(|it| self.of(it) == Shape::Uniform) => plain(Shape::Uniform),
            Op::Compare(op, a, b) => self.compare(value, op, [a, b]),
            _ if let Some(division) = self.division(value) => division,
            _ => plain(
                self.stride(value, op).map_or(Shape::Varying, |it| Shape::with_stride(ty, it)),
            ),
        }
    }

    fn stride(&self, value: Value, op: Op) -> Option<i64> {
        let stride = |it| self.of(it).stride();
        match op {
            Op::Binary(Binary::Add, a, b) => Some(stride(a)? + stride(b)?),
            Op::Binary(Binary::Sub, a, b) => Some(stride(a)? - stride(b)?),
            Op::Unary(Unary::Not, a) => Some(-stride(a)?),
            Op::Convert(Convert::Truncate, a) => stride(a),
            Op::Convert(op @ (Convert::SignExtend | Convert::ZeroExtend), a) => {
                // Neither lane 0 nor the segment's start may have wrapped, though they may be off.
                let (stride, [range, ..]) = (stride(a)?, self.ranges.operands(value));
                let has_room = if stride > 0 { range.lo >= -(1 << 30) } else { range.hi < 1 << 30 };
                (has_room && (op == Convert::SignExtend || range.is_natural())).then_some(stride)
            }
            _ => {
                let (a, factor) = self.source.function.multiple(value)?;
                Some(stride(a)?.wrapping_mul(factor))
            }
        }
    }
}
