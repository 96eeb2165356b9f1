//! Translates a kernel's Rust into the syntax tree that is stored in the binary, and into its
//! witness: a copy that is type-checked and never run.
//!
//! The tree refers to types, constants and callees by *slot* number. For each slot the witness
//! passes a value through a zero-sized *slot variable*, whose type rustc infers, and a *fact* reads
//! the answer from that type. One pass writes both tree and witness. The functions that the witness
//! calls are in the facade's `front::witness`.

mod block;
mod bounds;
mod call;
mod closure;
mod coercion;
mod control;
mod decoys;
mod expr;
pub mod gates;
mod literal;
mod lookup;
mod message;
pub mod names;
mod operator;
mod parameter;
mod pattern;
pub mod refusal;
mod scopes;
pub mod skeleton;
mod slicing;
mod slots;
pub mod source;
mod translator;
mod unmarked;

pub use bounds::Bounds;
pub use call::argument;
use omp_syntax::Slot;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Pat, Type};
use translator::Translator;

/// A `#[declare_target]` function, or a marked loop's body as a function of its variables.
pub struct Kernel<'a> {
    pub parameters: Vec<KernelParameter>,
    pub body: &'a Expr,
    pub span: Span,
    pub declaration: Option<Declaration>,
    pub bounds: Bounds,
    /// The captured variables that a loop's body indexes.
    pub arrays: Vec<Ident>,
}

pub struct KernelParameter {
    pub pattern: Pat,
    /// An expression of the parameter's type, for the witness.
    pub value: TokenStream,
    /// Whether the type gets a slot, so that arguments are coerced to it. A closure's type can't be
    /// described, and gets none.
    pub typed: bool,
}

/// The parts of a kernel that only a `#[declare_target]` function has.
pub struct Declaration {
    pub result: Returns,
    /// A path to the function. `None` for an operator, or if the function's owner is unknown.
    pub path: Option<TokenStream>,
}

/// What a function's signature says of its result.
pub enum Returns {
    /// The body's value is coerced to this type.
    Value(Type),
    /// This type contains a closure, so it can't be described.
    Closure(Type),
    /// `impl Iterator`, with the type of its items.
    Iterator(Type),
    /// The type of this expression.
    Like(TokenStream),
}

/// Describes a marked loop's body, as an expression of type `Describe`. It must be placed just
/// before the launch, where all captured places are in scope.
///
/// The expression costs nothing at run time and captures nothing. Each parameter is a pattern, and
/// an expression of the parameter's type for the witness.
pub fn describe_loop(
    parameters: &[(Pat, Expr)],
    body: &Expr,
    arrays: Vec<Ident>,
    bounds: &Bounds,
    span: Span,
) -> syn::Result<TokenStream> {
    let parameter = |(pattern, value): &(Pat, Expr)| KernelParameter {
        pattern: pattern.clone(),
        value: value.to_token_stream(),
        typed: true,
    };
    let parameters = parameters.iter().map(parameter).collect();
    describe(&Kernel { parameters, body, span, declaration: None, bounds: bounds.clone(), arrays })
}

/// Translates `kernel`, and returns an expression of type `Describe`.
pub fn describe(kernel: &Kernel<'_>) -> syn::Result<TokenStream> {
    describe_to(kernel, &quote!(__omp_witness::erase))
}

