//! Sorting a slice in one thread, with no second buffer.

use super::BuiltInCall;
use crate::Cause;
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{Place, Value};
use crate::message::{Handover, MessageSite};
use crate::number::Scalar;
use omp_front::Type;

use omp_syntax::{Expr, Pattern};

/// Up to this length std sorts by insertion, so that even its unstable sorts keep ties in order.
const INSERTED: usize = 20;
/// The longest array of numbers that is sorted in registers.
const MAX_NETWORK: usize = 32;

/// Gives whether the first of two elements belongs before the second.
type Precedes<'f, 'a> = &'f dyn Fn(&Place<'a>, &Place<'a>) -> Flow<Scalar<'a>>;

impl<'a> Frame<'a> {
    pub(super) fn sort(&self, slice: &Place<'a>, call: &BuiltInCall<'_, 'a>) -> Flow<()> {
        let compare = |a: &Place<'a>, b: &Place<'a>| self.sorts_before(call, 0, [a, b]);
        // Beyond this length, std makes other comparisons.
        let precedes = |a: &Place<'a>, b: &Place<'a>| match slice.fixed_len() {
            Some(..=INSERTED) => compare(a, b),
            // A mark would count as an effect.
            _ if self.code.is_marking() => compare(a, b),
            _ => self.only_if_pure(|| compare(a, b))?.ok_or_else(|| {
                let what =
                    "sort what may be over 20 elements with a closure that changes something";
                Stop::construct(what, "compute the keys first")
            }),
        };
        let element = slice.element_type().filter(Type::is_device_copy);
        let has_numbers = matches!(element, Some(Type::Primitive(_)));
        let ties_are_same = element.is_some()
            && call.syntax.arguments.get(1).is_none_or(|it| has_numbers && self.compares_whole(it));
        let len = slice.fixed_len();
        match len {
            Some(len @ ..=MAX_NETWORK) if ties_are_same && has_numbers => {
                self.sort_in_registers(slice, len, &precedes)
            }
            Some(..=INSERTED) => self.insert_all(slice, self.code.usize(1), &precedes),
            _ if ties_are_same => self.shell_sort(slice, &precedes),
            _ if !call.name.contains("unstable") => {
                self.insert_all(slice, self.code.usize(1), &precedes)
            }
            _ if self.kernel.request.is_for_lanes() => {
                Err(Cause::NoLanes("an unstable sort of over 20 elements that may have ties")
                    .into())
            }
            _ => {
                self.shell_sort(slice, &precedes).and_then(|()| self.refuse_ties(slice, &precedes))
            }
        }
    }

    /// Whether the first of two elements belongs before the second, for a `call` that may have a
    /// closure at `position`.
    pub(super) fn sorts_before(
        &self,
        call: &BuiltInCall<'_, 'a>,
        position: usize,
        pair: [&Place<'a>; 2],
    ) -> Flow<Scalar<'a>> {
        let [a, b] = pair.map(|it| Value::Reference(it.clone()));
        let apply = |elements| self.apply(&call.value(position)?, elements);
        match call.name.rsplit('_').next() {
            Some("key") => self.precedes(apply(vec![a])?, apply(vec![b])?),
            Some("by") => Ok(apply(vec![a, b])?.scalar()?.below(0)),
            _ => self.precedes(a, b),
        }
    }

    /// Whether `order` is `|a, b| a.total_cmp(b)` or its like, which finds only the same bits equal.
    fn compares_whole(&self, order: &Expr) -> bool {
        fn bare(expr: &Expr) -> &Expr {
            match expr {
                Expr::Coerced(inner, _) | Expr::Borrow(inner) | Expr::Deref(inner) => bare(inner),
                Expr::Block(block) if block.statements.is_empty() => bare(&block.value),
                _ => expr,
            }
        }
        let Expr::Closure(closure) = bare(order) else { return false };
        let Expr::Call(call) = bare(&closure.body) else { return false };
        let is_compared = |it: &omp_syntax::Parameter| {
            let is_it = |argument| matches!((bare(argument), &it.pattern), (Expr::Local(a), Pattern::Bind(b)) if a == b);
            call.arguments.iter().any(is_it)
        };
        matches!(&*call.name, "total_cmp" | "cmp")
            && matches!(self.callee(call.callee), omp_front::Callee::BuiltIn)
            && closure.parameters.len() == 2
            && closure.parameters.iter().all(is_compared)
    }

