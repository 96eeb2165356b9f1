//! Reaches fields through raw pointers, since a field of a packed struct can't be borrowed.

use super::mention::Mention;
use super::names::is_indexed;
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::{peeled, peeled_mut, root_of};
use crate::variables::bindings;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Stmt};

/// Whether `place` is a field behind a reference, with no subscript and no mapped place inside it.
pub fn is_field(place: &Expr, mention: &Mention) -> bool {
    let is_plain = mention.is_pointed_at(place) && !mention.is_indexed && mention.holds.is_empty();
    is_plain && matches!(peeled(place), Expr::Field(_))
}

/// An `unsafe` call that is given the raw address of `place`. The address is taken outside the
/// `unsafe` block, so the user's code gains no unsafe powers.
pub fn with_address(
    place: &Expr,
    is_mutable: bool,
    call: impl FnOnce(&Ident) -> TokenStream,
) -> TokenStream {
    let (address, kind) = (hidden("address"), if is_mutable { quote!(mut) } else { quote!(const) });
    let call = call(&address);
    // A union's field has a safe raw address, so rustc must also confirm that it may be read.
    let readable = (!is_mutable)
        .then(|| quote!(#[allow(unused, clippy::all)] if false { loop {} let _ = #place; }));
    quote!({ #readable let #address = &raw #kind #place; unsafe { #call } })
}

/// The call that must run before `field` is written. `work` generates code from the name of the
/// field's `WholeMut`.
pub fn writing(field: &Expr, work: impl FnOnce(&Ident) -> TokenStream) -> TokenStream {
    let ((support, span), whole) = (support(field.span()), hidden("whole"));
    let work = work(&whole);
    with_address(
        field,
        true,
        |it| quote_spanned!(span=> #support::writing(#it, |#whole| { #work; })),
    )
}

/// An aligned place with the value of `field`. The field must not change while that place is in
/// use.
pub fn aligned(field: &Expr) -> TokenStream {
    let (support, span) = support(field.span());
    let value =
        with_address(field, false, |it| quote_spanned!(span=> #support::Field(#it).aligned()));
    quote_spanned!(span=> (*#value))
}

impl HostCodeRewriter {
    /// The array element that `place` is a field of, if the whole element can be borrowed instead.
    pub(super) fn element<'e>(&self, place: &'e mut Expr) -> Option<&'e mut Expr> {
        let is_free = root_of(place).is_some_and(|root| !self.names.has_borrowed_field(root));
        element_of(place).filter(|_| is_free)
    }
}

/// The array element that `place` is a field of.
pub fn element_of(place: &mut Expr) -> Option<&mut Expr> {
    let mut element = peeled_mut(place);
    let is_field = matches!(element, Expr::Field(_));
    while let Expr::Field(field) = element {
        element = peeled_mut(&mut field.base);
    }
    (is_field && matches!(element, Expr::Index(_))).then_some(element)
}

/// The arrays in which `statement`, outside its blocks, borrows one field of an element. Rust lets
/// the other fields be used meanwhile, so we must not borrow the whole element.
pub fn with_borrowed_fields(statement: &Stmt) -> Vec<Ident> {
    struct Borrows(Vec<Ident>);

    impl Borrows {
        fn note(&mut self, place: &Expr) {
            if is_in_field_of_element(place) {
                self.0.extend(root_of(place).cloned());
            }
        }
    }

    impl Visit<'_> for Borrows {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Reference(borrow) => self.note(&borrow.expr),
                Expr::MethodCall(call) if super::methods::may_borrow(call) => {
                    self.note(&call.receiver);
                }
                _ => {}
            }
            visit::visit_expr(self, expr);
        }

        fn visit_local(&mut self, local: &syn::Local) {
            if bindings(&local.pat).iter().any(|it| it.by_ref.is_some()) {
                self.0.extend(local.init.iter().filter_map(|it| root_of(&it.expr)).cloned());
            }
            visit::visit_local(self, local);
        }

        fn visit_block(&mut self, _: &Block) {}
    }

    let mut borrows = Borrows(Vec::new());
    borrows.visit_stmt(statement);
    borrows.0
}

pub fn is_in_field_of_element(place: &Expr) -> bool {
    match peeled(place) {
        Expr::Field(field) => is_indexed(&field.base),
        Expr::Index(index) => is_in_field_of_element(&index.expr),
        _ => false,
    }
}
