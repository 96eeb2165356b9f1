//! Keeps loops and closures over the items of an array of structs at full speed.
//!
//! An item is current when the iterator yields it, so only the arrays that it owns can be stale.
//! Code that indexes an item gets a second copy without checks, which runs if the item's type owns
//! nothing.

use super::token_paths::{TokenPath, field_paths};
use super::uses::{PlaceUse, UseFinder};
use super::{HostCodeRewriter, support};
use crate::place::root_of;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, ExprIf, Stmt, parse_quote};

impl HostCodeRewriter {
    /// Applies `rewrite` to `body`, where `variables` have just been declared.
    pub(super) fn body_with_items(
        &mut self,
        body: &mut Block,
        variables: &[Ident],
        rewrite: impl Fn(&mut Self, &mut Block),
    ) {
        let paths = field_paths(body.to_token_stream());
        let is_checked = |name: &&Ident| {
            let is_of_array = |it: &TokenPath| it.is_array() && root_of(&it.place) == Some(name);
            self.names.alias_of(name).is_some_and(|it| it.is_item) && paths.iter().any(is_of_array)
        };
        let items: Vec<_> = variables.iter().filter(is_checked).collect();
        let unchecked = (!items.is_empty() && self.can_duplicate(body)).then(|| body.clone());
        rewrite(self, body);
        let Some(mut unchecked) = unchecked else { return };
        self.scoped(|this| {
            items.iter().for_each(|name| this.names.declare(&parse_quote!(#name), None));
            rewrite(this, &mut unchecked);
        });
        let (support, _) = support(Span::call_site());
        let are_flat = items.iter().map(|name| {
            let is_chunk = self.names.alias_of(name).is_some_and(|it| it.is_chunk);
            quote!(#support::Owned(#name.__omp_shared()).pointee().is_flat(#is_chunk))
        });
        // Built by hand, since parsing would undo the `Verbatim` nodes of a direct version.
        let mut either: ExprIf = parse_quote!(if #(#are_flat)&&* {});
        let checked = ExprBlock { attrs: Vec::new(), label: None, block: body.clone() };
        either.then_branch = unchecked;
        either.else_branch = Some((Default::default(), Box::new(Expr::Block(checked))));
        body.stmts = vec![Stmt::Expr(Expr::If(either), None)];
        self.changes += 1;
    }

    fn can_duplicate(&self, body: &Block) -> bool {
        let mut ignore = |_: PlaceUse, _: &mut Expr| {};
        let mut uses = UseFinder::new(&self.names, &mut ignore);
        uses.visit_block_mut(&mut body.clone());
        !uses.is_unfit && !self.is_unsafe
    }
}
