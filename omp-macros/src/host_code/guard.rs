//! The guard of a direct version: what must hold before a loop may use its places with no
//! per-element checks.

use super::mention::{Base, Mention};
use super::methods::{ITERATOR_CUTS, PICKING};
use super::names::Names;
use super::uses::{PlaceUse, UseFinder, UseKind};
use super::{HostCodeRewriter, fields, support};
use crate::generated::{hidden, literally};
use crate::place::{peeled, peeled_mut, same_tokens};
use crate::variables::declares;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;

/// Mirrors the runtime's `Need`, which documents each variant. A later variant covers the uses of
/// an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    View,
    Current,
    Change,
    Loan,
    Absent,
    Unmapped,
    Kept,
    Idle,
}

/// A place that the direct version uses without checks.
struct DirectPlace {
    mention: Mention,
    is_array: bool,
    /// Whether the loop uses only the elements themselves, and nothing that they point to.
    is_flat: bool,
    need: Need,
    view: Ident,
    /// A local copy of the field or of the array's header, which the optimizer can keep in
    /// registers.
    near: Option<Ident>,
}

pub struct LoopGuard(Vec<DirectPlace>);

/// Whether a use touches single elements or chunks, so that each iteration would repeat its check.
fn is_of_elements(it: &PlaceUse, counts_cuts: bool) -> bool {
    let is_named = |list| it.method.as_ref().is_some_and(|method| lists(list, method));
    it.mention.is_indexed
        || (it.kind == UseKind::Changed && is_named("swap"))
        || (it.mention.is_array && (it.kind == UseKind::Resized || is_named(PICKING)))
        || (counts_cuts && is_named(ITERATOR_CUTS))
}

/// Whether a use reads or assigns a field or pointee behind a reference, with no subscript.
fn is_of_value(it: &PlaceUse) -> bool {
    let is_path = matches!(it.mention.base.expr, Expr::Path(_));
    let is_plain = matches!(
        it.kind,
        UseKind::Read | UseKind::Copied | UseKind::Inspected | UseKind::Passed | UseKind::Assigned
    );
    is_plain && it.mention.is_behind_reference && !it.mention.is_indexed && !is_path
}

impl LoopGuard {
    /// The guard for `all` the uses in `code`, or `None` if no place gains by one. With
    /// `counts_cuts`, chunks and windows count as elements. `number` keeps the generated names
    /// distinct from those of enclosing loops.
    pub fn new(
        names: &Names,
        code: &Expr,
        all: &[PlaceUse],
        counts_cuts: bool,
        number: usize,
    ) -> Option<Self> {
        let mut places: Vec<DirectPlace> = Vec::new();
        let repeated = || all.iter().filter(|it| it.is_repeated);
        let arrays = repeated().filter(|it| is_of_elements(it, counts_cuts)).map(|it| (it, true));
        let values = repeated().filter(|it| is_of_value(it)).map(|it| (it, false));
        for (PlaceUse { mention, .. }, is_array) in arrays.chain(values) {
            let is_known = places.iter().any(|known| known.mention.base.is(&mention.base));
            if is_known || declares(code, &mention.root) || names.has_borrowed_field(&mention.root)
            {
                continue;
            }
            let need = if is_array { array_need(mention, all) } else { value_need(mention, all) };
            // A closure runs long after its guard, so it can't rely on a view or a claim made then.
            let is_late = matches!(code, Expr::Closure(_));
            let need = match need {
                Some(Need::View) if is_late => Need::Current,
                Some(Need::Change | Need::Loan) if is_late => Need::Absent,
                Some(need) => need,
                None => continue,
            };
            let [view, near] =
                ["view", "near"].map(|it| hidden(format!("{it}_{number}_{}", places.len())));
            let near = (!is_late && may_be_near(mention, is_array, need, all)).then_some(near);
            let looks_inside = |it: &PlaceUse| {
                // Comparing or cloning an element reads the arrays that it owns.
                let reads_all =
                    it.kind == UseKind::Inspected || it.method.as_deref() == Some("clone");
                it.subscripts > 1
                    || matches!(it.kind, UseKind::Borrowed(_) | UseKind::Unknown)
                    || (reads_all && it.mention.may_lead_to_arrays())
            };
            let is_flat = !mention.is_mapped
                && !mention.has_sequences
                && !around(&mention.base, all).any(looks_inside);
            places.push(DirectPlace {
                mention: mention.clone(),
                is_array,
                is_flat,
                need,
                view,
                near,
            });
        }
        (!places.is_empty()).then_some(Self(places))
    }

