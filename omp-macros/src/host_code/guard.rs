//! What must hold before a loop may use its places with no check for each element.

use super::methods::{ITERATOR_CUTS, PICKING};
use super::names::{Base, Mention, Names};
use super::uses::{Use, Uses, Way};
use super::{Rewriter, fields, support};
use crate::generated::{hidden, literally};
use crate::place::{peeled, peeled_mut, same_tokens};
use crate::variables::declares;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;

/// As the runtime's `Need`. A later one is enough for the uses of an earlier one.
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

/// A place that the direct version uses as it stands.
struct Direct {
    mention: Mention,
    is_array: bool,
    /// Whether nothing that its elements point to is used.
    is_flat: bool,
    need: Need,
    view: Ident,
    /// A local that stands for it, which the optimizer can keep in registers.
    near: Option<Ident>,
}

pub struct Guard(Vec<Direct>);

/// Whether it uses single elements or pieces, so that its check would be repeated.
fn is_of_elements(it: &Use, counts_cuts: bool) -> bool {
    let is_named = |list| it.method.as_ref().is_some_and(|method| lists(list, method));
    it.mention.is_indexed
        || (it.way == Way::Changed && is_named("swap"))
        || (it.mention.is_array && (it.way == Way::Resized || is_named(PICKING)))
        || (counts_cuts && is_named(ITERATOR_CUTS))
}

/// Whether it reads or assigns what a reference points to.
fn is_of_value(it: &Use) -> bool {
    let is_path = matches!(it.mention.base.expr, Expr::Path(_));
    let is_plain =
        matches!(it.way, Way::Read | Way::Counted | Way::Shown | Way::Passed | Way::Assigned);
    is_plain && it.mention.is_behind_reference && !it.mention.is_indexed && !is_path
}

impl Guard {
    /// Gives `None` if no place of `code` gains by it. The pieces that `code` cuts an array in count
    /// as its elements if `counts_cuts`. `number` sets its names apart from those of the loops around.
    pub fn new(
        names: &Names,
        code: &Expr,
        all: &[Use],
        counts_cuts: bool,
        number: usize,
    ) -> Option<Self> {
        let mut places: Vec<Direct> = Vec::new();
        let repeated = || all.iter().filter(|it| it.is_repeated);
        let arrays = repeated().filter(|it| is_of_elements(it, counts_cuts)).map(|it| (it, true));
        let values = repeated().filter(|it| is_of_value(it)).map(|it| (it, false));
        for (Use { mention, .. }, is_array) in arrays.chain(values) {
            let is_known = places.iter().any(|known| known.mention.base.is(&mention.base));
            if is_known || declares(code, &mention.root) || names.has_borrowed_field(&mention.root)
            {
                continue;
            }
            let need = if is_array { array_need(mention, all) } else { value_need(mention, all) };
            // A closure runs long after its check, when nothing could be claimed for it.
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
            let looks_inside =
                |it: &Use| it.subscripts > 1 || matches!(it.way, Way::Borrowed(_) | Way::Unknown);
            let is_flat = !mention.is_mapped
                && !mention.has_sequences
                && !around(&mention.base, all).any(looks_inside);
            places.push(Direct { mention: mention.clone(), is_array, is_flat, need, view, near });
        }
        (!places.is_empty()).then_some(Self(places))
    }

