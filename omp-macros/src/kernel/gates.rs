//! Puts each check that may fail behind a gate, so that one cause draws one error. The facade's
//! `front::gate` explains gates and their flags.

use crate::generated::{front, hidden, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::BTreeMap;

/// The gates of one description.
#[derive(Default)]
pub struct Gates {
    count: u32,
    /// The flag of each function and operator, by its name.
    flags: BTreeMap<String, Ident>,
    /// The statements that may quiet the flag of types, before any gate reports.
    excuses: TokenStream,
}

impl Gates {
    /// Checks a `need` that fails for a type which kernels can't use. All such types share one flag,
    /// since `T`, `&[T]` and `Option<T>` have one cause.
    pub fn of_type(&mut self, need: &TokenStream, span: Span) -> TokenStream {
        let gate = self.gate(&type_flag(), need, span);
        quote_spanned!(span=> #gate.checked_for_a_kernel())
    }

    /// Checks a `need` that fails if the function or operator `name` isn't marked.
    pub fn of_callee(&mut self, name: String, need: &TokenStream, span: Span) -> TokenStream {
        let number = self.flags.len();
        let flag =
            self.flags.entry(name).or_insert_with(|| hidden(format!("flag_{number}"))).clone();
        let gate = self.gate(&flag, need, span);
        quote_spanned!(span=> #gate.checked_for_a_kernel())
    }

    /// Leaves the type in the slot `variable` for the function's callers to report.
    pub fn leave_to_callers(&mut self, variable: &Ident) {
        let need = quote!(__omp_witness::SignatureType(#variable));
        let check = self.of_type(&need, Span::call_site());
        self.excuses.extend(quote!(#check;));
    }

    /// Reports no types if rustc has refused the companion's call that fills the slot `callee`.
    pub fn excuse_if_missing(&mut self, callee: &Ident) {
        let gate = self.gate(&type_flag(), &quote!(#callee), Span::call_site());
        self.excuses.extend(quote!(#gate.quiet_if_empty();));
    }

    /// A block that evaluates `description`, which holds the gates, with their flags around it.
    pub fn around(&self, description: &TokenStream) -> TokenStream {
        let (own, of_types, excuses) =
            (Vec::from_iter(self.flags.values()), type_flag(), &self.excuses);
        let (all, result) = (own.iter().copied().chain([&of_types]), hidden("description"));
        quote!({
            #(let #own = __omp_witness::slot();)*
            if false {
                __omp_witness::never();
                #excuses
            }
            let #result = #description;
            if false {
                __omp_witness::never();
                #(__omp_witness::Gate::<0, _, _>(#all, __omp_witness::slot::<__omp_witness::Missing>()).quiet_if_empty();)*
            }
            #result
        })
    }

    fn gate(&mut self, flag: &Ident, need: &TokenStream, span: Span) -> TokenStream {
        self.count += 1;
        let number = self.count;
        quote_spanned!(span=> __omp_witness::Gate::<#number, _, _>(#flag, #need))
    }
}

fn type_flag() -> Ident {
    hidden("flag")
}

fn capture_flag() -> Ident {
    hidden("capture_flag")
}

/// Declares a function's flag of types.
pub fn declare_type_flag() -> TokenStream {
    let flag = type_flag();
    quote!(let #flag = __omp_witness::slot();)
}

/// Declares `offloaded`, an array with each of a loop's `views` as a launch takes it. Each comes
/// with the user's token for its error. None is reported if one of the `earlier` flags is raised.
/// Also declares the flag of types for the loop's description.
pub fn offload(
    offloaded: &Ident,
    views: impl Iterator<Item = (Ident, Span)>,
    earlier: impl Iterator<Item = Ident>,
) -> TokenStream {
    let (flag, of_types, front) = (capture_flag(), type_flag(), front());
    // Counting down keeps these numbers apart from the description's.
    let checks = views.zip((0..=u32::MAX).rev()).map(|((view, span), number)| {
        let runtime = runtime(span);
        let need = quote_spanned!(span=> #runtime::Offloaded(&mut #view));
        quote_spanned!(span=> ::omp::__private::front::gate::Gate::<#number, _, _>(#flag, #need).checked_for_a_kernel())
    });
    quote! {

        let #flag = #front::witness::slot();
        #(#earlier.pass_on(#flag);)*
        let #offloaded = &mut [#(#checks),*];
        let #of_types = #flag.next_flag();
    }
}

/// `value`, for code after [`offload`]. If a capture has drawn an error, rustc reports nothing more
/// about this value.
pub fn unless_a_capture_failed(value: impl ToTokens) -> TokenStream {
    let flag = capture_flag();
    quote!(#flag.unless_raised(#value))
}

/// Like [`unless_a_capture_failed`], for code after the loop's description and any type in that.
pub fn unless_a_type_failed(value: impl ToTokens) -> TokenStream {
    let flag = type_flag();
    quote!(#flag.unless_raised(#value))
}
