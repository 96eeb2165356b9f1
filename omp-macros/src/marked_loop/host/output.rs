//! Outputs: arrays of which each iteration replaces one element, so that stores can be streamed.
//!
//! The choice is made from tokens, so the body stores through the runtime's `StoreSlot`, which
//! can't read.

use super::access::Accesses;
use super::view;
use crate::generated::hidden;
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::table::Step;
use crate::marker::{Marker, rewrite_markers};
use crate::place::peeled;
use omp_plan::{AccessKind, Node, NodeId};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote, parse_quote_spanned};

/// The captures that are outputs.
pub fn outputs(body: &Expr, resolved: &Resolved, axes: usize) -> Vec<usize> {
    let is_output = |&capture: &usize| {
        let [access] = resolved.accesses_of(capture).collect::<Vec<_>>()[..] else { return false };
        let [Step::Subscript(omp_plan::Step::Index(index), used)] = &access.path[..] else {
            return false;
        };
        access.kind == AccessKind::Write
            && !resolved.captures[capture].is_claimed
            && !access.conditional
            && !access.may_be_removed
            && used.contains(&(axes - 1))
            && resolved.nodes.inspect(axes, &[], |table| !has_inner_variable(table.nodes, *index))
    };
    let mut outputs: Vec<_> = (0..resolved.captures.len()).filter(is_output).collect();
    // Drop any array whose access is not a plain store, such as one in a destructuring assignment.
    rewrite_markers(&mut body.clone(), &mut |expr| {
        if let Some((_, _, value)) = store(expr) {
            return Some(value.cloned().unwrap_or_else(|| parse_quote!(())));
        }
        if let Some((Marker::Access(number), _)) = Marker::read(expr) {
            outputs.retain(|&capture| capture != resolved.accesses[number as usize].capture);
        }
        None
    });
    outputs
}

/// The access number, the place and the value of `place = value`, or of a `&mut place` with no
/// value.
fn store(expr: &Expr) -> Option<(usize, &Expr, Option<&Expr>)> {
    let (left, value) = match expr {
        Expr::Assign(assign) => (&assign.left, Some(&*assign.right)),
        Expr::Reference(borrow) if borrow.mutability.is_some() => (&borrow.expr, None),
        _ => return None,
    };
    let (Marker::Access(number), place) = Marker::read(peeled(left))? else { return None };
    Some((number as usize, place, value))
}

/// What replaces `expr`, if it stores to one of `outputs` or borrows its element.
pub fn rewrite<'a>(
    expr: &Expr,
    outputs: &[usize],
    resolved: &'a Resolved,
    accesses: &mut Accesses<'a>,
) -> Option<Expr> {
    let (number, place, value) = store(expr)?;
    let access = Some(&resolved.accesses[number]).filter(|it| outputs.contains(&it.capture))?;
    if let (Expr::Unary(variable), Some(value)) = (peeled(place), value) {
        let slot = &variable.expr;
        return Some(parse_quote_spanned!(place.span()=> #slot.store(#value)));
    }
    let (view, [element, stored]) = (view(access.capture), ["element", "stored"].map(hidden));
    let pointer = accesses.pointer(access, place);
    let slot = quote!((match #pointer { #element => unsafe { #view.slot(#element) } }));
    let Some(value) = value else { return Some(parse_quote!(#slot)) };
    let typed = quote_spanned!(value.span()=> .typed(#value));
    Some(parse_quote!((match #view #typed { #stored => #slot.store(#stored) })))
}

fn has_inner_variable(nodes: &[Node], root: NodeId) -> bool {
    let mut has = Vec::new();
    for node in nodes {
        has.push(match *node {
            Node::Inner(_) => true,
            Node::Binary(_, left, right) => has[usize::from(left)] || has[usize::from(right)],
            Node::Cast { operand, .. } => has[usize::from(operand)],
            Node::Literal(_) | Node::Parameter(_) | Node::Axis(_) => false,
        });
    }
    has[usize::from(root)]
}
