//! Finds the integers that addresses and trip counts are made of. Only for those is it worth assuming anything.

use crate::ir::*;
use omp_ir::{Binary, Compare, Convert, Type};

/// For each value, whether it flows into an address through integer arithmetic.
pub fn indices(function: &Function) -> Vec<bool> {
    let mut pending = Vec::new();
    visit(&function.body, &mut |node| match *node {
        Node::Write(location, _) => pending.push(location.offset),
        Node::Let(value) => pending.extend(function.op(value).location().map(|it| it.offset)),
        _ => {}
    });
    sources(function, pending)
}

/// For each value, whether it flows into the first exit test of a loop in that way.
pub fn loop_bounds(function: &Function) -> Vec<bool> {
    let mut pending = Vec::new();
    visit(&function.body, &mut |node| {
        if let Node::Loop(it) = node
            && let Some(&Node::If(mut test, _)) =
                it.body.iter().find(|node| !matches!(node, Node::Let(_)))
        {
            if let Op::Unary(_, opposite) = function.op(test) {
                test = opposite;
            }
            pending.extend(function.op(test).operands());
        }
    });
    sources(function, pending)
}

fn sources(function: &Function, mut pending: Vec<Value>) -> Vec<bool> {
    let (merged, mut is_source) = (function.merged_values(), vec![false; function.values.len()]);
    while let Some(value) = pending.pop() {
        if function.element(value).is_integer()
            && !std::mem::replace(&mut is_source[value.index()], true)
        {
            pending.extend(function.op(value).operands());
            pending.extend(&merged[value.index()]);
        }
    }
    is_source
}

/// The casts from a float to a 64-bit index, where a guard can check that the index fits 32 bits.
pub fn casts_before_commit(function: &Function, is_index: &[bool]) -> Vec<Value> {
    let mut casts = Vec::new();
    visit(&function.body, &mut |node| {
        let (Node::Lanes(lanes), mut has_committed) = (node, false) else { return };
        visit(&lanes.body, &mut |node| match *node {
            Node::Commit => has_committed = true,
            Node::Let(value) if !has_committed && is_index[value.index()] => {
                let is_cast = matches!(
                    function.op(value),
                    Op::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, _)
                );
                casts.extend((is_cast && function.element(value) == Type::I64).then_some(value));
            }
            _ => {}
        });
    });
    casts
}

/// Rust's cast of `float` to an unsigned integer, which gives 0 below its range and for NaN.
pub struct SaturatingCast {
    pub float: Value,
    /// The least float that is above the range.
    limit: Value,
}

impl SaturatingCast {
    /// Recognizes `cast` as `float_to_unsigned(if 0 <= float && float < limit { float } else { 0 })`.
    pub fn of(function: &Function, cast: Value) -> Option<Self> {
        let is_zero = |it| function.constant(it).is_some_and(|it| it.bits == 0);
        let Op::Convert(Convert::FloatToUnsigned, inside) = function.op(cast) else { return None };
        let Op::Select(fits, float, otherwise) = function.op(inside) else { return None };
        let Op::Binary(Binary::And, low, high) = function.op(fits) else { return None };
        let (Op::Compare(Compare::FLe, least, a), Op::Compare(Compare::FLt, b, limit)) =
            (function.op(low), function.op(high))
        else {
            return None;
        };
        let is_high = function.constant(limit).is_some_and(|it| it.float() >= 2f64.powi(31));
        (is_high && [a, b] == [float; 2] && is_zero(least) && is_zero(otherwise))
            .then_some(Self { float, limit })
    }

    /// Whether `condition` says that the float is above the range.
    pub fn is_exceeded_if(&self, function: &Function, condition: Value) -> bool {
        function.op(condition) == Op::Compare(Compare::FLe, self.limit, self.float)
    }
}
