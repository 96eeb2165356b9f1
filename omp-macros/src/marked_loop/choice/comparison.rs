//! Recognizes an `if` that keeps the least or the greatest candidate.

use super::candidate::is_free;
use crate::directive::Reduction;
use crate::marked_loop::split::has_let;
use crate::place::{FieldPath, peeled, same_tokens};
use omp_syntax::Combiner;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, ExprIf, Stmt, parse_quote_spanned};

/// Which candidates replace the best one so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub greatest: bool,
    pub ties: bool,
    /// Whether the body keeps the best under the condition, and so takes what is unordered.
    pub unless: bool,
}

/// `if before && candidate < key && after { target = value; .. }`, or an equivalent.
pub struct Comparison {
    pub rule: Rule,
    pub before: Vec<Expr>,
    pub candidate: Expr,
    /// A place in a clause's variable, or a tuple of places.
    pub key: Expr,
    pub after: Vec<Expr>,
    /// Empty if the statement compares with a clause's variable, but does more than assign.
    pub assignments: Vec<(Expr, Expr)>,
    /// What a rule for ties evaluates again for its `==`, unless that surely has no effect.
    pub retested: Option<Expr>,
}

impl Comparison {
    /// Gives `None` unless `expr` tests one of `variables` and also changes it.
    pub fn of(expr: &Expr, variables: &[Reduction]) -> Option<Self> {
        match expr {
            Expr::If(choice) if choice.attrs.is_empty() => {
                let mut found = Self::of_condition(&choice.cond, variables)?;
                let changes = |it: &Stmt| {
                    assignments(it).is_some_and(|all| {
                        all.iter().any(|(target, value)| {
                            holder(target, variables).is_some() && !is_call_on(value, target)
                        })
                    })
                };
                choice.then_branch.stmts.iter().any(changes).then_some(())?;
                let all: Option<Vec<_>> =
                    choice.then_branch.stmts.iter().map(assignments).collect();
                let is_plain = choice.else_branch.is_none() && !found.after.iter().any(has_let);
                found.assignments = all.filter(|_| is_plain).unwrap_or_default().concat();
                Some(found)
            }
            Expr::Assign(assign) if let Expr::If(choice) = peeled(&assign.right) => {
                let mut found = Self::of_condition(&choice.cond, variables)?;
                (!has_attribute(assign)).then_some(())?;
                let is_alone = found.before.is_empty() && found.after.is_empty();
                let is_kept = |arm: &Expr| same_tokens(peeled(arm), peeled(&assign.left));
                match arms(choice) {
                    Some([new, old]) if is_kept(old) && !found.after.iter().any(has_let) => {
                        found.assignments = parts(&assign.left, new);
                    }
                    Some([old, new]) if is_kept(old) && is_alone => {
                        let Rule { greatest, ties, .. } = found.rule;
                        found.rule = Rule { greatest: !greatest, ties: !ties, unless: true };
                        found.assignments = parts(&assign.left, new);
                    }
                    _ => holder(&assign.left, variables).map(drop)?,
                }
                Some(found)
            }
            _ => None,
        }
    }

    fn of_condition(condition: &Expr, variables: &[Reduction]) -> Option<Self> {
        let mut tests = Vec::new();
        conjuncts(condition, &mut tests);
        tests.iter().enumerate().find_map(|(position, test)| {
            let is_key = |it: &Expr| holder(members(it)[0], variables).is_some();
            let found =
                Self::of_test(test, &is_key).or_else(|| Self::of_tie_break(test, &is_key))?;
            let (before, after) = (tests[..position].to_vec(), tests[position + 1..].to_vec());
            Some(Self { before, after, ..found })
        })
    }

    /// `candidate < key`, with any of the four operators and the operands in either order.
    fn of_test(test: &Expr, is_key: &dyn Fn(&Expr) -> bool) -> Option<Self> {
        let Expr::Binary(test) = peeled(test) else { return None };
        let (is_greater, ties) = match test.op {
            BinOp::Lt(_) => (false, false),
            BinOp::Le(_) => (false, true),
            BinOp::Gt(_) => (true, false),
            BinOp::Ge(_) => (true, true),
            _ => return None,
        };
        let (candidate, key, greatest) = match is_key(&test.right) {
            true => (&test.left, &test.right, is_greater),
            false => is_key(&test.left).then_some((&test.right, &test.left, !is_greater))?,
        };
        Some(Self {
            rule: Rule { greatest, ties, unless: false },
            before: Vec::new(),
            candidate: peeled(candidate).clone(),
            key: peeled(key).clone(),
            retested: None,
            after: Vec::new(),
            assignments: Vec::new(),
        })
    }

