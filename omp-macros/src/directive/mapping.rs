//! Decides whether a region's `map` clause certainly covers the loops in it. Only
//! `cargo omp report` uses the answer.

use super::{Clauses, Directive, DirectiveKind, Map};
use crate::place::{FieldPath, identifiers, peeled};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall};

/// One array that an enclosing region maps.
pub struct MappedArray {
    pub line: u32,
    pub map: Map,
    /// Whether the region always maps it, and its name means the same array throughout.
    pub is_lasting: bool,
}

impl MappedArray {
    pub fn all(clauses: &Clauses, body: &Expr, line: u32) -> impl Iterator<Item = Self> {
        clauses.maps.iter().map(move |map| {
            let is_lasting = FieldPath::of(&map.array).is_some_and(|place| {
                let mut uses = RebindingSearch { name: place.root.unraw(), may_change: false };
                uses.visit_expr(body);
                clauses.condition.is_none() && !uses.may_change
            });
            Self { line, map: map.clone(), is_lasting }
        })
    }
}

/// Searches a region for anything that could rebind a mapped name, or run a loop on another device.
struct RebindingSearch {
    name: Ident,
    may_change: bool,
}

impl RebindingSearch {
    fn is_named(&self, expr: &Expr) -> bool {
        match peeled(expr) {
            Expr::Tuple(parts) => parts.elems.iter().any(|part| self.is_named(part)),
            Expr::Array(parts) => parts.elems.iter().any(|part| self.is_named(part)),
            other => FieldPath::of(other).is_some_and(|place| place.root.unraw() == self.name),
        }
    }

    fn is_mentioned(&self, code: impl ToTokens) -> bool {
        identifiers(code.to_token_stream()).iter().any(|name| name.unraw() == self.name)
    }
}

fn calls(call: &ExprCall, names: &[&str]) -> bool {
    let Expr::Path(function) = &*call.func else { return false };
    function.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

impl Visit<'_> for RebindingSearch {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Expr::ForLoop(_) | Expr::Block(_) = expr
            && let Some(directive) = Directive::take(&mut expr.clone())
        {
            if directive.kind != DirectiveKind::TargetData {
                return;
            }
            self.may_change |= identifiers(directive.attribute.to_token_stream())
                .iter()
                .any(|word| word == "device" || word == "if");
        }
        self.may_change |= match expr {
            Expr::Call(call) if calls(call, &["update_host", "update_device"]) => return,
            Expr::Call(call) if calls(call, &["swap", "replace", "take"]) => {
                self.is_mentioned(call)
            }
            Expr::Assign(assign) => self.is_named(&assign.left),
            Expr::Reference(borrow) => borrow.mutability.is_some() && self.is_named(&borrow.expr),
            // A closure or an `async` block may run after the region has ended.
            Expr::Closure(_) | Expr::Async(_) => self.is_mentioned(expr),
            _ => false,
        };
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.may_change |= binding.ident.unraw() == self.name;
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.may_change |=
            crate::std_macro::StdMacro::parse(call).is_none() && self.is_mentioned(&call.tokens);
    }
}
