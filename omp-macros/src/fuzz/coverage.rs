//! Checks that the grammar leaves no kind of syntax out.

use super::generate::generate;
use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use syn::visit::{self, Visit};
use syn::{Expr, Item, Pat, Stmt, Type};

macro_rules! kinds {
    ($($field:ident: $ty:ty => $visit:ident,)*) => {
        #[derive(Default)]
        struct Kinds {
            $($field: HashSet<Discriminant<$ty>>,)*
        }

        impl Visit<'_> for Kinds {$(
            fn $visit(&mut self, node: &$ty) {
                self.$field.insert(discriminant(node));
                visit::$visit(self, node);
            }
        )*}
    };
}

kinds! {
    expressions: Expr => visit_expr,
    patterns: Pat => visit_pat,
    statements: Stmt => visit_stmt,
    items: Item => visit_item,
    types: Type => visit_type,
}

#[test]
fn the_grammar_has_every_kind_of_syntax() {
    let (mut rng, mut kinds) = (fastrand::Rng::with_seed(0), Kinds::default());
    for item in (0..3000).filter_map(|_| syn::parse2(generate(&mut rng, "item")).ok()) {
        kinds.visit_item(&item);
    }
    let Kinds { expressions, patterns, statements, items, types } = kinds;
    // The numbers of variants of syn's enums.
    assert_eq!(
        [expressions.len(), patterns.len(), statements.len(), items.len(), types.len()],
        [40, 18, 4, 16, 15]
    );
}
