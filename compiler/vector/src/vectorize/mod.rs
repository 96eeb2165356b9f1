//! Turns a source function into a target function, which runs a group of iterations at a time.
//!
//! Each source value becomes a vector if it varies. Otherwise it stays a scalar, which for an affine
//! value is that of lane 0. Code runs only while some lane is on, unless it is short and pure.
//!
//! | File | Job |
//! |---|---|
//! | `width` | Chooses the size of a group. |
//! | `groups` | Cuts a lane loop into segments and groups, and runs a version of the body for each. |
//! | `repeats` | Whether the last group of a segment may overlap the one before it. |
//! | `control` | Branches and loops, with masks where lanes part. |
//! | `values` | Arithmetic, in 32-bit lanes where ranges allow. |
//! | `guards` | What the shapes assume, and the tests that justify it. |
//! | `memory`, `loads`, `stores` | Accesses, by the shape of their addresses. |
//! | `faults` | Tells the caller of a fault. |
//! | `serial` | What has to be done one lane at a time. |
//! | `unshared` | Atomics on memory that only this thread uses. |

mod control;
mod faults;
mod groups;
mod guards;
mod loads;
mod memory;
mod repeats;
mod serial;
mod stores;
mod unshared;
mod values;
mod width;

use crate::analysis::{Analysis, Range, Shape, Version};
use crate::build::{Builder, Variable};
use crate::frame::Frame;
use crate::import::Source;
use crate::ir::*;
use crate::{Cost, Error, Remark, Request};
use rustc_hash::FxHashMap;

pub struct Vectorized {
    pub function: Function,
    pub frame: Frame,
    pub group: u32,
    pub remarks: Vec<Remark>,
}

/// `versions` are the analyses of the fast version and of the masked one.
pub fn vectorize(versions: &[Analysis; 2], request: &Request<'_>) -> Result<Vectorized, Error> {
    let [fast, masked @ Analysis { source, .. }] = versions;
    let widths = width::choose(fast, request.instructions);
    let most_lanes = widths.fast.first().copied().unwrap_or(widths.masked);

    let mut report_words = 0;
    visit(&source.function.body, &mut |node| {
        if let Node::Report(words) = node {
            report_words =
                words.iter().map(|it| it.0 as usize / 8 + 1).fold(report_words, usize::max);
        }
    });
    let mut frame = Frame::new(&source.kernel, report_words);
    let arrays = source.kernel.arrays.iter().map(|(array, info)| {
        let copies = if source.is_shared[array.index()] { 1 } else { usize::from(most_lanes) };
        frame.reserve_array(copies * info.len as usize * info.element.bits() as usize / 8)
    });
    let arrays = arrays.collect::<Result<_, _>>()?;
    let lane_slots = frame.reserve(serial::SLOTS * serial::SLOT_BYTES);

    let mut out = Builder::new(request.instructions);
    out.mask_bits = widths.mask_bits;
    let (mask, exit) = (out.variable(None), out.open_block());
    let mut vectorizer = Vectorizer {
        source,
        function: &source.function,
        versions,
        widths: &widths,
        analysis: masked,
        out,
        frame,
        arrays,
        lane_slots,
        lanes: 1,
        bound: vec![None; source.function.values.len()],
        mask,
        open: Vec::new(),
        exit,
        restart: None,
        preloaded: FxHashMap::default(),
        decided: Vec::new(),
        may_be_empty: false,
        segment: None,
        quotients: FxHashMap::default(),
        unstored: Vec::new(),
        remarks: Vec::from_iter(
            (!source.function.has_lanes())
                .then_some(Remark { cost: Cost::RaggedRows, array: None }),
        ),
        takes_remarks: false,
        has_gaps: request.has_gaps,
    };
    vectorizer.region(&source.function.body);
    let Vectorizer { mut out, frame, remarks, .. } = vectorizer;
    out.close_block();
    let group = match (source.tile, source.function.body.last()) {
        (Some(tile), _) => tile.rows,
        (_, Some(Node::Lanes(_))) => most_lanes.into(),
        _ => 1,
    };
    Ok(Vectorized { function: out.finish(), frame, group, remarks })
}

struct Vectorizer<'a> {
    source: &'a Source,
    /// The analyses of the fast version and of the masked one.
    versions: &'a [Analysis; 2],
    widths: &'a width::Widths,
    out: Builder,
    frame: Frame,
    /// The offset of each array in the frame.
    arrays: Vec<usize>,
    /// The offset of the room in which vectors are taken apart.
    lane_slots: usize,
    /// See [`Request::has_gaps`].
    has_gaps: bool,
    /// The end of the function.
    exit: Label,
    remarks: Vec<Remark>,

    // The rest is about the version that is being written.
    analysis: &'a Analysis,
    function: &'a Function,
    lanes: u8,
    /// The target value of each source value.
    bound: Vec<Option<Value>>,
    /// The lanes that are on.
    mask: Variable,
    open: Vec<control::Open>,
    /// Where a group goes to be run again by a slower version.
    restart: Option<Label>,
    /// The loads that an earlier one has fetched, each with that fetch and its distance in it.
    preloaded: FxHashMap<Value, (Value, u8)>,
    /// The parts of the next branch's condition that have been tested ahead of it.
    decided: Vec<Value>,
    /// Whether all lanes may have left the loop that is being written, with no test for that yet.
    may_be_empty: bool,
    segment: Option<groups::Segment>,
    /// The quotient and the remainder of each split at the segment's start, by version.
    quotients: FxHashMap<(Version, Value), [Value; 2]>,
    unstored: Vec<stores::Unstored>,
    takes_remarks: bool,
}

impl Vectorizer<'_> {
    fn shape(&self, value: Value) -> Shape {
        self.analysis.shapes.of(value)
    }

    fn range(&self, value: Value) -> Range {
        self.analysis.ranges.of(value)
    }

    fn bind(&mut self, value: Value, to: Value) {
        self.bound[value.index()] = Some(to);
    }

    /// A source value as it is held: a vector if it varies, and otherwise a scalar.
    fn held(&mut self, value: Value) -> Value {
        match self.function.op(value) {
            Op::Constant(bits) => self.out.literal(self.function.ty(value), bits),
            _ => self.bound[value.index()].expect("values are defined before their use"),
        }
    }

    /// The vector type of these elements, in the current version.
    fn vector_of(&self, element: omp_ir::Type) -> Ty {
        let scalar = Ty::scalar(element);
        let is_mask = element == omp_ir::Type::Bool;
        Ty {
            lanes: self.lanes,
            bits: if is_mask { self.out.mask_bits } else { scalar.bits },
            ..scalar
        }
    }

    fn mask(&self) -> Value {
        self.out.get(self.mask)
    }

    /// The mask, unless all lanes are known to be on.
    fn partial_mask(&self) -> Option<Value> {
        Some(self.mask()).filter(|&mask| self.out.op(mask) != Op::Constant(1))
    }

    fn remark(&mut self, cost: Cost, memory: Option<Memory>) {
        let array = match memory {
            Some(Memory::Buffer(buffer)) => Some(self.source.kernel.buffers[buffer].name.clone()),
            _ => None,
        };
        let remark = Remark { cost, array };
        if self.takes_remarks && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}
