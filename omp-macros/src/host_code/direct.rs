//! Gives an unmarked loop or an iterator chain a second, direct version with no per-element checks.
//!
//! The checks keep a loop from being vectorized, but they copy only the elements that are used. So
//! a loop over present arrays starts in the checked version, and switches to the direct one once it
//! is expected to use much of them.

use super::chains::Consumer;
use super::guard::LoopGuard;
use super::methods::{ITERATING, ITERATOR_CUTS, is_named};
use super::uses::{PlaceUse, UseFinder};
use super::{HostCodeRewriter, support};
use crate::generated::{hidden, label};
use crate::place::{FieldPath, is_place, peeled, peeled_mut};
use crate::variables::bindings;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop, ExprMethodCall, parse_quote};

pub type DynUseFinder<'a, 'f> = UseFinder<'a, &'f mut dyn FnMut(PlaceUse, &mut Expr)>;

/// Visits the parts of a loop that run in each iteration, or all of an iterator chain.
fn iteration(uses: &mut DynUseFinder<'_, '_>, code: &mut Expr) {
    match code {
        Expr::ForLoop(inner) => {
            uses.visit_pat_mut(&mut inner.pat);
            uses.visit_block_mut(&mut inner.body);
        }
        Expr::While(inner) => uses.visit_expr_while_mut(inner),
        Expr::Loop(inner) => uses.visit_expr_loop_mut(inner),
        _ => uses.spent(code),
    }
}

/// Like [`iteration`], but also visits the iterator of a `for`.
fn with_header(uses: &mut DynUseFinder<'_, '_>, code: &mut Expr) {
    if let Expr::ForLoop(inner) = code {
        uses.spent(&mut inner.expr);
    }
    iteration(uses, code);
}

impl HostCodeRewriter {
    /// Gives `expr` a direct version if it is a loop that gains by one. Returns whether it did.
    pub(super) fn two_versions(&mut self, expr: &mut Expr) -> bool {
        match expr {
            Expr::ForLoop(inner) if inner.attrs.is_empty() => {
                self.over_pieces(expr) || self.switching_loop(expr)
            }
            Expr::While(_) | Expr::Loop(_) => self.switching_loop(expr),
            _ => false,
        }
    }

    /// The guard of `code`, and a copy of `code` that needs no checks once the guard has passed.
    /// `pieces` is the pattern of a loop over chunks or windows.
    pub(super) fn direct_version(
        &self,
        code: &Expr,
        visit: fn(&mut DynUseFinder<'_, '_>, &mut Expr),
        pieces: Option<&syn::Pat>,
    ) -> Option<(LoopGuard, Expr)> {
        let (mut all, mut direct) = (Vec::new(), code.clone());
        let mut note = |it, _: &mut Expr| all.push(it);
        let mut uses: DynUseFinder<'_, '_> = UseFinder::new(&self.names, &mut note);
        visit(&mut uses, &mut direct);
        // A callee that is handed a chunk may launch loops on it.
        let mut variables = pieces.into_iter().flat_map(bindings);
        let hands_pieces = variables.any(|it| uses.passed.contains(&it.ident));
        // Only the outermost and the innermost loops are copied, which bounds the code's growth.
        if uses.is_unfit
            || self.is_unsafe
            || hands_pieces
            || (self.copied.is_some() && uses.has_loops)
        {
            return None;
        }
        let guard = LoopGuard::new(&self.names, code, &all, pieces.is_some(), self.copies)?;
        guard.apply(&self.names, |uses| visit(uses, &mut direct));
        Some((guard, direct))
    }

    fn copy_of_loop(&mut self, guard: &LoopGuard, rewrite: impl FnOnce(&mut Self)) {
        self.copies += 1;
        let outer = self.copied.replace(guard.hands_nothing());
        let claimed = self.claimed.len();
        self.claimed.extend(guard.loans());
        rewrite(self);
        self.claimed.truncate(claimed);
        self.copied = outer;
    }

