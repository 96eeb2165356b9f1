//! Generates one function's companion.
//!
//! A companion has the function's generics, and takes a slot variable with the argument types. So a
//! witness that calls both infers the same instance of each. The companion's result type holds a
//! closure that describes the function. A method's companion also takes `self`, only so that method
//! lookup finds it.

use super::signature::{argument_types, check, inputs, parameters, result};
use super::{bounds, iterator, std_rivals};
use crate::diagnostics::Diagnostics;
use crate::generated::{front, hidden, quietly};
use crate::generic::HiddenBounds;
use crate::kernel::{self, Declaration, Kernel, KernelParameter, Returns, names};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, Pat, Signature, Type, Visibility, parse_quote};

pub struct DeclaredFunction<'a> {
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    pub body: &'a Block,
}

/// The `impl`, trait or module that a function is declared in.
pub struct FunctionOwner {
    /// The path up to the function's name, such as `Self::`, if it is known.
    pub prefix: Option<TokenStream>,

    /// The type parameters of the `impl` or trait that the companion may add bounds to.
    pub parameters: Vec<Ident>,
    /// For a trait's provided method, an expression that says whether the `impl` is marked.
    pub is_marked: Option<TokenStream>,
    /// The generics of the `impl` or trait.
    pub generics: syn::Generics,
    /// The trait's name, if the `impl` is for any type that meets some bounds.
    pub blanket: Option<TokenStream>,
}

impl FunctionOwner {
    pub fn unknown() -> Self {
        Self {
            prefix: None,

            parameters: Vec::new(),
            is_marked: None,
            generics: syn::Generics::default(),
            blanket: None,
        }
    }
}