    /// Hides from the rewriter the uses that `visit` shows, and that need no check any more.
    pub fn apply(
        &self,
        names: &Names,
        visit: impl FnOnce(&mut Uses<'_, &mut dyn FnMut(Use, &mut Expr)>),
    ) {
        let mut hide = |it: Use, place: &mut Expr| {
            let Some(direct) = self.0.iter().find(|own| own.mention.base.is(&it.mention.base))
            else {
                return;
            };
            let is_of_slice = it.method.is_some() && it.way != Way::Unknown;
            let is_covered = match direct.is_array {
                true => it.mention.is_indexed || is_of_slice,
                false => is_of_value(&it),
            };
            let is_read = matches!(it.way, Way::Read | Way::Counted | Way::Measured);
            let (view, base) = (&direct.view, base_of(place));
            let (_, span) = support(it.mention.root.span());
            *base = Expr::Verbatim(match (direct.need, &direct.near) {
                _ if !is_covered => return,
                (Need::View, Some(near)) if is_read => quote_spanned!(span=> (*#near)),
                (Need::View, _) | (Need::Change, Some(_)) => quote_spanned!(span=> (*#view)),
                (_, Some(near)) if it.way == Way::Counted => quote_spanned!(span=> (*#near)),
                _ => quote!(#base),
            });
        };
        visit(&mut Uses::new(names, &mut hide));
    }

    pub fn hands_nothing(&self) -> bool {
        self.0.iter().all(|it| !it.is_array || it.need <= Need::Loan)
    }

    /// Whether the direct version may run, at `pace`.
    pub fn condition(&self, pace: &Ident) -> TokenStream {
        let checks = self.0.iter().map(|Direct { mention, is_array, is_flat, need, .. }| {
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

impl Rewriter {
    /// What must come before the direct version.
    pub(super) fn claims(&mut self, guard: &Guard) -> TokenStream {
        let claim = |Direct { mention, need, view, near, .. }: &Direct| {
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

/// Whether a local can stand for the place, which nothing else in the loop then changes.
fn may_be_near(place: &Mention, is_array: bool, need: Need, all: &[Use]) -> bool {
    let base = &place.base;
    let related =
        || all.iter().filter(|it| it.mention.base.holds(base) || base.holds(&it.mention.base));
    let is_alike =
        |it: &Use| it.mention.base.is(base) && same_tokens(&it.mention.base.expr, &base.expr);
    match need {
        _ if !is_array => {
            let only_reads = |it: &Use| matches!(it.way, Way::Read | Way::Counted | Way::Shown);
            place.is_writable != Some(false)
                && related().all(|it| is_alike(it) && only_reads(it))
                && related().any(|it| it.way == Way::Counted && !it.is_in_macro)
        }
        Need::View => true,
        Need::Change => related().all(|it| {
            is_alike(it) && !it.is_in_macro && (it.mention.is_indexed || it.method.is_some())
        }),
        _ => false,
    }
}

/// The uses of `base`, and of what holds it.
fn around<'a>(base: &'a Base, all: &'a [Use]) -> impl Iterator<Item = &'a Use> {
    all.iter().filter(|it| it.mention.base.holds(base) && it.way != Way::Measured)
}

/// Whether it may point a variable elsewhere.
fn rebinds(it: &Use) -> bool {
    !it.mention.is_indexed
        && matches!(peeled(&it.mention.base.expr), Expr::Path(_))
        && matches!(it.way, Way::Assigned | Way::Handed(true))
}

fn value_need(value: &Mention, all: &[Use]) -> Option<Need> {
    let is_shared = value.is_writable == Some(false);
    around(&value.base, all).try_fold(Need::Current, |need, it| {
        let own = match it.way {
            _ if rebinds(it) => return None,
            // A field of a field may lie behind a pointer.
            _ if !it.mention.base.is(&value.base) && !is_shared && value.base.depth() > 1 => {
                Need::Idle
            }
            Way::Shown | Way::Assigned if is_of_value(it) => Need::Absent,
            _ => Need::Current,
        };
        Some(need.max(own))
    })
}

fn array_need(array: &Mention, all: &[Use]) -> Option<Need> {
    let base = &array.base;
    let is_shared = array.is_writable == Some(false);
    let own = || around(base, all).filter(|it| it.mention.base.is(base));
    let is_write = |it: &Use| {
        matches!(it.way, Way::Assigned | Way::Changed | Way::Lent(true) | Way::Borrowed(true))
    };
    let is_written = own().any(is_write);
    // Only then may the array be borrowed mutably between two iterations.
    let write = |need| match own().any(|it| is_write(it) && it.is_repeated) {
        true => need,
        false => Need::Absent,
    };
    let mut needs = Vec::new();
    for it in around(base, all) {
        let is_whole = !it.mention.is_indexed;
        needs.push(match it.way {
            Way::Assigned if is_whole => return None,
            Way::Handed(true) if is_whole => Need::Idle,
            // A method may take `&mut self` of a variable that is a `&`.
            Way::Unknown if is_whole && it.mention.is_variable_mutable => Need::Idle,
            _ if is_shared && !is_written => Need::View,
            Way::Shown => Need::View,
            _ if !it.mention.base.is(base) => Need::Idle,
            Way::Resized => Need::Unmapped,
            Way::Read | Way::Counted | Way::Passed | Way::Unknown if is_whole => Need::Kept,
            Way::Unknown | Way::Handed(true) => Need::Absent,
            Way::Handed(false) if is_written => Need::Absent,
            Way::Lent(_) | Way::Borrowed(_) if is_written => write(Need::Loan),
            Way::Assigned | Way::Changed => write(Need::Change),
            // A view would be borrowed for as long as what is returned.
            Way::Lent(_) | Way::Borrowed(_) | Way::Handed(_) if !it.is_repeated => Need::Current,
            Way::Passed if !array.has_numbers && !array.is_mapped => Need::Current,
            _ => Need::View,
        });
    }
    // Its own fields may be written beside it.
    let has_inside = all.iter().any(|it| base.holds(&it.mention.base) && !it.mention.base.is(base));
    needs.extend((has_inside && !is_shared).then_some(Need::Current));
    match needs.iter().max()? {
        Need::Kept if needs.contains(&Need::Unmapped) => Some(Need::Idle),
        &need => Some(need),
    }
}
