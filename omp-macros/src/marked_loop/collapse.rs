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

/// The perfectly nested loops that `collapse` names, as far as they are rectangular. From a
/// triangular one on, they stay in the body, where the race check knows each row's range.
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
        if identifiers(inner.expr.to_token_stream()).iter().any(is_outer) {
            break;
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
    let scalars: Vec<_> =
        reduced.chain(cells.filter_map(|cell| FieldPath::of(&cell.written))).collect();

    // A range may call a method of a struct that holds a written array, since that usually reads a
    // length. `evaluate` checks that such a range stays the same.
    let is_changed =
        |it: &FieldPath| written.contains(&it) || scalars.iter().any(|at| at.overlaps(it));
    let mut diagnostics = Diagnostics::default();
    for place in
        nest.axes[1..].iter().flat_map(|axis| places_in(&axis.written, true)).filter(is_changed)
    {
        let message = "a collapsed loop's range can't depend on what the body changes; \
                       compute the range before the loops";
        diagnostics.error(place, message);
    }
    diagnostics.finish(())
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
    let lends = lends(range);
    let captures = (0..resolved.captures.len()).filter(|&it| !lends || !resolved.is_written(it));
    let read = captures.map(|it| &resolved.captures[it].place).filter(|it| !is_hidden(&it.root));
    // Only a range is compared in full. Other items stay the same if finding them changes nothing,
    // and reads nothing that the body changes.
    let core = split_adaptors(range).0;
    let is_range = matches!(core, Expr::Range(_));
    let written = (0..resolved.captures.len()).filter(|&it| resolved.is_written(it));
    let written: Vec<_> = written.map(|it| &resolved.captures[it].place).collect();
    let sees_writes =
        places_in(core, false).iter().any(|it| written.iter().any(|at| at.overlaps(it)));
    let comparable = (!is_range && !lends && sees_writes)
        .then(|| quote_spanned!(range.span()=> #runtime::is_a_range(&#core);));
    let repeatable = (!is_range && !lends).then(
        || quote_spanned!(range.span()=> #runtime::has_the_same_items_in_each_row(|| _ = #range);),
    );
    quote!({
           // rustc refuses a range that changes what the body uses.
           if false {
               #repeatable
    #comparable
    let #in_use = (#(&#read,)*);
               let _ = (#range, #in_use);
           }
           let #first = #run;
           for _ in 1..1u128 #(* #rows.len() as u128)* {
               #confirm;
           }
       })
}

/// Whether `items` borrow an array mutably, by `&mut` or by a method such as `iter_mut`.
fn lends(items: &Expr) -> bool {
    match peeled(items) {
        Expr::MethodCall(call) => {
            let zipped = call.args.iter().filter(|_| call.method == "zip");
            call.method.to_string().ends_with("_mut") || zipped.chain([&*call.receiver]).any(lends)
        }
        Expr::Call(call) if call.func.to_token_stream().to_string().ends_with("zip") => {
            call.args.iter().any(lends)
        }
        Expr::Reference(borrow) => borrow.mutability.is_some(),
        _ => false,
    }
}

/// The places that `expr` uses for more than their lengths. `with_counts` includes those that only
/// say how many items there are.
fn places_in(expr: &Expr, with_counts: bool) -> Vec<FieldPath> {
    let mut places = Places(Vec::new(), with_counts);
    places.visit_expr(expr);
    places.0
}

struct Places(Vec<FieldPath>, bool);

impl Visit<'_> for Places {
    fn visit_expr(&mut self, expr: &Expr) {
        match (expr, FieldPath::of(expr)) {
            (Expr::MethodCall(call), _) if call.method == "len" => {}
            (Expr::MethodCall(call), _) if crate::strided::is_measuring(call) => {
                call.args.iter().for_each(|argument| self.visit_expr(argument))
            }
            (Expr::Range(range), _) if !self.1 => {
                range.start.iter().for_each(|it| self.visit_expr(it))
            }
            (Expr::MethodCall(call), _) if !self.1 && call.method == "take" => {
                self.visit_expr(&call.receiver)
            }
            (_, Some(place)) => self.0.push(place),
            (_, None) => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = &call.tokens;
        match syn::parse2::<Expr>(quote!([#arguments])) {
            Ok(list) => self.visit_expr(&list),
            Err(_) => self.0.extend(identifiers(arguments.clone()).iter().map(FieldPath::variable)),
        }
    }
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
