//! Sums of integers in a build with overflow checks.
//!
//! As in the closure, the terms go to a tally: their exact sum, with its highest and lowest value
//! on the way, and the updates that first reached those. The lanes get the running sum in order,
//! and each keeps its own extremes. After a call, [`TalliedTotal::read`] finds the overall ones.

use super::product;
use super::running::{RunningTotal, TALLY};
use super::scratch::Scratch;
use crate::code::{Code, Flow, RegisterList};
use crate::grid::ThreadShare;
use crate::language::Frame;
use crate::number::{Scalar, U64};
use crate::{Combiner, KernelPanic, REDUCTION_LANES};
use omp_front::Primitive;
use omp_ir::Query;
use std::cell::{Cell, RefCell};

const I64: Primitive = Primitive::Int { bits: 64, signed: true };

// The rows of the scratch memory: a `Wide` for the sum, and for each extreme one with a key.
const END: usize = 0;
const EXTREMES: [usize; 2] = [2, 5];
const ROWS: usize = 8;

/// The integer `high * 2^32 + low`. With terms of up to 32 bits there is no `high`.
#[derive(Clone, Copy)]
struct Wide<'a> {
    low: Scalar<'a>,
    high: Option<Scalar<'a>>,
}

impl<'a> Wide<'a> {
    fn of(term: Scalar<'a>) -> Self {
        match term.width() {
            64 => Self { low: term.cast(I64) & 0xffff_ffff, high: Some((term >> 32).cast(I64)) },
            _ => Self { low: term.cast(I64), high: None },
        }
    }

    fn from_limbs(limbs: &[Scalar<'a>]) -> Self {
        Self { low: limbs[0], high: limbs.get(1).copied() }
    }

    fn limbs(self) -> Vec<Scalar<'a>> {
        [self.low].into_iter().chain(self.high).collect()
    }

    fn negated(self) -> Self {
        Self { low: -self.low, high: self.high.map(|it| -it) }
    }

    /// The sum, whose `low` has 32 bits if there is a `high`.
    fn plus(self, other: Self) -> Self {
        let low = self.low + other.low;
        match self.high.zip(other.high) {
            Some((a, b)) => Self { low: low & 0xffff_ffff, high: Some(a + b + (low >> 32)) },
            None => Self { low, high: None },
        }
    }

    /// Whether this sum is further than another: down if `falls`, and otherwise up.
    fn passes(self, other: Self, falls: bool) -> Scalar<'a> {
        let (a, b) = if falls { (other, self) } else { (self, other) };
        let by_low = a.low.above(b.low);
        a.high.zip(b.high).map_or(by_low, |(a, b)| a.above(b) | (a.equals(b) & by_low))
    }
}

/// The tally of one iteration.
pub struct IterationTally<'a> {
    end: RegisterList<'a>,
    /// The highest and the lowest sum, each with the number of its site in front.
    extremes: [RegisterList<'a>; 2],
    /// Whether any update can raise the sum, and whether any can lower it.
    moves: [Cell<bool>; 2],
    sites: RefCell<Vec<KernelPanic>>,
}

impl<'a> IterationTally<'a> {
    pub fn new(code: &'a Code, identity: Scalar<'a>) -> Self {
        let zeros = |count| RegisterList::holding(&vec![code.constant(I64, 0); count]);
        let limbs = if identity.width() == 64 { 2 } else { 1 };
        let extremes = [zeros(1 + limbs), zeros(1 + limbs)];
        Self { end: zeros(limbs), extremes, moves: Default::default(), sites: RefCell::default() }
    }

    /// Notes one term. `overflow` is what its update panics with.
    pub fn note(&self, term: Scalar<'a>, subtracts: bool, overflow: KernelPanic) {
        let (code, mut sites) = (term.code, self.sites.borrow_mut());
        let is_small_constant = code.known(term).is_some_and(|it| it >> (term.width() - 1) == 0);
        let is_natural = !term.is_signed() || is_small_constant;
        for (moves, falls) in self.moves.iter().zip([false, true]) {
            moves.update(|moves| moves || !is_natural || falls == subtracts);
        }
        let site = code.constant(I64, sites.len() as u64);
        sites.push(overflow);

        let term = if subtracts { Wide::of(term).negated() } else { Wide::of(term) };
        let end = Wide::from_limbs(&self.end.get()).plus(term);
        self.end.set(&end.limbs());
        for (extreme, falls) in self.extremes.iter().zip([false, true]) {
            let old = extreme.get();
            let passes = end.passes(Wide::from_limbs(&old[1..]), falls);
            let new = [site].into_iter().chain(end.limbs());
            extreme
                .set(&new.zip(old).map(|(new, old)| passes.select(new, old)).collect::<Vec<_>>());
        }
    }
}