    /// Turns each use that the guard covers into a `Verbatim` node, which the rewriter leaves
    /// unchecked. `visit` walks the direct version.
    pub fn apply(
        &self,
        names: &Names,
        visit: impl FnOnce(&mut UseFinder<'_, &mut dyn FnMut(PlaceUse, &mut Expr)>),
    ) {
        let mut hide = |it: PlaceUse, place: &mut Expr| {
            let Some(direct) = self.0.iter().find(|own| own.mention.base.is(&it.mention.base))
            else {
                return;
            };
            let is_of_slice = it.method.is_some() && it.kind != UseKind::Unknown;
            let is_covered = match direct.is_array {
                true => it.mention.is_indexed || is_of_slice,
                false => is_of_value(&it),
            };
            let is_read = matches!(it.kind, UseKind::Read | UseKind::Copied | UseKind::Length);
            let (view, base) = (&direct.view, base_of(place));
            let (_, span) = support(it.mention.root.span());
            *base = Expr::Verbatim(match (direct.need, &direct.near) {
                _ if !is_covered => return,
                (Need::View, Some(near)) if is_read => quote_spanned!(span=> (*#near)),
                (Need::View, _) | (Need::Change, Some(_)) => quote_spanned!(span=> (*#view)),
                (_, Some(near)) if it.kind == UseKind::Copied => quote_spanned!(span=> (*#near)),
                _ => quote!(#base),
            });
        };
        visit(&mut UseFinder::new(names, &mut hide));
    }

    /// The places that stay lent throughout the direct version.
    pub fn loans(&self) -> impl Iterator<Item = Base> {
        self.0.iter().filter(|it| it.need == Need::Loan).map(|it| it.mention.base.clone())
    }

    pub fn hands_nothing(&self) -> bool {
        self.0.iter().all(|it| !it.is_array || it.need <= Need::Loan)
    }

    /// An expression for whether the direct version may run. `pace` names the loop's `Pace`.
    pub fn condition(&self, pace: &Ident) -> TokenStream {
        let checks =
            self.0.iter().map(|DirectPlace { mention, is_array, is_flat, need, .. }| {
                let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
                let probe = match is_array {
                    true if *is_flat => quote_spanned!(span=> #support::Flat(&#place)),
                    true => quote_spanned!(span=> #support::Indexed(&#place)),
                    false => quote_spanned!(span=> #support::Value(&raw const #place)),
                };
                let need = literally(need);
                quote_spanned!(span=> #probe.allows(#support::Need::#need, &#pace))
            });
        quote!(#(#checks)&&*)
    }
}

impl HostCodeRewriter {
    /// The statements that run between a passed guard and the direct version. They bind views and
    /// local copies, and mark written arrays as changed or lent.
    pub(super) fn claims(&mut self, guard: &LoopGuard) -> TokenStream {
        let claim = |DirectPlace { mention, need, view, near, .. }: &DirectPlace| {
            let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
            let claimed = quote_spanned!(span=> #support::Claimed((#place).__omp_mutable()));
            match (need, near) {
                (Need::View, _) => {
                    let shared = match self.names.mention(place).and_then(|it| it.reference) {
                        Some(_) => quote_spanned!(span=> &*#place),
                        None => quote_spanned!(span=> (#place).__omp_shared()),
                    };
                    quote_spanned!(span=>
                        let #view = #support::Indexed(#shared).view();
                        let #near = #support::Near(#view).get();
                        let #near = &*#near;
                    )
                }
                (Need::Change, None) => quote_spanned!(span=> #claimed.changed();),
                (Need::Change, Some(near)) => quote_spanned!(span=>
                    #claimed.changed();
                    #[allow(unused_mut)]
                    let mut #near = #support::Near((#place).__omp_mutable()).get();
                    let #view = &mut *#near;
                ),
                (_, Some(near)) => {
                    let copy = |it: &_| quote_spanned!(span=> #support::Near(#it).field());
                    let copy = fields::with_address(place, false, copy);
                    quote!(let #near = #copy; let #near = &*#near;)
                }
                (Need::Loan, _) => {
                    let lender = self.lend(mention);
                    quote_spanned!(span=> #claimed.lent(#lender);)
                }
                _ => quote!(),
            }
        };
        guard.0.iter().map(claim).collect()
    }
}

/// The part of a place that comes before its first subscript.
fn base_of(place: &mut Expr) -> &mut Expr {
    if !super::names::is_indexed(place) {
        return place;
    }
    match peeled_mut(place) {
        Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => base_of(expr),
        other => other,
    }
}

/// Whether a local copy can replace the place, because nothing else in the loop changes the
/// original.
fn may_be_near(place: &Mention, is_array: bool, need: Need, all: &[PlaceUse]) -> bool {
    let base = &place.base;
    let related =
        || all.iter().filter(|it| it.mention.base.holds(base) || base.holds(&it.mention.base));
    let is_alike =
        |it: &PlaceUse| it.mention.base.is(base) && same_tokens(&it.mention.base.expr, &base.expr);
    match need {
        _ if !is_array => {
            let only_reads = |it: &PlaceUse| {
                matches!(it.kind, UseKind::Read | UseKind::Copied | UseKind::Inspected)
            };
            place.is_writable != Some(false)
                && related().all(|it| is_alike(it) && only_reads(it))
                && related().any(|it| it.kind == UseKind::Copied && !it.is_in_macro)
        }
        Need::View => true,
        Need::Change => related().all(|it| {
            is_alike(it) && !it.is_in_macro && (it.mention.is_indexed || it.method.is_some())
        }),
        _ => false,
    }
}

/// The uses of `base` and of the places that contain it, other than for their lengths.
fn around<'a>(base: &'a Base, all: &'a [PlaceUse]) -> impl Iterator<Item = &'a PlaceUse> {
    all.iter().filter(|it| it.mention.base.holds(base) && it.kind != UseKind::Length)
}

/// Whether a use may make a variable point somewhere else.
fn rebinds(it: &PlaceUse) -> bool {
    !it.mention.is_indexed
        && matches!(peeled(&it.mention.base.expr), Expr::Path(_))
        && matches!(it.kind, UseKind::Assigned | UseKind::Handed(true))
}

fn value_need(value: &Mention, all: &[PlaceUse]) -> Option<Need> {
    let is_shared = value.is_writable == Some(false);
    around(&value.base, all).try_fold(Need::Current, |need, it| {
        let own = match it.kind {
            _ if rebinds(it) => return None,
            // A field of a field may lie behind a pointer.
            _ if !it.mention.base.is(&value.base) && !is_shared && value.base.depth() > 1 => {
                Need::Idle
            }
            UseKind::Inspected | UseKind::Assigned if is_of_value(it) => Need::Absent,
            _ => Need::Current,
        };
        Some(need.max(own))
    })
}

fn array_need(array: &Mention, all: &[PlaceUse]) -> Option<Need> {
    let base = &array.base;
    let is_shared = array.is_writable == Some(false);
    let own = || around(base, all).filter(|it| it.mention.base.is(base));
    // A borrow that is handed on may only be used by loops, so it proves no write on the host.
    let is_write = |it: &PlaceUse| it.kind.writes() && it.kind != UseKind::Handed(true);
    let is_written = own().any(is_write);
    // Only a write that may repeat proves that the array can be borrowed mutably between
    // iterations.
    let write = |need| match own().any(|it| is_write(it) && it.is_repeated) {
        true => need,
        false => Need::Absent,
    };
    let mut needs = Vec::new();
    for it in around(base, all) {
        let is_whole = !it.mention.is_indexed;
        needs.push(match it.kind {
            UseKind::Assigned if is_whole => return None,
            UseKind::Handed(true) if is_whole => Need::Idle,
            // A method may take `&mut self` on a variable that is itself a `&`, and repoint it.
            UseKind::Unknown if is_whole && it.mention.is_variable_mutable => Need::Idle,
            _ if is_shared && !is_written => Need::View,
            UseKind::Inspected => Need::View,
            _ if !it.mention.base.is(base) => Need::Idle,
            UseKind::Resized => Need::Unmapped,
            UseKind::Read | UseKind::Copied | UseKind::Passed | UseKind::Unknown if is_whole => {
                Need::Kept
            }
            UseKind::Unknown | UseKind::Handed(true) => Need::Absent,
            UseKind::Handed(false) if is_written => Need::Absent,
            UseKind::Lent(_) | UseKind::Borrowed(_) if is_written => write(Need::Loan),
            UseKind::Assigned | UseKind::Changed => write(Need::Change),
            // The loop may return this borrow, which would outlive a local view.
            UseKind::Lent(_) | UseKind::Borrowed(_) | UseKind::Handed(_) if !it.is_repeated => {
                Need::Current
            }
            UseKind::Passed if !array.has_numbers && !array.is_mapped => Need::Current,
            _ => Need::View,
        });
    }
    // The loop may write the array's own fields, which a view would keep borrowed.
    let has_inside = all.iter().any(|it| base.holds(&it.mention.base) && !it.mention.base.is(base));
    needs.extend((has_inside && !is_shared).then_some(Need::Current));
    match needs.iter().max()? {
        Need::Kept if needs.contains(&Need::Unmapped) => Some(Need::Idle),
        &need => Some(need),
    }
}
