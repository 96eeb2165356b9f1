//! Lists the panics of std that survive optimization, for `cargo omp` to report.
//!
//! A failed check writes its site's number to the status buffer. So the surviving checks are the
//! constants that can flow into that write.

use crate::message::{CHUNK_BITS, MessageSite, REPORT_WORD};
use crate::{BufferRole, Lowered, Stage};
use omp_ir::{Address, Binary, Op, Statement, Value, Variable, visit};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A check in a kernel, such as of bounds or overflow, that panics as std does.
#[derive(Clone, Copy, Debug)]
pub struct RemainingCheck {
    /// Its message, with `{}` for each number.
    pub text: &'static str,
    /// Panics with a line and a message, in the file of the function that has the check.
    pub raise: fn(u32, Cow<'static, str>) -> !,
    /// Its line in that function's file.
    pub line: u32,
}

impl Lowered {
    /// The checks that the optimized kernels can still fail.
    ///
    /// Call this only on kernels that loop over their iterations. Outside a loop, the optimizer
    /// knows that a variable starts as zero and drops the assignment of site 0, so that check would
    /// be missed.
    pub fn remaining_checks(&self) -> Vec<RemainingCheck> {
        let reported: Option<Vec<_>> = self.stages.iter().map(reported_sites).collect();
        let is_left =
            |number| reported.as_ref().is_none_or(|all| all.iter().any(|it| it.contains(&number)));
        let sites = (0..).zip(&self.messages.sites).filter(|&(number, _)| is_left(number));
        let check = |(_, site): (u64, &MessageSite)| match *site {
            MessageSite::Check { text, raise, line, .. } => {
                Some(RemainingCheck { text, raise, line })
            }
            _ => None,
        };
        sites.filter_map(check).collect()
    }
}

/// The site numbers that can reach the status buffer, or `None` if the data flow can't be followed.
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