/// Translates `kernel`, and calls `receiver` with a reference to the closure that describes it.
pub fn describe_to(kernel: &Kernel<'_>, receiver: &TokenStream) -> syn::Result<TokenStream> {
    let mut translator = Translator::new(kernel.bounds.clone());
    translator.callers_report_types = kernel.callers_report_types();
    refusal::scan(kernel.body, &mut translator.errors);
    let (mut parameters, mut bindings) = (Vec::new(), TokenStream::new());
    for array in &kernel.arrays {
        let value = gates::unless_a_capture_failed(quote!(&#array));
        bindings.extend(quote!(let #array = *#value;));
    }
    for KernelParameter { pattern, value, typed } in &kernel.parameters {
        let (ty, value) =
            translator.typed_in_signature(*typed, names::span_of(pattern), value.clone());
        let first = translator.scopes.next_local();
        let (pattern, witness) = translator.pattern(pattern, false);
        translator
            .typed_parameters
            .extend((first..translator.scopes.next_local()).filter(|_| *typed));
        parameters.push(omp_syntax::Parameter { pattern, ty });
        bindings.extend(quote!(let #witness = #value;));
    }
    let (body, witness) = translator.expr(kernel.body);
    let line = translator.slots.line(kernel.span);
    let (is_generic, copies_closures) =
        (kernel.bounds.is_generic(), kernel.bounds.copies_closures());
    let mutable = translator.scopes.mutable.iter().copied().collect();
    let mut function = omp_syntax::Function {
        parameters,
        result: None,
        body,
        line,
        is_generic,
        copies_closures,
        mutable,
    };
    let (mut witness, mut identity) = (quote!(#bindings #witness), None);
    if let Some(declaration) = &kernel.declaration {
        (function.result, witness) = declaration.enclose(&witness, &mut translator);
        identity = declaration.path.as_ref().map(|_| translator.slots.variable(kernel.span));
        witness.extend(declaration.checks(kernel, identity.as_ref()));
    }

    translator.errors.check(crate::strided::require_feature(&witness, kernel.span));
    let Translator { mut slots, lookup, errors, contents, pattern_constants, .. } = translator;
    let (own_variables, variables) = (slots.close_group(Vec::new()), slots.declarations());
    let description = slots.description(&function, identity, contents, kernel.span);
    // A loop's flag depends on its captures, so the launch declares it.
    let flag = kernel.declaration.is_some().then(gates::declare_type_flag);
    errors.finish(quote!({
        use ::omp::__private::front::witness::{self as __omp_witness, methods::*};
        #lookup
        #flag
        #variables
        if false {
            __omp_witness::never();
            #own_variables
            #pattern_constants
            #witness;
        }
        #receiver(&move || #description)
    }))
}

impl Kernel<'_> {
    /// Whether a loop in the same file is likely to call this function, and so to report any type in
    /// its signature that kernels can't use. A generic function's callers see other types.
    fn callers_report_types(&self) -> bool {
        self.declaration.is_some()
            && !self.bounds.is_generic()
            && ["#[target", "::target"].iter().any(|it| source::mentions(it, self.span))
    }
}

impl Declaration {
    /// Wraps the body's witness in a closure, so that its `return`s stay inside the witness. Also
    /// returns the slot of the result's type, if there is one.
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
            Returns::Like(value) => {
                let call =
                    quote!((|| { if false { __omp_witness::never(); return #value; } #body })());
                translator.typed_in_signature(true, names::span_of(value), call)
            }
            Returns::Value(ty) | Returns::Closure(ty) => {
                let typed = matches!(self.result, Returns::Value(_));
                translator.typed_in_signature(
                    typed,
                    names::span_of(ty),
                    quote!((|| -> #ty #body)()),
                )
            }
        };
        (slot, quote!(#witness;))
    }

    /// Code that fills the slot variable `identity` with the function itself, and the skeleton that
    /// confirms what the body's names mean.
    fn checks(&self, kernel: &Kernel<'_>, identity: Option<&Ident>) -> TokenStream {
        let values = kernel.parameters.iter().map(|parameter| &parameter.value);
        let path = &self.path;
        let call = identity.map(|slot| quote!((*__omp_witness::is(#slot, &#path))(#(#values),*);));
        let patterns = kernel.parameters.iter().map(|parameter| &parameter.pattern);
        let skeleton = skeleton::of(patterns, kernel.body, true);
        quote!(#call #skeleton)
    }
}
