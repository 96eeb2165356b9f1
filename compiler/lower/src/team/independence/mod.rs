//! The race check of a team's inner loop or of a whole loop, a dependence analysis on its IR.
//!
//! In the IR, calls are inlined and references are offsets, so it doesn't matter how an access is
//! spelled. `iteration` lists the accesses, `forms` gives each offset as a polynomial, `sweep`
//! merges them into a few strided ranges, and `apart` writes the test that two ranges never meet.
//! That test may depend on anything that the team has computed, so it is emitted as code. Most
//! tests fold to a constant. `division` and `segments` restate the axes so that `i / w` and
//! `starts[i]..starts[i + 1]` are polynomials too. `formulas` has another test, for what still isn't.

mod apart;
mod division;
mod form;
mod forms;
mod formulas;
mod iteration;
mod numbers;
mod segments;
mod sweep;
#[cfg(test)]
mod tests;

pub use segments::OffsetArray;

use crate::code::{Code, Flow, Marks, MemoryId};
use crate::number::Scalar;
use forms::{Forms, Precision};
use iteration::MarkedIteration;
use numbers::FormEvaluator;
use omp_ir::Block;
use omp_plan::AccessKind;
use sweep::Sweep;

/// The most pairs of sweeps that are tested for one buffer or team array. With more, the loop runs
/// in order.
const MAX_PAIRS: usize = 64;

/// Which loop is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A team's inner loop, whose threads also share the team's arrays.
    Team,
    /// A whole loop, whose launch can look at the arrays that it only reads.
    Loop,
}

/// Emits the test that no iteration touches what another one writes. `block` is one marked
/// iteration, and `counts` are the trip counts of the axes. The verdict holds only if the offset
/// arrays that come with it ascend.
pub fn are_independent<'a>(
    code: &'a Code,
    block: Block,
    marks: &Marks,
    counts: &[Scalar<'a>],
    scope: Scope,
) -> Flow<(Scalar<'a>, Vec<OffsetArray<'a>>)> {
    let (iteration, mut arrays) = (MarkedIteration::new(code, block, marks), Vec::new());
    // The verdict if all accesses could be followed, and whether more precision could change it.
    // If an earlier test has settled the matter, no offsets need to ascend.
    let mut test = |accesses: &[_], precision, is_settled: Scalar<'a>| {
        let mut forms = Forms::new(&iteration, counts.len(), precision);
        let sweeps = loop {
            let sweeps = sweep::of_accesses(accesses, &mut forms);
            if !forms.restate_axes() {
                break sweeps;
            }
        };
        let Some(sweeps) = sweeps else { return Ok((code.bool(false), forms.is_coarse)) };
        let numbers = FormEvaluator::new(code, &forms, counts);
        if precision == Precision::Formulas {
            return Ok((numbers.rows_ascend(&sweeps, counts[0])?, false));
        }
        let unless_settled = |it: OffsetArray<'a>| OffsetArray {
            count: is_settled.select(it.count.like(0), it.count),
            ..it
        };
        arrays.extend(numbers.offset_arrays().map(unless_settled));
        Flow::Ok((are_apart(&sweeps, &numbers)?, forms.is_coarse))
    };
    let (mut verdict, memories) = (code.bool(true), iteration.accesses_by_memory());
    for (memory, accesses) in &memories {
        let is_only = |kind| accesses.iter().all(|access| access.kind == kind);
        let is_exempt = match *memory {
            MemoryId::Team(_) => scope == Scope::Loop,
            MemoryId::Buffer(buffer) => {
                memories.iter().any(|it| it.0 == MemoryId::Borrowed(buffer))
            }
            MemoryId::Borrowed(_) => false,
        };
        if is_exempt || is_only(AccessKind::Read) || is_only(AccessKind::Atomic) {
            continue;
        }
        let (by_rows, is_coarse) = test(accesses, Precision::Rows, code.bool(false))?;
        let by_elements = || Ok(test(accesses, Precision::Elements, by_rows)?.0);
        let mut is_apart = if is_coarse { code.or(by_rows, by_elements)? } else { by_rows };
        if scope == Scope::Loop {
            is_apart = is_apart | test(accesses, Precision::Segments, is_apart)?.0;
            is_apart =
                code.or(is_apart, || Ok(test(accesses, Precision::Formulas, is_apart)?.0))?;
        }
        verdict = verdict & is_apart;
    }
    Ok((counts.iter().fold(code.bool(true), |all, count| all & count.at_most(1)) | verdict, arrays))
}

/// Tests the hulls of the sweeps over one buffer or team array, and if that fails the sweeps
/// themselves.
fn are_apart<'a>(sweeps: &[Sweep], numbers: &FormEvaluator<'_, 'a>) -> Flow<Scalar<'a>> {
    let hulls = sweep::hulls(sweeps);
    let verdict = test_pairs(&hulls, numbers)?;
    if hulls.len() == sweeps.len() {
        return Ok(verdict);
    }
    numbers.code.or(verdict, || test_pairs(sweeps, numbers))
}

fn test_pairs<'a>(sweeps: &[Sweep], numbers: &FormEvaluator<'_, 'a>) -> Flow<Scalar<'a>> {
    let code = numbers.code;
    let pairs = sweeps.iter().enumerate().flat_map(|(position, a)| {
        let conflicts = move |b: &&Sweep| a.kind != b.kind || a.kind == AccessKind::Write;
        sweeps[position..].iter().filter(conflicts).map(move |b| [a, b])
    });
    let pairs: Vec<_> = pairs.take(MAX_PAIRS + 1).collect();
    if pairs.len() > MAX_PAIRS {
        return Ok(code.bool(false));
    }
    pairs.into_iter().try_fold(code.bool(true), |verdict, pair| {
        let guards = pair.iter().flat_map(|sweep| &sweep.guards);
        let both_run = guards.fold(code.bool(true), |all, guard| all & numbers.holds(guard));
        let fits = pair.iter().flat_map(|sweep| &sweep.fits);
        let are_exact = fits.fold(code.bool(true), |all, fit| all & numbers.fits(fit));
        let distance = numbers.distance(pair);
        let is_alone = std::ptr::eq(pair[0], pair[1]);
        let are_apart = if is_alone {
            distance.is_never_zero_by_symmetry()
        } else {
            distance.is_never_zero()?
        };
        Ok(verdict & (!both_run | are_exact & are_apart))
    })
}
