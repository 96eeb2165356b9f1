//! `collapse`: which loops it fuses, and the checks that their ranges are the same in every row.

use super::nest::split_adaptors;
use super::nest::{Axis, Nest};
use super::resolve::Resolved;
use crate::diagnostics::Diagnostics;
use crate::directive::Clauses;
use crate::generated::{hidden, is_hidden, runtime};
use crate::place::{FieldPath, identifiers, peeled};
use crate::variables::bindings;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Error, Expr, ExprForLoop, Stmt};

/// The perfectly nested, rectangular loops that `collapse` names.
pub fn loops<'a>(marked: &'a ExprForLoop, clauses: &Clauses) -> syn::Result<Vec<&'a ExprForLoop>> {
    let mut loops = vec![marked];
    let Some((depth, literal)) = &clauses.collapse else { return Ok(loops) };
    while loops.len() < *depth {
        let body = &loops[loops.len() - 1].body;
        let inner = match &body.stmts[..] {
            [Stmt::Expr(inner, _)] if let Expr::ForLoop(inner) = peeled(inner) => inner,
            statements => {
                let message = format!(
                    "`collapse({depth})` needs {depth} `for` loops with nothing else between them; \
                     move other statements into the innermost loop, or collapse fewer"
                );
                let stray =
                    statements.iter().find(|each| !matches!(each, Stmt::Expr(Expr::ForLoop(_), _)));
                return Err(Error::new(stray.map_or(literal.span(), Spanned::span), message));
            }
        };
        if let Some(condition) = inner.attrs.iter().find(|it| super::may_remove(it)) {
            let message = "a collapsed loop can't have `#[cfg]`; put it on the outermost loop";
            return Err(Error::new_spanned(condition, message));
        }
        let outer: Vec<_> = loops.iter().flat_map(|each| bindings(&each.pat)).collect();
        if let Some(changing) = outer.iter().find(|binding| binding.mutability.is_some()) {
            let message = "the inner loop's iterations would all change this variable; remove \
                           `mut` and copy it in the body, or collapse fewer loops";
            return Err(Error::new_spanned(changing, message));
        }
        let is_outer = |name: &Ident| outer.iter().any(|binding| binding.ident == *name);
        if let Some(name) = identifiers(inner.expr.to_token_stream()).into_iter().find(is_outer) {
            let message = format!(
                "collapsed loops must be rectangular, but this one depends on `{name}`; \
                 collapse fewer loops, or run over the whole range and skip with `if`"
            );
            return Err(Error::new(name.span(), message));
        }
        loops.push(inner);
    }
    Ok(loops)
}

/// Refuses an inner range that can see what the body changes.
pub fn check_ranges(clauses: &Clauses, nest: &Nest, resolved: &Resolved) -> syn::Result<()> {
    let written = (0..resolved.captures.len()).filter(|&capture| resolved.is_written(capture));
    let written: Vec<_> = written.map(|capture| &resolved.captures[capture].place).collect();
    let cells =
        nest.sources.iter().filter(|source| written.iter().any(|it| it.root == source.slice));
    let reduced = clauses.accumulators().map(|reduction| reduction.place.clone());
    let scalars = reduced.chain(cells.filter_map(|cell| FieldPath::of(&cell.written))).collect();
    let mut ranges = InnerRanges { arrays: written, scalars, diagnostics: Diagnostics::default() };
    nest.axes[1..].iter().for_each(|axis| ranges.visit_expr(&axis.written));
    ranges.diagnostics.finish(())
}

struct InnerRanges<'a> {
    /// The written arrays. A range may call a method of a struct that holds one, since that usually
    /// reads a length. [`evaluate`] checks at run time that such a range stays the same.
    arrays: Vec<&'a FieldPath>,
    scalars: Vec<FieldPath>,
    diagnostics: Diagnostics,
}

impl Visit<'_> for InnerRanges<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_changed = |place: &FieldPath| {
            self.arrays.contains(&place) || self.scalars.iter().any(|it| it.overlaps(place))
        };
        match (expr, FieldPath::of(expr)) {
            (Expr::MethodCall(call), _) if call.method == "len" => {}
            (_, Some(place)) if is_changed(&place) => {
                let message = "a collapsed loop's range can't depend on what the body changes; \
                               compute the range before the loops";
                self.diagnostics.error(expr, message);
            }
            (_, Some(_)) => {}
            (_, None) => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = &call.tokens;
        match syn::parse2::<Expr>(quote!([#arguments])) {
            Ok(list) => self.visit_expr(&list),
            Err(_) => identifiers(arguments.clone())
                .iter()
                .for_each(|name| self.visit_expr(&FieldPath::variable(name).to_expr())),
        }
    }
}

/// Code that evaluates the range of the last of `axes`, and then runs `code`.
///
/// The serial program evaluates an inner range once per row. Unless the range is inert, the
/// remaining evaluations run after the loop, and each must equal the first.
pub fn evaluate(axes: &[Axis], resolved: &Resolved, code: TokenStream) -> TokenStream {
    let (axis, outer) = axes.split_last().expect("a loop has an axis");
    // `match` keeps temporaries alive, as `for` does.
    let with_prelude = |code| {
        let steps = axis.prelude.iter();
        steps.rfold(code, |code, (name, value)| quote!(match (#value) { #name => { #code } }))
    };
    if outer.is_empty() || is_inert(&axis.written) {
        return with_prelude(code);
    }
    let (handle, first, rows) =
        (&axis.handle, hidden("first_range"), outer.iter().map(|it| &it.handle));
    let runtime = runtime(axis.written.span());
    let run = with_prelude(quote!({ #code }; #handle));
    let confirm = with_prelude(
        quote_spanned!(axis.written.span()=> #runtime::Axis::confirm_same(#first, #handle)),
    );
    let (range, in_use) = (&axis.written, hidden("read_by_the_body"));
    let read = (0..resolved.captures.len()).filter(|&capture| !resolved.is_written(capture));
    let read =
        read.map(|capture| &resolved.captures[capture].place).filter(|it| !is_hidden(&it.root));
    // Only a range is compared in full. Other items stay the same if finding them changes nothing.
    let is_range = matches!(split_adaptors(range).0, Expr::Range(_));
    let lends = range.to_token_stream().to_string().contains("_mut");
    let repeatable = (!is_range && !lends).then(
        || quote_spanned!(range.span()=> #runtime::has_the_same_items_in_each_row(|| _ = #range);),
    );
    quote!({
        // rustc refuses a range that changes what the body reads.
        if false {
            #repeatable
            let #in_use = (#(&#read,)*);
            let _ = (#range, #in_use);
        }
        let #first = #run;
        for _ in 1..1u128 #(* #rows.len() as u128)* {
            #confirm;
        }
    })
}

/// Whether evaluating `range` calls no user code, going by an allow-list.
///
/// An operator or `len` may be user code. Where it is std's, the optimizer removes the repeated
/// evaluations.
fn is_inert(range: &Expr) -> bool {
    match peeled(range) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. }) => is_inert(expr),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|bound| is_inert(bound)),
        _ => false,
    }
}
