//! Brings the other spellings of a `min` or `max` update to the form `m = m.max(x)`.

use super::Resolver;
use crate::generated::front;
use crate::kernel::{names, source};
use crate::place::{FieldPath, peeled, peeled_mut, same_tokens};
use omp_syntax::Combiner;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprPath, parse_quote_spanned};

impl Resolver<'_> {
    /// Rewrites `m = f64::max(m, x)`, `m = cmp::max(x, m)` and `m = x.max(m)`, where `m` belongs
    /// to the reduction with this number.
    pub(super) fn respell_extreme(&mut self, expr: &mut Expr, number: usize) {
        let (reduction, Expr::Assign(assign)) = (&self.reductions[number], expr) else { return };
        let (name, [first, second], check) = match peeled(&assign.right) {
            Expr::MethodCall(call) if call.args.len() == 1 => {
                (call.method.clone(), [&*call.receiver, &call.args[0]], None)
            }
            Expr::Call(call) if call.args.len() == 2 => {
                let Expr::Path(path) = peeled(&call.func) else { return };
                let Some((name, check)) = self.extreme_of_std(path) else { return };
                (name, [&call.args[0], &call.args[1]], Some(check))
            }
            _ => return,
        };
        let is_target = |operand: &Expr| same_tokens(peeled(operand), peeled(&assign.left));
        let (total, operand) = match (is_target(first), is_target(second)) {
            (true, _) if check.is_some() => (first, second.clone()),
            // Finding an element may panic, so it can't move ahead of the operand.
            (false, true) if !reduction.is_array && check.is_some() => (second, first.clone()),
            // A receiver may be a reference.
            (false, true) if !reduction.is_array => {
                (second, parse_quote_spanned!(name.span()=> (#first).clone()))
            }
            _ => return,
        };
        if matches!(reduction.operator, Combiner::Min | Combiner::Max)
            && name == reduction.operator.symbol()
        {
            let call = parse_quote_spanned!(name.span()=> (#total).#name(#operand));
            *peeled_mut(&mut assign.right) = call;
            self.resolved.extremes.extend(check);
        }
    }

    /// The last name of `path`, and a statement that compiles only if it is std's function.
    fn extreme_of_std(&self, path: &ExprPath) -> Option<(syn::Ident, TokenStream)> {
        let mut segments = path.path.segments.iter().rev().map(|it| &it.ident);
        let (name, owner) = (segments.next()?, segments.next());
        let is_variable = FieldPath::of(&Expr::Path(path.clone())).is_some_and(|it| {
            self.local(&it.root).is_some() || self.function.variables.get(&it.root).is_some()
        });
        // The check stands outside the body, where the path must mean the same.
        if self.has_own_items || is_variable || !lists("min max", &name.to_string()) {
            return None;
        }
        let of_std = match owner {
            Some(owner) if names::is_primitive(owner) => quote!(<::core::primitive::#owner>::#name),
            Some(owner) if owner == "Ord" => quote!(::core::cmp::Ord::#name),
            Some(owner) if owner == "cmp" => quote!(::core::cmp::#name),
            None if !source::declares(&["fn"], name) => quote!(::core::cmp::#name),
            _ => return None,
        };
        let (front, is_generic) = (front(), !owner.is_some_and(names::is_primitive));
        let call = is_generic.then(|| quote!((0, 0)));
        let check =
            quote_spanned!(name.span()=> #front::witness::same_function(&#path, &#of_std) #call;);
        Some((name.clone(), check))
    }
}