    /// The enclosing loop's `Pace`, or `Pace::ONCE` if there is none or it may launch between
    /// iterations.
    fn outer_pace(&self) -> TokenStream {
        let (pace, (support, _)) = (hidden("pace"), support(Span::call_site()));
        if self.copied == Some(true) { quote!(#pace) } else { quote!(#support::Pace::ONCE) }
    }

    fn switching_loop(&mut self, expr: &mut Expr) -> bool {
        let Some((guard, mut direct)) = self.direct_version(expr, iteration, None) else {
            return false;
        };
        let (items, pace, span) = (hidden("items"), hidden("pace"), Span::call_site());
        let mut source = None;
        if let (Expr::ForLoop(checked), Expr::ForLoop(direct)) = (&mut *expr, &mut direct) {
            let variables = self.items(checked);
            source = Some(std::mem::replace(&mut checked.expr, parse_quote!(#items)));
            *direct.expr = parse_quote!(#items);
            self.copy_of_loop(&guard, |this| {
                [checked, direct].into_iter().for_each(|it| this.for_body(it, &variables))
            });
        } else {
            self.copy_of_loop(&guard, |this| {
                [&mut *expr, &mut direct].into_iter().for_each(|it| this.plain(it))
            });
        }
        let [done, over] =
            ["done", "over"].map(|it| label(format!("{it}_at_{}", self.changes), span));
        let (name, remaining, step) = match &*expr {
            Expr::ForLoop(ExprForLoop { label, pat, body, .. }) => (
                label,
                quote!(::core::iter::Iterator::size_hint(&#items).0),
                quote!(match ::core::iter::Iterator::next(&mut #items) {
                    ::core::option::Option::Some(#pat) => #body,
                    ::core::option::Option::None => break,
                }),
            ),
            // Keep the `while`'s span, since its edition decides whether `let` chains are allowed.
            Expr::While(syn::ExprWhile { label, while_token, cond, body, .. }) => {
                let keyword = syn::Token![if](while_token.span);
                (label, quote!(0), quote!(#keyword #cond #body else { break }))
            }
            Expr::Loop(syn::ExprLoop { label, body, .. }) => (label, quote!(0), quote!(#body)),
            _ => unreachable!("it is a loop"),
        };
        let outer = self.outer_pace();
        let (condition, claims) = (guard.condition(&pace), self.claims(&guard));
        let both = quote!({
            let mut #pace = #outer.inner();
            #[allow(unreachable_code, clippy::diverging_sub_expression)]
            #done: {
                #over: {
                    break #done (#name loop {
                        if #pace.is_due(|| #remaining) && #condition {
                            break #over;
                        }
                        #step
                    })
                }
                #claims
                #direct
            }
        });
        let both = match source {
            Some(source) => {
                quote!({ match ::core::iter::IntoIterator::into_iter(#source) { mut #items => #both }; })
            }
            None => both,
        };
        self.replace(expr, both);
        true
    }

    /// Rewrites a loop over the chunks or windows of an array. It borrows the array throughout, so
    /// the version is chosen once, before the loop.
    fn over_pieces(&mut self, expr: &mut Expr) -> bool {
        let Expr::ForLoop(inner) = &*expr else { return false };
        let Some(array) = cut_array(&inner.expr).and_then(|it| self.names.mention(it)) else {
            return false;
        };
        let Some((guard, mut direct)) = self.direct_version(expr, with_header, Some(&inner.pat))
        else {
            return false;
        };
        let ((support, span), place) = (support(array.root.span()), &array.base.expr);
        let expected = match array.is_indexed {
            true => quote!(0),
            false => quote_spanned!(span=> #support::Indexed(&#place).length()),
        };
        self.copy_of_loop(&guard, |this| {
            [&mut *expr, &mut direct].into_iter().for_each(|it| this.plain(it))
        });
        let both = self.either_version(&guard, &expected, &direct, expr);
        self.replace(expr, both);
        true
    }

    /// Gives `expr` a direct version if it consumes an iterator whose closures gain by one. Returns
    /// whether it did.
    pub(super) fn two_versions_of_chain(&mut self, expr: &mut Expr) -> bool {
        // A stream's methods and rayon's `fold` are lazy: the result holds the closure, so two
        // versions would differ in type.
        let is_lazy = |call: &ExprMethodCall| {
            self.is_async || (call.args.len() == 2 && matches!(call.args[0], Expr::Closure(_)))
        };
        if !matches!(expr, Expr::MethodCall(call) if is_named(ITERATING, call) && !is_lazy(call)) {
            return false;
        }
        // A sort calls its closure many times for each item.
        let is_sort =
            matches!(expr, Expr::MethodCall(it) if it.method.to_string().starts_with("sort"));
        let times = is_sort.then(|| quote!(.saturating_mul(16)));
        let (mut checked, items) = (expr.clone(), hidden("source"));
        let Some(start) = start_of_chain(&mut checked) else { return false };
        let (support, span) = support(Span::call_site());
        let calls = |it| quote_spanned!(span=> #support::Calls(#it).most_calls() #times);
        // A source that is no place is bound by a `match`, which keeps its temporaries alive for
        // the result to borrow.
        let (expected, source) = match FieldPath::of(start) {
            Some(_) => (calls(quote!((#start).__omp_shared())), None),
            None if is_place(start) => (quote!(0), None),
            None => (calls(quote!(&#items)), Some(std::mem::replace(start, parse_quote!(#items)))),
        };
        let Some((guard, mut direct)) = self.direct_version(&checked, iteration, None) else {
            return false;
        };
        let mut source = source.map(|it| peeled(&it).clone());
        let consumer = consumer_of_source(&checked, Consumer::default());
        let borrowed =
            source.as_mut().map(|it| self.source_of_items(it, consumer)).unwrap_or_default();
        let outer = std::mem::replace(&mut self.chain_source, borrowed);
        self.copy_of_loop(&guard, |this| {
            [&mut checked, &mut direct].into_iter().for_each(|it| this.one_call(it))
        });
        self.chain_source = outer;
        let both = self.either_version(&guard, &expected, &direct, &checked);
        let both = match source {
            Some(source) => {
                quote!((match (#source,) { #[allow(unused_mut)] (mut #items,) => #both }))
            }
            None => quote!((#both)),
        };
        self.replace(expr, both);
        true
    }

    fn either_version(
        &mut self,
        guard: &LoopGuard,
        expected: &TokenStream,
        direct: &Expr,
        checked: &Expr,
    ) -> TokenStream {
        let (pace, outer) = (hidden("pace"), self.outer_pace());
        let (condition, claims) = (guard.condition(&pace), self.claims(guard));
        quote!({
            let #pace = #outer.expecting(#expected);
            if #condition { #claims #direct } else { #checked }
        })
    }
}

/// What becomes of the items at the start of `chain`, whose result goes to `consumer`.
fn consumer_of_source(chain: &Expr, consumer: Consumer) -> Consumer {
    match peeled(chain) {
        Expr::MethodCall(call) if call.method == "extend" && !call.args.is_empty() => {
            consumer_of_source(&call.args[0], Consumer::READER)
        }
        Expr::MethodCall(call) => consumer_of_source(&call.receiver, consumer.before(call)),
        _ => consumer,
    }
}

/// The array of `a.chunks(n).enumerate()` and the like.
fn cut_array(items: &Expr) -> Option<&Expr> {
    let Expr::MethodCall(call) = peeled(items) else { return None };
    match () {
        _ if is_named(ITERATOR_CUTS, call) => Some(&call.receiver),
        _ if is_named("enumerate rev skip zip", call) => {
            cut_array(&call.receiver).or_else(|| call.args.iter().find_map(cut_array))
        }
        _ => None,
    }
}

/// The receiver of the first method in `chain` that takes a closure. `None` if an adaptor in the
/// chain consumes it early, or has an argument that makes a temporary.
fn start_of_chain(chain: &mut Expr) -> Option<&mut Expr> {
    fn has_closure(call: &ExprMethodCall) -> bool {
        call.args.iter().any(|it| matches!(it, Expr::Closure(_)))
    }
    fn holds_closure(expr: &Expr) -> bool {
        matches!(peeled(expr), Expr::MethodCall(call) if has_closure(call) || holds_closure(&call.receiver))
    }
    let Expr::MethodCall(call) = peeled_mut(chain) else { return None };
    if call.method == "extend" && FieldPath::of(&call.receiver).is_some() {
        return start_of_chain(call.args.first_mut()?);
    } else if !holds_closure(&call.receiver) {
        return has_closure(call).then_some(&mut call.receiver);
    }
    let Expr::MethodCall(earlier) = peeled(&call.receiver) else { return None };
    let is_lasting = |it: &Expr| matches!(it, Expr::Closure(_) | Expr::Lit(_)) || is_place(it);
    let is_lazy = !is_named(ITERATING, earlier) && earlier.args.iter().all(is_lasting);
    is_lazy.then(|| start_of_chain(&mut call.receiver))?
}