    /// `d < best || d == best && i < at`, as a comparison of pairs. Where the two tests point in
    /// opposite directions, `!` reverses the order of the second's integers.
    fn of_tie_break(test: &Expr, is_key: &dyn Fn(&Expr) -> bool) -> Option<Self> {
        let [first, tie] = operands(test, |op| matches!(op, BinOp::Or(_)))?;
        let [equality, second] = operands(tie, |op| matches!(op, BinOp::And(_)))?;
        let [left, right] = operands(equality, |op| matches!(op, BinOp::Eq(_)))?;
        let (first, second) = (Self::of_test(first, is_key)?, Self::of_test(second, is_key)?);
        let are_first = |a, b| same_tokens(a, &first.candidate) && same_tokens(b, &first.key);
        // The pair always evaluates the second candidate.
        let is_pair = !first.rule.ties
            && (are_first(left, right) || are_first(right, left))
            && is_free(&second.candidate);
        let pair = |a: &Expr, b: &Expr| match first.rule.greatest == second.rule.greatest {
            true => parse_quote_spanned!(a.span()=> (#a, #b)),
            false => parse_quote_spanned!(a.span()=> (#a, !(#b))),
        };
        is_pair.then(|| Self {
            rule: Rule { ties: second.rule.ties, ..first.rule },
            candidate: pair(&first.candidate, &second.candidate),
            key: pair(&first.key, &second.key),
            retested: Some(first.candidate.clone()).filter(|it| !is_free(it)),
            before: Vec::new(),
            after: Vec::new(),
            assignments: Vec::new(),
        })
    }
}

impl Rule {
    pub fn operator(self) -> Combiner {
        if self.greatest { Combiner::Max } else { Combiner::Min }
    }
}

/// The variable among `variables` that `place` is, or is a field of.
pub fn holder<'r>(place: &Expr, variables: &'r [Reduction]) -> Option<&'r Reduction> {
    let place = FieldPath::of(place)?;
    variables
        .iter()
        .find(|it| it.place.overlaps(&place) && it.place.fields.len() <= place.fields.len())
}

/// The members of a tuple that is written out, or else `expr` alone.
pub fn members(expr: &Expr) -> Vec<&Expr> {
    match peeled(expr) {
        Expr::Tuple(tuple) if !tuple.elems.is_empty() => tuple.elems.iter().map(peeled).collect(),
        other => vec![other],
    }
}

fn operands(expr: &Expr, is_wanted: fn(&BinOp) -> bool) -> Option<[&Expr; 2]> {
    let Expr::Binary(binary) = peeled(expr) else { return None };
    is_wanted(&binary.op).then(|| [peeled(&binary.left), peeled(&binary.right)])
}

fn conjuncts(condition: &Expr, all: &mut Vec<Expr>) {
    match operands(condition, |op| matches!(op, BinOp::And(_))) {
        Some(both) => both.into_iter().for_each(|test| conjuncts(test, all)),
        None if has_let(condition) => all.push(condition.clone()),
        None => all.push(parse_quote_spanned!(condition.span()=> (#condition))),
    }
}

/// The values of `if .. { a } else { b }`.
fn arms(choice: &ExprIf) -> Option<[&Expr; 2]> {
    fn value(block: &Block) -> Option<&Expr> {
        if let [Stmt::Expr(value, None)] = &block.stmts[..] { Some(value) } else { None }
    }
    let Expr::Block(otherwise) = &*choice.else_branch.as_ref()?.1 else { return None };
    Some([value(&choice.then_branch)?, value(&otherwise.block)?])
}

fn assignments(statement: &Stmt) -> Option<Vec<(Expr, Expr)>> {
    let Stmt::Expr(Expr::Assign(assign), _) = statement else { return None };
    (!has_attribute(assign)).then(|| parts(&assign.left, &assign.right))
}

/// Whether `value` is `target.min(..)` or a chain of such calls, which is an ordinary update.
fn is_call_on(value: &Expr, target: &Expr) -> bool {
    let Expr::MethodCall(call) = peeled(value) else { return false };
    FieldPath::of(&call.receiver) == FieldPath::of(target) || is_call_on(&call.receiver, target)
}

/// syn may attach a statement's attribute to its leftmost operand.
fn has_attribute(assign: &syn::ExprAssign) -> bool {
    assign.to_token_stream().to_string().starts_with('#')
}

/// Splits `(a, b) = (x, y)`.
fn parts(target: &Expr, value: &Expr) -> Vec<(Expr, Expr)> {
    let (targets, values) = (members(target), members(value));
    match targets.len() > 1 && targets.len() == values.len() {
        true => targets.into_iter().cloned().zip(values.into_iter().cloned()).collect(),
        false => vec![(peeled(target).clone(), value.clone())],
    }
}