/// Adds the iteration's tally to the call's. There is none if the body never updates the total.
pub fn record<'a>(
    frame: &Frame<'a>,
    accumulator: usize,
    share: &ThreadShare<'a>,
) -> Flow<Option<TalliedTotal>> {
    if share.combiner == Combiner::Product {
        let Some(site) = share.lane_updates.overflow.take() else { return Ok(None) };
        RunningTotal::new(frame, accumulator, share)?.advance(Vec::new())?;
        let sites = vec![KernelPanic::at(site)];
        return Ok(Some(TalliedTotal { accumulator, sites, form: Form::Product }));
    }
    let Some(tally) = share.lane_updates.tally() else { return Ok(None) };
    let (scratch, sites) = (Scratch::new(frame, accumulator, ROWS), tally.sites.take());
    let (lane, end, moves) =
        (scratch.lane, tally.end.get(), tally.moves.clone().map(Cell::into_inner));
    // With one update that has one sign, the only extreme is the end, and order doesn't matter.
    let is_monotone = sites.len() == 1 && moves != [true; 2];
    let form = if is_monotone { Form::MonotoneSum } else { Form::Sum };
    let sum = TalliedTotal { accumulator, sites, form };
    if is_monotone {
        for (row, term) in (END..).zip(end) {
            scratch.write(row, lane, scratch.read(row, lane, I64) + term)?;
        }
        return Ok(Some(sum));
    }
    let before = (END..).zip(end).map(|(row, term)| scratch.add_in_order(row, term));
    let before = Wide::from_limbs(&before.collect::<Flow<Vec<_>>>()?);
    for side in (0..2).filter(|&side| moves[side]) {
        let (own, row) = (tally.extremes[side].get(), EXTREMES[side]);
        let reached = before.plus(Wide::from_limbs(&own[1..]));
        let known: Vec<_> =
            (row..).zip(&own[1..]).map(|(row, _)| scratch.read(row, lane, I64)).collect();
        let passes = reached.passes(Wide::from_limbs(&known), side == 1);
        for (row, (new, old)) in (row..).zip(reached.limbs().into_iter().zip(known)) {
            scratch.write(row, lane, passes.select(new, old))?;
        }
        if sum.sites.len() > 1 {
            let key = frame.code.query(Query::Team).cast(U64) << 32 | own[0].cast(U64);
            scratch.write(row + 2, lane, passes.select(key, scratch.read(row + 2, lane, U64)))?;
        }
    }
    Ok(Some(sum))
}

/// A total that the host's vector code tallies in its [`Scratch`](crate::BufferRole::Scratch).
#[derive(Clone, Debug)]
pub struct TalliedTotal {
    /// Its position among the accumulators.
    pub accumulator: usize,
    /// The panic of each of its updates.
    pub sites: Vec<KernelPanic>,
    form: Form,
}

/// What the scratch memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Sum,
    MonotoneSum,
    Product,
}

/// A value that a total has had, and the position in [`TalliedTotal::sites`] of the first update that
/// gave it that value.
pub type Extreme = (i128, usize);

impl TalliedTotal {
    /// Whether the terms are factors.
    pub fn is_product(&self) -> bool {
        self.form == Form::Product
    }

    /// The total of a call's terms, and its highest and lowest value on the way.
    pub fn read(&self, scratch: &[u64]) -> (i128, [Extreme; 2]) {
        if self.is_product() {
            let [end, highest, lowest] = product::read(&scratch[TALLY * REDUCTION_LANES..]);
            return (end, [(highest, 0), (lowest, 0)]);
        }
        let word = |row: usize, lane: usize| scratch[row * REDUCTION_LANES + lane];
        let wide = |row, lane| {
            i128::from(word(row, lane) as i64) + (i128::from(word(row + 1, lane) as i64) << 32)
        };
        if self.form == Form::MonotoneSum {
            let end = (0..REDUCTION_LANES).map(|lane| wide(END, lane)).sum();
            return (end, [(end, 0); 2]);
        }
        let extreme = |row, sign: i128| {
            let lanes = (0..REDUCTION_LANES).map(|it| (-sign * wide(row, it), word(row + 2, it)));
            let (least, key) = lanes.min().expect("there are lanes");
            (-sign * least, key as u32 as usize)
        };
        (wide(END, 0), [extreme(EXTREMES[0], 1), extreme(EXTREMES[1], -1)])
    }
}
