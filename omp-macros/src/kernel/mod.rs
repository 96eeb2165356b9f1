//! Turns a kernel's Rust into the syntax that is stored in the binary, and into its witness: a copy
//! that is type-checked and never run, through which rustc fills the syntax's slots.
//!
//! One pass writes both. `omp-front` has the functions that the witness calls.

mod block;
mod call;
mod closure;
mod control;
mod expr;
mod literal;
mod lookup;
mod message;
pub mod names;
mod operator;
mod pattern;
pub mod refusal;
mod scopes;
pub mod skeleton;
mod slots;
mod translator;

pub use call::argument;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Pat, Type};
use translator::Translator;

/// A `#[declare_target]` function, or a marked loop's body as a function of its variables.
pub struct Kernel<'a> {
    pub parameters: Vec<Parameter>,
    pub body: &'a Expr,
    pub span: Span,
    pub declaration: Option<Declaration>,
}

pub struct Parameter {
    pub pattern: Pat,
    /// An expression of its type.
    pub value: TokenStream,
    /// Whether arguments are coerced to that type. A closure's type has no description.
    pub typed: bool,
}

/// What a function has and a loop's body hasn't.
pub struct Declaration {
    pub result: Type,
    /// Whether the body's value is coerced to `result`.
    pub typed: bool,
    /// The function as an expression, unless it is an operator.
    pub path: Option<TokenStream>,
    pub own_name: OwnName,
}

/// The calls in a function's body that are certainly of that function.
#[derive(Clone, Default)]
pub enum OwnName {
    /// `name(..)`.
    Free(Ident),
    /// `Self::name(..)` and `self.name(..)`.
    Inherent(Ident),
    #[default]
    Unknown,
}

/// An expression of type `omp_front::Describe`, to be placed in the user's function just before the
/// launch, where all captured places are in scope.
///
/// It costs nothing at run time and captures nothing. Each parameter is a pattern, and an
/// expression of the parameter's type for the witness.
pub fn describe_loop(
    parameters: &[(Pat, Expr)],
    body: &Expr,
    span: Span,
) -> syn::Result<TokenStream> {
    let parameter = |(pattern, value): &(Pat, Expr)| Parameter {
        pattern: pattern.clone(),
        value: value.to_token_stream(),
        typed: true,
    };
    let parameters = parameters.iter().map(parameter).collect();
    describe(&Kernel { parameters, body, span, declaration: None })
}

/// An expression of type `omp_front::Describe`.
pub fn describe(kernel: &Kernel<'_>) -> syn::Result<TokenStream> {
    let own_name = kernel.declaration.as_ref().map(|declaration| declaration.own_name.clone());
    let mut translator = Translator::new(own_name.unwrap_or_default());
    refusal::scan(kernel.body, &mut translator.errors);
    let mut parameters = Vec::new();
    let mut bindings = TokenStream::new();
    for Parameter { pattern, value, typed } in &kernel.parameters {
        let (ty, value) = translator.typed_if(*typed, names::span_of(pattern), value.clone());
        let (pattern, witness) = translator.pattern(pattern, false);
        parameters.push(omp_syntax::Parameter { pattern, ty });
        bindings.extend(quote!(let #witness = #value;));
    }
    let (body, witness) = translator.expr(kernel.body);
    let constants = std::mem::take(&mut translator.pattern_constants);
    let mut witness = quote!(#constants #bindings #witness);

    let (mut result, mut identity) = (None, quote!(::core::option::Option::None));
    if let Some(Declaration { result: ty, typed, path, .. }) = &kernel.declaration {
        let called = quote!((|| -> #ty { __omp_witness::never(); #witness })());
        (result, witness) = translator.typed_if(*typed, names::span_of(ty), called);
        if let Some(path) = path {
            let function = translator.slots.variable(kernel.span);
            let values = kernel.parameters.iter().map(|parameter| &parameter.value);
            witness = quote!(#witness; (*__omp_witness::is(#function, &#path))(#(#values),*));
            identity = quote!(::core::option::Option::Some(__omp_witness::identity(#function)));
        }
        let patterns = kernel.parameters.iter().map(|parameter| &parameter.pattern);
        let skeleton = skeleton::of(patterns, kernel.body);
        witness = quote!(#witness; #skeleton);
    }

    let line = translator.slots.line(kernel.span);
    let function = omp_syntax::Function { parameters, result, body, line };
    let Translator { slots, lookup, errors, prints, .. } = translator;
    let variables = slots.declarations();
    let description = slots.description(&function, &identity, prints, kernel.span);
    errors.finish(quote!({
        use ::omp::__private::front::witness::{self as __omp_witness, methods::*};
        #lookup
        #variables
        if false {
            __omp_witness::never();
            #witness;
        }
        __omp_witness::erase(&move || #description)
    }))
}

/// Silences the lints that a witness would trip.
pub fn allow_lints() -> TokenStream {
    quote!(#[allow(
        warnings,
        unused,
        nonstandard_style,
        unreachable_pub,
        unused_qualifications,
        clippy::all,
        clippy::pedantic,
        clippy::nursery
    )])
}
