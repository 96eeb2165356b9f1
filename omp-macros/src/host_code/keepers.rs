//! Declares keepers, which free the mirrors that host code has read a `to` array's results from.
//!
//! A region has only a `&` to such an array when it ends, so references into a mirror may live on.
//! None outlives the variable that owns the array, so the keeper is declared beside that variable.

use super::names::is_plain_name;
use super::shapes::NUMBERS;
use super::{HostCodeRewriter, support};
use crate::directive::Map;
use crate::generated::hidden;
use crate::place::{FieldPath, identifiers, peeled};
use crate::variables::bindings;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Expr, FnArg, ItemFn, Local, ReceiverKind, ReturnType, Signature, Stmt, Type, parse_quote,
};

const CONTAINERS: &str = "Vec Option Result String Box";

impl HostCodeRewriter {
    /// Marks a variable as able to have a keeper, and returns the keeper's declaration if the first
    /// pass found it needed. `is_borrow` says that the variable is a `&mut` whose lifetime nothing
    /// outside the function can name.
    fn keeper(&mut self, name: &Ident, is_borrow: bool) -> Option<Stmt> {
        let number = self.names.allow_keeper(name).filter(|it| self.known_kept.contains(it))?;
        let (keeper, (support, _)) =
            (hidden(format!("keeper_{number}")), support(Span::call_site()));
        let star = is_borrow.then(|| quote!(*));
        Some(parse_quote!(let #keeper = #support::Keeper::of(&#star #name);))
    }

    pub(super) fn keeper_after(&mut self, local: &Local) -> Option<Stmt> {
        let is_plain = local.init.is_some() && local.attrs.is_empty() && is_plain_name(&local.pat);
        self.keeper(&bindings(&local.pat).pop().filter(|_| is_plain)?.ident, false)
    }

    pub(super) fn keepers_of_parameters(&mut self, signature: &Signature) -> Vec<Stmt> {
        let keeper = |parameter: &FnArg| {
            let (name, reference) = match parameter {
                FnArg::Receiver(receiver) => {
                    let reference = match &receiver.kind {
                        ReceiverKind::Reference(_, lifetime, mutability) => {
                            Some((lifetime, mutability))
                        }
                        _ => None,
                    };
                    (Ident::new("self", receiver.self_token.span), reference)
                }
                FnArg::Typed(typed) if typed.attrs.is_empty() && is_plain_name(&typed.pat) => {
                    let reference = match &*typed.ty {
                        Type::Reference(it) => Some((&it.lifetime, &it.mutability)),
                        _ => None,
                    };
                    (bindings(&typed.pat).pop()?.ident.clone(), reference)
                }
                FnArg::Typed(_) => return None,
            };
            match reference {
                None => self.keeper(&name, false),
                Some((None, Some(_))) if returns_no_borrow(signature) => self.keeper(&name, true),
                Some(_) => None,
            }
        };
        signature.inputs.iter().filter_map(keeper).collect()
    }

    /// The statements before a region with these maps, which pass each read-only array's mirrors to
    /// its keeper when the region ends.
    pub(super) fn watches(&mut self, maps: &[Map]) -> TokenStream {
        let mut watches = TokenStream::new();
        for map in maps.iter().filter(|it| !it.is_mutable() && self.has_device) {
            let array = match peeled(&map.array) {
                Expr::Index(section) if matches!(peeled(&section.index), Expr::Range(_)) => {
                    &section.expr
                }
                whole => whole,
            };
            let Some(number) = FieldPath::of(array).and_then(|it| self.names.keeper_of(&it.root))
            else {
                continue;
            };
            self.kept.push(number);
            self.changes += 1;
            let [keeper, watch] = ["keeper", "watch"].map(|it| hidden(format!("{it}_{number}")));
            let (support, _) = support(Span::call_site());
            let is_reference = self.names.mention(array).is_some_and(|it| it.reference.is_some());
            let star = is_reference.then(|| quote!(*));
            watches.extend(quote! {
                let #watch = #support::Owner(&#star #array);
                let #watch = unsafe { #watch.watch(&#keeper) };
            });
        }
        watches
    }
}

fn returns_no_borrow(signature: &Signature) -> bool {
    let result = signature.output.to_token_stream();
    !result.to_string().contains(['&', '!'])
        && identifiers(result)
            .iter()
            .all(|it| [NUMBERS, CONTAINERS].iter().any(|list| lists(list, &it.to_string())))
}

/// Declares the parameters' keepers so that they outlive the body and its temporaries.
pub fn surround(function: &mut ItemFn, keepers: &[Stmt]) {
    if keepers.is_empty() {
        return;
    }
    // The return type seems to borrow nothing. Have rustc confirm that: `fn() -> T` doesn't compile
    // if `T` has an elided lifetime.
    let claim = match &function.sig.output {
        ReturnType::Type(_, ty) if returns_no_borrow(&function.sig) => {
            Some(quote!(let _: fn() -> #ty;))
        }
        _ => None,
    };
    let body = &function.block;
    *function.block = parse_quote!({
        #claim
        #(#keepers)*
        #[allow(unreachable_code, unused_braces, clippy::needless_return)]
        return #body;
    });
}