impl DeclaredFunction<'_> {
    pub fn free_companion(
        &self,
        visibility: &Visibility,
        owner: &FunctionOwner,
        errors: &mut Diagnostics,
    ) -> TokenStream {
        self.head(visibility, owner, self.hidden_bounds(owner)).around(
            &quote!(with_declare_target),
            None,
            &self.callee(owner, errors),
        )
    }

    pub fn sibling(
        &self,
        visibility: &Visibility,
        owner: &FunctionOwner,
        errors: &mut Diagnostics,
    ) -> TokenStream {
        let (conditions, allow) = (conditions(self.attributes), quietly());
        let mark = names::own_method_mark(&self.signature.ident);
        let head = self.head(visibility, owner, self.hidden_bounds(owner));
        let companion = head.sibling(&self.callee(owner, errors));
        // rustc refuses a visibility in a trait, where an `impl` could override the method unseen.
        let visibility = match visibility {
            Visibility::Inherited => quote!(pub(self)),
            _ => quote!(#visibility),
        };
        quote!(#companion #conditions #[doc(hidden)] #allow #visibility fn #mark(&self) {})
    }

    /// The companion of a trait's method. `rival` is an expression of type `Rival`.
    pub fn trait_sibling(
        &self,
        owner: &FunctionOwner,
        rival: &TokenStream,
        errors: &mut Diagnostics,
    ) -> TokenStream {
        let mut callee = self.callee(owner, errors);
        if self.signature.receiver().is_some() {
            let (front, name) = (front(), &self.signature.ident);
            let (text, of_std) = (names::text(name), std_rivals::owners(name));
            let blanket = owner.blanket.clone().unwrap_or(quote!(""));
            callee = quote!((#callee).contested_by(#front::dispatch::Rivals {
                name: #text, of_std: #of_std, of_implementer: #rival, blanket: #blanket,
            }));
        }
        // An `impl` has the bounds on its own parameters already.
        let outer = owner.is_marked.as_ref().map(|_| owner.generics.clone()).unwrap_or_default();
        let hidden = hidden_bounds_of_trait(&outer, self.signature);
        self.head(&Visibility::Inherited, owner, hidden).sibling(&callee)
    }

    fn hidden_bounds(&self, owner: &FunctionOwner) -> HiddenBounds {
        HiddenBounds::of_companion(&owner.generics, self.signature, self.body)
    }

    fn head<'a>(
        &'a self,
        visibility: &'a Visibility,
        owner: &'a FunctionOwner,
        hidden: HiddenBounds,
    ) -> CompanionSignature<'a> {
        CompanionSignature {
            attributes: self.attributes,
            signature: self.signature,
            visibility,
            owner,
            hidden,
        }
    }

    /// An expression of type `Callee` that describes the function. The slot variable [`arguments`]
    /// must be in scope.
    pub fn callee(&self, owner: &FunctionOwner, errors: &mut Diagnostics) -> TokenStream {
        let Self { signature, body, .. } = *self;
        let is_accepted = errors.check(check(signature)).is_some();
        let (closures, _) = bounds::split_closures(&signature.generics);
        let parameter = |(position, (pattern, ty)): (usize, (Pat, Type))| {
            let value = kernel::argument(&arguments(), position);
            KernelParameter { pattern, value, typed: !bounds::holds_closure(&ty, &closures) }
        };
        let (name, result) = (&signature.ident, result(signature));
        let generics = parameters(signature);
        let declaration = Declaration {
            result: match iterator::item(signature) {
                Some(item) => Returns::Iterator(item.clone()),
                None if bounds::holds_closure(&result, &closures) => Returns::Closure(result),
                None => Returns::Value(result),
            },
            path: owner.prefix.as_ref().map(|prefix| quote!(#prefix #name::<#(#generics),*>)),
        };
        let block = syn::ExprBlock { attrs: Vec::new(), label: None, block: body.clone() };
        let describe = errors.check(kernel::describe(&Kernel {
            parameters: inputs(signature).into_iter().enumerate().map(parameter).collect(),
            body: &Expr::Block(block),
            span: name.span(),
            declaration: Some(declaration),
            bounds: kernel::Bounds::of(&owner.generics, signature),
            arrays: Vec::new(),
        }));
        let unmarked = unmarked();
        let Some(describe) = describe.filter(|_| is_accepted) else {
            return unmarked;
        };
        let declared = quote!(::omp::__private::front::Callee::Declared(#describe));
        match &owner.is_marked {
            Some(is_marked) => quote!(if #is_marked { #declared } else { #unmarked }),
            None => declared,
        }
    }
}

/// What a companion's signature is generated from.
pub struct CompanionSignature<'a> {
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    pub visibility: &'a Visibility,
    pub owner: &'a FunctionOwner,
    pub hidden: HiddenBounds,
}

/// The hidden bounds of a trait's method. They follow from its name, and not from one of its
/// bodies, so that the trait and its `impl`s agree.
pub fn hidden_bounds_of_trait(outer: &syn::Generics, signature: &Signature) -> HiddenBounds {
    HiddenBounds::of_companion(outer, signature, &signature.ident)
}

impl CompanionSignature<'_> {
    pub fn sibling(&self, callee: &TokenStream) -> TokenStream {
        let mut name = names::companion(&self.signature.ident);
        name.set_span(Span::call_site().located_at(name.span()));
        // If both a type and a reference to it have the method, the receiver decides between them,
        // so the companion must take `self` by value when the method does.
        let receiver = match self.signature.receiver() {
            // Method lookup passes over a function with no `self`, and must pass over this too.
            None => quote!(_: (),),
            Some(_) if inputs(self.signature)[0].1.to_token_stream().to_string() == "Self" => {
                quote!(self,)
            }
            Some(_) => quote!(&self,),
        };
        self.around(&quote!(#name), Some(receiver), callee)
    }

    fn around(
        &self,
        name: &TokenStream,
        receiver: Option<TokenStream>,
        callee: &TokenStream,
    ) -> TokenStream {
        let Self { signature, visibility, owner, .. } = *self;
        let (mut types, mut result) = (argument_types(signature), result(signature));
        self.hidden.clone().visit_type_mut(&mut types);
        bounds::AnonymousParameters.visit_type_mut(&mut types);
        let mut generics = signature.generics.clone();
        self.hidden.add_to(&mut generics);
        let item = iterator::item(signature);
        let used = quote!(#types #result #item);
        let is_used = |name: &Ident| bounds::mentions_whole(&used, &name.to_string());
        let uses_self = bounds::mentions_whole(&used, "Self");
        let own = bounds::split_closures(&generics).1.into_iter().filter(is_used);
        let outer = owner.parameters.iter().filter(|name| uses_self || is_used(name)).cloned();
        bounds::require_device_types(&mut generics, own.chain(outer));
        if item.is_some() {
            result = parse_quote!(__OmpIterator);
            generics.params.push(parse_quote!(#result));
        }
        if owner.is_marked.is_some() {
            // `Self: Sized` keeps the trait dyn-compatible.
            generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
            bounds::require_device_types(
                &mut generics,
                uses_self.then(|| Ident::new("Self", Span::call_site())),
            );
        }
        let conditions = conditions(self.attributes);
        let (allow, arguments, clause) = (quietly(), arguments(), &generics.where_clause);
        let front = front();
        quote! {
            #conditions
            #[doc(hidden)]
            #allow
            #visibility fn #name #generics(#receiver #arguments: #front::witness::Slot<#types>)
                -> (#result, #front::witness::Declared<impl Fn() -> #front::Callee + Copy>)
            #clause
            {
                (#front::witness::any(), #front::witness::Declared(move || #callee))
            }
        }
    }
}

/// The `cfg` attributes among `attributes`.
pub fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}

pub fn unmarked() -> TokenStream {
    quote!(::omp::__private::front::Callee::Unmarked)
}

/// The name of the companion's parameter, the slot variable with the argument types.
pub fn arguments() -> Ident {
    hidden("arguments")
}
