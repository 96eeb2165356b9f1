//! Turns a kernel's Rust into the syntax that is stored in the binary, and into its witness: a copy
//! that is type-checked and never run, through which rustc fills the syntax's slots.
//!
//! One pass writes both. `omp-front` has the functions that the witness calls.

mod block;
mod call;
mod closure;
mod control;
mod decoys;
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
pub mod source;
mod translator;

pub use call::argument;
use omp_syntax::Slot;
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
    pub result: Returns,
    /// The function as an expression, unless it is an operator.
    pub path: Option<TokenStream>,
    pub own_name: OwnName,
}

/// What a function's signature says of its result.
pub enum Returns {
    /// The body's value is coerced to this type.
    Value(Type),
    /// This type has a closure in it, and so no description.
    Closure(Type),
    /// `impl Iterator`, with the type of its items.
    Iterator(Type),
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
    let (mut parameters, mut bindings) = (Vec::new(), TokenStream::new());
    for Parameter { pattern, value, typed } in &kernel.parameters {
        let (ty, value) = translator.typed_if(*typed, names::span_of(pattern), value.clone());
        let (pattern, witness) = translator.pattern(pattern, false);
        parameters.push(omp_syntax::Parameter { pattern, ty });
        bindings.extend(quote!(let #witness = #value;));
    }
    let (body, witness) = translator.expr(kernel.body);
    let line = translator.slots.line(kernel.span);
    let mut function = omp_syntax::Function { parameters, result: None, body, line };
    let (mut witness, mut identity) = (quote!(#bindings #witness), None);
    if let Some(declaration) = &kernel.declaration {
        (function.result, witness) = declaration.enclose(&witness, &mut translator);
        identity = declaration.path.as_ref().map(|_| translator.slots.variable(kernel.span));
        witness.extend(declaration.checks(kernel, identity.as_ref()));
    }

    let Translator { mut slots, lookup, errors, prints, pattern_constants, .. } = translator;
    let (own_variables, variables) = (slots.close_group(Vec::new()), slots.declarations());
    let description = slots.description(&function, identity, prints, kernel.span);
    errors.finish(quote!({
        use ::omp::__private::front::witness::{self as __omp_witness, methods::*};
        #lookup
        #variables
        if false {
            __omp_witness::never();
            #own_variables
            #pattern_constants
            #witness;
        }
        __omp_witness::erase(&move || #description)
    }))
}

impl Declaration {
    /// Puts the body's witness in a closure, which its `return`s leave.
    fn enclose(
        &self,
        body: &TokenStream,
        translator: &mut Translator,
    ) -> (Option<Slot>, TokenStream) {
        let body = quote!({ __omp_witness::never(); #body });
        let (slot, witness) = match &self.result {
            Returns::Iterator(item) => {
                (None, quote!(__omp_witness::yields::<#item, _>((|| #body)())))
            }
            Returns::Value(ty) | Returns::Closure(ty) => {
                let typed = matches!(self.result, Returns::Value(_));
                translator.typed_if(typed, names::span_of(ty), quote!((|| -> #ty #body)()))
            }
        };
        (slot, quote!(#witness;))
    }

    /// Fills `identity` with the function itself, and has rustc confirm its names.
    fn checks(&self, kernel: &Kernel<'_>, identity: Option<&Ident>) -> TokenStream {
        let values = kernel.parameters.iter().map(|parameter| &parameter.value);
        let path = &self.path;
        let call = identity.map(|slot| quote!((*__omp_witness::is(#slot, &#path))(#(#values),*);));
        let patterns = kernel.parameters.iter().map(|parameter| &parameter.pattern);
        let skeleton = skeleton::of(patterns, kernel.body, true);
        quote!(#call #skeleton)
    }
}
