//! Chooses how many lanes run together.
//!
//! Most loops wait for the results of their own instructions, so a group of several registers does
//! more in the same time. That ends when its values no longer fit the registers, or when its lanes
//! take such different paths that most of them idle.

use crate::InstructionSet;
use crate::analysis::{Analysis, Range, Shape, Treatment};
use crate::import::Source;
use crate::ir::*;
use omp_ir::Type;

/// The most operations in all copies of the body, which bounds the time to compile them.
const MAX_OPERATIONS: usize = 2400;
/// A body of at most this size also gets a fast version of one register, for the ends of segments.
const SMALL_BODY: usize = 400;
/// The most bytes in a group's local arrays, if more than one register's lanes share them.
const MAX_ARRAY_BYTES: usize = 64 << 10;

/// A segment of this many registers' lanes has room for groups of any size.
const LONG_SEGMENT: i64 = 16;
/// A body with no loop and more operations than this for each register has enough work of its own to
/// overlap.
const LONG_BODY: usize = 10;

pub struct Widths {
    /// The lanes of each fast version, widest first.
    pub fast: Vec<u8>,
    pub masked: u8,
    /// The lane width that most masks are used at.
    pub mask_bits: u8,
}

pub fn choose(analysis: &Analysis, instructions: InstructionSet) -> Widths {
    let source = &analysis.source;
    let (least, mut survey) = (instructions.lanes(), Survey::new(source, analysis));
    survey.region(&source.function.body, 0);
    let mask_bits = if survey.wide_masks > 0 { 64 } else { 32 };
    if source.kernel.team_size > 1 {
        return Widths {
            fast: Vec::new(),
            masked: (source.kernel.team_size as u8).next_multiple_of(least),
            mask_bits,
        };
    }
    let arrays = source.kernel.arrays.iter().filter(|(array, _)| !source.is_shared[array.index()]);
    let array_bytes: usize =
        arrays.map(|(_, it)| it.len as usize * it.element.bits() as usize / 8).sum();
    let shortest_segment =
        analysis.shapes.splits.iter().map(|&(_, it)| match analysis.shapes.treatment(it) {
            Treatment::Split(division) => division.least,
            _ => i64::MAX,
        });
    let shortest_segment = shortest_segment.fold(i64::MAX, i64::min);
    let mut preferred = match source.tile {
        // A tile's sums get half the registers.
        Some(_) => (instructions.vector_registers() / 2 / survey.carried.max(1)).clamp(1, 4),
        None => survey.preferred_registers(instructions.vector_registers()),
    };
    if instructions.has_mask_registers() && survey.has_divergent_loop && mask_bits == 64 {
        // The loop's mask takes two mask registers for each register of the group.
        preferred = preferred.min(2);
    }
    let fits = |&registers: &usize| {
        let lanes = registers * usize::from(least);
        // Short segments are often a power of two long.
        let suits_segments = shortest_segment >= LONG_SEGMENT * i64::from(least)
            || (lanes as i64 <= shortest_segment && lanes.is_power_of_two());
        survey.size * (registers + 1) <= MAX_OPERATIONS
            && (registers == 1 || (array_bytes * lanes <= MAX_ARRAY_BYTES && suits_segments))
    };
    let registers = (1..=preferred).rfind(fits);
    let mut fast: Vec<_> = registers.map(|it| it as u8 * least).into_iter().collect();
    if fast.first().is_some_and(|&it| it > least)
        && survey.size <= SMALL_BODY
        && survey.has_slow_masked_loads
    {
        fast.push(least);
    }
    Widths { fast, masked: least, mask_bits }
}

struct Survey<'a> {
    function: &'a Function,
    analysis: &'a Analysis,
    /// The operations on vectors, each counted once for each register of the least group.
    size: usize,
    /// The most such registers that one loop carries from iteration to iteration.
    carried: usize,
    is_in_lanes: bool,
    has_loop: bool,
    has_divergent_loop: bool,
    /// How many more comparisons and selections have 64-bit lanes than 32-bit ones.
    wide_masks: isize,
    /// Whether the masked version would gather what the fast one doesn't.
    has_slow_masked_loads: bool,
}

impl<'a> Survey<'a> {
    fn new(source: &'a Source, analysis: &'a Analysis) -> Self {
        Self {
            function: &source.function,
            analysis,
            size: 0,
            carried: 0,
            is_in_lanes: false,
            has_loop: false,
            has_divergent_loop: false,
            wide_masks: 0,
            has_slow_masked_loads: false,
        }
    }

    /// The registers in a group that the body alone would be best with.
    fn preferred_registers(&self, available: usize) -> usize {
        match self.carried {
            _ if !self.has_loop => {
                if self.size <= LONG_BODY * available {
                    4
                } else {
                    2
                }
            }
            carried if carried > available * 3 / 2 => 1,
            carried if carried > available * 3 / 4 => 2,
            carried if carried <= available / 8 => 4,
            carried if self.has_divergent_loop || carried > available / 4 => 3,
            _ => 4,
        }
    }

    fn registers(&self, value: Value) -> usize {
        let range = self.analysis.ranges.of(value);
        match (self.analysis.shapes.of(value), self.function.element(value)) {
            (Shape::Uniform | Shape::Affine(_), _) => 0,
            (_, Type::F64) => 2,
            (_, Type::I64) if !range.is_within(Range::I32) && !range.is_within(Range::U32) => 2,
            _ => 1,
        }
    }

    fn total(&self, label: Label) -> usize {
        self.function.merges(label).iter().map(|&it| self.registers(it)).sum()
    }

    /// `results` are the registers in which the innermost block collects its results.
    fn region(&mut self, region: &[Node], results: usize) {
        for node in region {
            match node {
                &Node::Let(value) => self.value(value),
                Node::Block(label, body) => {
                    let is_divergent = self.analysis.shapes.is_divergent(*label);
                    self.region(body, if is_divergent { self.total(*label) + 1 } else { 0 });
                }
                Node::Loop(it) => {
                    self.has_loop |= self.is_in_lanes;
                    self.has_divergent_loop |= results > 0;
                    self.carried = self.carried.max(self.total(it.label) + results);
                    self.region(&it.body, 0);
                }
                Node::Lanes(it) => {
                    self.is_in_lanes = true;
                    self.region(&it.body, 0);
                    self.is_in_lanes = false;
                }
                Node::Write(..) => self.size += 2,
                _ => node.region().into_iter().for_each(|inner| self.region(inner, results)),
            }
        }
    }

    fn value(&mut self, value: Value) {
        let (op, shapes) = (self.function.op(value), &self.analysis.shapes);
        self.size += self.registers(value);
        match op {
            Op::Compare(_, a, b) | Op::Select(_, a, b) if shapes.of(value) == Shape::Varying => {
                self.wide_masks +=
                    if self.registers(a).max(self.registers(b)) == 2 { 1 } else { -1 };
            }
            Op::Read(from) if let Shape::Affine(stride) = shapes.of(from.offset) => {
                self.has_slow_masked_loads |= stride != from.cell.bytes() as i64 || stride < 4;
            }
            _ => {
                self.has_slow_masked_loads |= matches!(
                    shapes.treatment(value),
                    Treatment::Chosen(_) | Treatment::OneQuotient(_)
                );
            }
        }
    }
}
