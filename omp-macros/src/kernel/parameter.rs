//! Finds the methods that a type parameter has from its bounds of std, such as `Clone` or `Ord`.

use super::names;
use omp_syntax::builtin;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The slot on which to look up the companion of `method`, if the receiver in the slot variable
/// `receiver` may be a type parameter that has it from std. `values` are the other arguments.
pub fn receiver(method: &Ident, receiver: &Ident, values: &[TokenStream]) -> Option<TokenStream> {
    let (name, span) = (names::text(method), method.span());
    let (marker, is_borrowed) = match (&*name, values.len()) {
        ("clone", 0) => (quote!(OfClone), true),
        ("cmp", 1) => (quote!(OfOrd), true),
        ("partial_cmp", 1) => (quote!(OfPartialOrd), true),
        ("min" | "max", 1) | ("clamp", 2) => (quote!(OfOrd), false),
        ("into_iter", 0) => (quote!(OfIntoIterator), false),
        _ => return None,
    };
    let kind = 1u8 << builtin::method(&name)?.receivers.trailing_zeros();
    let module = quote!(::omp::__private::front::parameter);
    let mut question = quote!(#module::ask::<#kind, _, _>(#module::#marker, #receiver));
    let mut check = None;
    if is_borrowed {
        question = quote!((&&(&&#question).behind_reference()).behind_reference());
        // A method of another bound that takes `self` would win over std's, and over this decoy.
        let (decoy, others) =
            (Ident::new(&name, Span::call_site()), values.iter().map(|_| quote!(())));
        let parameters = values.iter().map(|_| quote!(_: ()));
        check = Some(quote_spanned!(span=> {
            use ::omp::__private::front::lookup::Decoy;
            trait KernelsRunTheMethodOfStdSoRenameYours: Sized {
                fn #decoy(self #(, #parameters)*) -> Decoy { Decoy }
            }
            impl<T> KernelsRunTheMethodOfStdSoRenameYours for T {}
            __omp_witness::is_decoy((*__omp_witness::get(__omp_receivers.1)).#method(#(#others),*));
        }));
    }
    Some(quote_spanned!(span=> {
        use #module::methods::*;
        let __omp_receivers = (&&&&&#question).receivers();
        #check
        __omp_receivers.0
    }))
}
