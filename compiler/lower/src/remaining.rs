//! The checks that the optimizer has left in a loop's kernels.
//!
//! A failed check gives its site's number to the status buffer, so the numbers that can reach that
//! word are those of the checks that are left.

use crate::message::{CHUNK_BITS, REPORT_WORD, Site};
use crate::{BufferRole, Lowered, Stage};
use omp_ir::{Address, Binary, Op, Statement, Value, Variable, visit};
use std::collections::{BTreeSet, HashMap, HashSet};

/// One of std's panics in a kernel.
#[derive(Clone, Copy, Debug)]
pub struct RemainingCheck {
    /// Its message, with `{}` for each number.
    pub text: &'static str,
    /// The `raise` of the function that it is in.
    pub raise: fn(u32, String) -> !,
    /// Its line in that function's file.
    pub line: u32,
}

impl Lowered {
    /// Those of std's panics that the kernels can still report.
    ///
    /// Ask this of kernels that loop over their iterations. Elsewhere the optimizer knows that a
    /// variable starts as zero, and drops the assignment that shows site 0.
    pub fn remaining_checks(&self) -> Vec<RemainingCheck> {
        let reported: Option<Vec<_>> = self.stages.iter().map(reported_sites).collect();
        let is_left =
            |number| reported.as_ref().is_none_or(|all| all.iter().any(|it| it.contains(&number)));
        let sites = (0..).zip(&self.messages.sites).filter(|&(number, _)| is_left(number));
        let check = |(_, site): (u64, &Site)| match *site {
            Site::Check { text, raise, line, .. } => Some(RemainingCheck { text, raise, line }),
            Site::Macro { .. } => None,
        };
        sites.filter_map(check).collect()
    }
}

/// Gives `None` if the code has a shape that doesn't show them.
fn reported_sites(stage: &Stage) -> Option<BTreeSet<u64>> {
    let (mut definitions, mut assignments) = (HashMap::new(), HashMap::<Variable, Vec<_>>::new());
    let mut pending: Vec<Value> = Vec::new();
    visit(&stage.kernel.body, &mut |statement| match *statement {
        Statement::Let(_, Op::Atomic(_, Address::Buffer { buffer, offset, .. }, word))
            if stage.buffers[buffer.index()] == BufferRole::Status
                && constant(&definitions, offset) == Some(8 * REPORT_WORD as u64) =>
        {
            pending.push(word);
        }
        Statement::Let(value, op) => _ = definitions.insert(value, op),
        Statement::Set(variable, value) => assignments.entry(variable).or_default().push(value),
        _ => {}
    });

    let is_iteration = |value| match definitions.get(&value) {
        Some(&Op::Binary(Binary::Shl, _, count)) => {
            constant(&definitions, count).is_some_and(|count| count >= CHUNK_BITS.into())
        }
        _ => false,
    };
    let (mut sites, mut seen) = (BTreeSet::new(), HashSet::new());
    while let Some(value) = pending.pop() {
        match *definitions.get(&value)? {
            _ if !seen.insert(value) => {}
            _ if is_iteration(value) => _ = sites.insert(0),
            Op::Constant(site) => _ = sites.insert(site.bits % (1 << CHUNK_BITS)),
            Op::Binary(Binary::Or, a, site) | Op::Binary(Binary::Or, site, a)
                if is_iteration(a) =>
            {
                pending.push(site);
            }
            Op::Convert(_, operand, _) => pending.push(operand),
            Op::Select(_, a, b) => pending.extend([a, b]),
            Op::Get(variable) => pending.extend(assignments.get(&variable)?),
            _ => return None,
        }
    }
    Some(sites)
}

fn constant(definitions: &HashMap<Value, Op>, value: Value) -> Option<u64> {
    let Op::Constant(constant) = definitions.get(&value)? else { return None };
    Some(constant.bits)
}