    /// Batcher's merge exchange, which needs no branch and no computed index.
    fn sort_in_registers(
        &self,
        array: &Place<'a>,
        len: usize,
        precedes: Precedes<'_, 'a>,
    ) -> Flow<()> {
        let exchange = |low, high| {
            let [low, high] = [low, high].map(|index| array.element(self.code.usize(index)));
            let (swaps, a, b) =
                (precedes(&high, &low)?, low.load()?.scalar()?, high.load()?.scalar()?);
            low.store(swaps.select(b, a).into())?;
            high.store(swaps.select(a, b).into())
        };
        for run in (0..len.next_power_of_two().ilog2()).map(|level| 1 << level) {
            for distance in (0..=usize::ilog2(run)).rev().map(|level| 1 << level) {
                let starts = (distance % run..len).step_by(2 * distance);
                let lows = starts
                    .flat_map(|start| start..start + distance)
                    .filter(|low| low + distance < len);
                lows.filter(|low| low / (2 * run) == (low + distance) / (2 * run))
                    .try_for_each(|low| exchange(low, low + distance))?;
            }
        }
        Ok(())
    }

    fn shell_sort(&self, slice: &Place<'a>, precedes: Precedes<'_, 'a>) -> Flow<()> {
        let (code, len) = (self.code, slice.len()?);
        let gap = Register::holding(len.above(INSERTED as i64).select(len, 1));
        code.repeat(|done| {
            gap.set(((gap.get() * 7) >> 4) | 1);
            self.insert_all(slice, gap.get(), precedes)?;
            code.when(gap.get().equals(1), || code.leave(done))
        })
    }

    /// An insertion sort of each set of elements that lie `gap` apart.
    pub(super) fn insert_all(
        &self,
        slice: &Place<'a>,
        gap: Scalar<'a>,
        precedes: Precedes<'_, 'a>,
    ) -> Flow<()> {
        let code = self.code;
        code.count(gap, slice.len()?, |index| {
            let (moved, hole) =
                (slice.element(index).load()?.temporary(code)?, Register::holding(index));
            code.repeat(|done| {
                code.when(hole.get().below(gap), || code.leave(done))?;
                let earlier = slice.element(hole.get() - gap);
                code.when(!precedes(&moved, &earlier)?, || code.leave(done))?;
                slice.element(hole.get()).store(earlier.load()?)?;
                hole.set(hole.get() - gap);
                Ok(())
            })?;
            slice.element(hole.get()).store(moved.load()?)
        })
    }

    /// Leaves the loop to the host if std's order could differ from that of the sorted `slice`.
    fn refuse_ties(&self, slice: &Place<'a>, precedes: Precedes<'_, 'a>) -> Flow<()> {
        let (code, len) = (self.code, slice.len()?);
        code.count(len.like(1), len.above(INSERTED as i64).select(len, 0), |index| {
            let [a, b] = [index - 1, index].map(|index| slice.element(index));
            let leaves = a.load()?.leaves()?.into_iter().zip(b.load()?.leaves()?);
            let differ =
                leaves.fold(code.bool(false), |any, (a, b)| any | a.word().differs(b.word()));
            let give_up =
                || self.kernel.reports.fail(MessageSite::Handover(Handover::UnstableTies), &[]);
            code.when(differ & !precedes(&a, &b)?, give_up)
        })
    }
}
