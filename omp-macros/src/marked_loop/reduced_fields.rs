//! Lets `reduction(+: t)` stand for the fields of `t`, in a loop that updates only those.

use crate::directive::{Clauses, Reduction};
use crate::marker::rewrite_markers;
use crate::place::{FieldPath, is_assigning, peeled};
use crate::variables::declares;
use syn::{Expr, ExprForLoop};

/// `clauses`, with each variable that `marked` assigns only in parts replaced by those parts.
pub fn spelled_out(clauses: &Clauses, marked: &ExprForLoop) -> Clauses {
    let (mut whole, mut assigned) = (Expr::ForLoop(marked.clone()), Vec::new());
    rewrite_markers(&mut whole, &mut |expr| {
        let mut target = match expr {
            Expr::Assign(assign) => peeled(&assign.left),
            Expr::Binary(binary) if is_assigning(&binary.op) => peeled(&binary.left),
            _ => return None,
        };
        while let Expr::Index(element) = target {
            target = peeled(&element.expr);
        }
        assigned.extend(FieldPath::of(target).map(|place| (place, target.clone())));
        None
    });
    let parts = |reduction: &Reduction| {
        let mut parts = Vec::<Reduction>::new();
        for (place, variable) in assigned.iter().filter(|it| it.0.overlaps(&reduction.place)) {
            if place.fields.len() <= reduction.place.fields.len() || declares(&whole, &place.root) {
                return None;
            } else if parts.iter().all(|it| !it.place.overlaps(place)) {
                let (place, variable) = (place.clone(), variable.clone());
                parts.push(Reduction { place, variable, ..reduction.clone() });
            }
        }
        (!parts.is_empty()).then_some(parts)
    };
    let reductions = clauses.reductions.iter().flat_map(|it| parts(it).unwrap_or(vec![it.clone()]));
    Clauses { reductions: reductions.collect(), ..clauses.clone() }
}
