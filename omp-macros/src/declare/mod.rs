//! `#[declare_target]`: adds to each function a hidden *companion*, through which a kernel that
//! calls the function gets its description.
//!
//! A method's companion is its *sibling* in the same `impl` or trait. A *rival* is an unmarked
//! method of the same name, which the host might call instead.

mod bounds;
mod companion;
mod implementation;
mod implied;
mod instances;
mod iterator;
mod mentions;
mod modules;
pub mod named;
mod nested;
mod operator;
mod shadowing;
mod signature;
mod std_rivals;
#[cfg(test)]
mod tests;

pub use bounds::mentions_whole;
pub use implementation::with_self;
pub use modules::is_marked;
pub use nested::mark_in_target;

use crate::diagnostics::Diagnostics;
use crate::generated::quietly;
use crate::kernel::names;
use crate::precedence::KeepPrecedence;
use companion::{DeclaredFunction, FunctionOwner};
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Item, ItemFn};

syn::custom_keyword!(module);

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if syn::parse2::<syn::ExprClosure>(item.clone()).is_ok() {
        let message =
            "`#[declare_target]` on a closure needs `#[target]` on the function around it";
        return quote!(::core::compile_error!(#message));
    }
    let mut errors = Diagnostics::default();
    errors.check(crate::marker::refuse_forgeries(item.clone()));
    let in_module = !arguments.is_empty();
    if in_module && syn::parse2::<module>(arguments.clone()).is_err() {
        errors.error(&arguments, "`#[declare_target]` takes no argument but `module`");
    }
    let mut parsed = errors.check(syn::parse2(item.clone()));
    parsed.iter_mut().for_each(|item| KeepPrecedence::default().visit_item_mut(item));
    let mut tokens = match parsed {
        Some(Item::Fn(mut function)) => {
            iterator::reveal(&mut function.sig);
            nested::mark_in_kernel(&mut function.block);
            refuse_rewriting(&function.attrs, "put it above `#[declare_target]`", &mut errors);
            let companion = function_companion(&function, in_module, &mut errors);
            quote!(#function #companion)
        }
        Some(Item::Impl(block)) if !in_module => {
            let derived = implied::derive(&block);
            let marked = implementation::of_impl(block, &mut errors);
            quote!(#marked #derived)
        }
        Some(Item::Trait(declared)) if !in_module => {
            implementation::of_trait(declared, &mut errors)
        }
        Some(Item::Mod(mut declared)) if !in_module && declared.content.is_some() => {
            modules::mark_contents(&mut declared);
            quote!(#declared)
        }
        Some(Item::Impl(_) | Item::Trait(_) | Item::Mod(syn::ItemMod { content: Some(_), .. })) => {
            errors.error(arguments, "`module` applies only to a function");
            item
        }
        Some(other) => {
            errors.push(syn::Error::new(proc_macro2::Span::call_site(), misplaced(&other)));
            item
        }
        None => item,
    };
    tokens.extend(errors.finish(()).err().map(syn::Error::into_compile_error));
    tokens
}

fn refuse_rewriting(attributes: &[Attribute], remedy: &str, errors: &mut Diagnostics) {
    for attribute in attributes.iter().filter(|it| may_rewrite(it)) {
        let message = "this attribute may change the function after kernels have read it";
        errors.error(attribute, format!("{message}; {remedy}"));
    }
}

/// Whether `attribute` may be a macro that rewrites its item, and not one of rustc's, a tool's or
/// ours.
fn may_rewrite(attribute: &Attribute) -> bool {
    const INERT: &str = "doc inline cold must_use deprecated track_caller allow expect warn deny forbid \
        cfg cfg_attr unsafe no_mangle export_name link_section target_feature \
        rustfmt clippy diagnostic omp target parallel declare_target automatically_derived";
    attribute.path().segments.first().is_none_or(|first| !lists(INERT, &names::text(&first.ident)))
}

fn misplaced(item: &Item) -> &'static str {
    match item {
        Item::Struct(_) | Item::Enum(_) => {
            "a type doesn't take `#[declare_target]`; write `#[derive(DeviceCopy)]`, or \
             `#[derive(DeviceView)]` if it holds vectors"
        }
        Item::Const(_) | Item::Static(_) => {
            "kernels can use constants and immutable statics as they are; remove this attribute"
        }
        _ => {
            "`#[declare_target]` goes on a function with a body, an `impl`, a trait or an inline `mod`"
        }
    }
}

/// Generates the companion of a lone function. A free function's is in a struct of the same name,
/// so that `use` imports both.
fn function_companion(item: &ItemFn, in_module: bool, errors: &mut Diagnostics) -> TokenStream {
    let (name, visibility) = (&item.sig.ident, &item.vis);
    let function =
        DeclaredFunction { attributes: &item.attrs, signature: &item.sig, body: &item.block };
    if item.sig.receiver().is_some() || bounds::mentions(&item.sig.to_token_stream(), "Self") {
        return function.sibling(visibility, &FunctionOwner::unknown(), errors);
    }
    if names::is_capitalized(name) {
        errors.error(
            name,
            "kernels take a capitalized name for a struct's; start this one in lower case",
        );
    }
    if names::is_primitive(name) {
        errors.error(name, "this function's name would hide the type of that name; rename it");
        return TokenStream::new();
    }
    let owner = FunctionOwner { prefix: Some(quote!()), ..FunctionOwner::unknown() };
    let companion = function.free_companion(visibility, &owner, errors);
    if in_module {
        return companion;
    }
    let (allow, registration) = (quietly(), named::of_marked(&item.sig));
    let span = proc_macro2::Span::call_site().located_at(name.span());
    quote_spanned! {span=>
        #[doc(hidden)]
        #allow
        #[allow(missing_copy_implementations, missing_debug_implementations)]
        #visibility struct #name {}

        #allow
        impl #name {
            #companion
        }

        #registration
    }
}
