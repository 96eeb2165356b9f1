//! `a[start..][rest]` as one subscript. The first of the two would borrow the other iterations'
//! parts too.

use crate::marker::Marker;
use crate::place::peeled;
use syn::{Expr, ExprIndex, ExprRange, parse_quote};

/// The array and the start, if `index` is `array[start..][rest]`.
pub fn open_ended(index: &ExprIndex) -> Option<(&Expr, &Expr)> {
    let Expr::Index(first) = peeled(&index.expr) else { return None };
    let Expr::Range(ExprRange { start: Some(start), end: None, .. }) = peeled(&first.index) else {
        return None;
    };
    first.attrs.is_empty().then_some((&first.expr, start))
}

/// The `start` and the `rest` of a subscript with [`Marker::Resliced`].
pub fn parts(subscript: &Expr) -> Option<(&Expr, &Expr)> {
    let (Marker::Resliced, Expr::Tuple(pair)) = Marker::read(subscript)? else { return None };
    Some((pair.elems.first()?, pair.elems.last()?))
}

/// An ordinary subscript that names the same elements.
pub fn composed(start: &Expr, rest: &Expr) -> Expr {
    let moved = |offset: &Expr| Box::new(parse_quote!((#start) + (#offset)));
    let Expr::Range(range) = peeled(rest) else { return *moved(rest) };
    Expr::Range(ExprRange {
        start: Some(range.start.as_deref().map_or_else(|| Box::new(start.clone()), moved)),
        end: range.end.as_deref().map(moved),
        ..range.clone()
    })
}

/// `place` with its two subscripts again, for code that needs no pointer to the part.
pub fn restored(place: &Expr) -> Option<Expr> {
    let Expr::Index(index) = place else { return None };
    let (start, rest) = parts(&index.index)?;
    let tail = Expr::Index(ExprIndex { index: parse_quote!((#start)..), ..index.clone() });
    Some(Expr::Index(ExprIndex { expr: tail.into(), index: rest.clone().into(), ..index.clone() }))
}
