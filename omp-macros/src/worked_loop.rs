//! Pins what the macros make of the loop that `docs/architecture.md` follows.
//!
//! `tests/worked_loop/` has the loop and its later stages. `UPDATE_EXPECT=1` renews them all.

use crate::function::{self, Mode};
use expect_test::expect_file;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ExprStruct, File, Item, parse_quote};

/// What `#[target]` returns for the function.
fn expansion() -> File {
    let source = syn::parse_file(include_str!("../../tests/worked_loop/vec_mult.rs")).unwrap();
    let Some(Item::Fn(mut function)) = source.items.into_iter().last() else {
        panic!("the file ends with the function")
    };
    function.attrs.clear();
    let tokens = function::expand(Mode::Target, TokenStream::new(), function.into_token_stream());
    syn::parse2(tokens).unwrap()
}

#[test]
fn the_expansion() {
    let expansion = expansion();
    // Outside rustc, a span's file has a made-up name.
    let made_up_name = expansion.items[0].span().file();
    let text = prettyplease::unparse(&expansion).replace(&made_up_name, "vec_mult.rs");
    expect_file!["../../tests/worked_loop/stages/expansion.rs"].assert_eq(&text);
}

#[test]
fn the_access_table() {
    struct Tables<'a>(Vec<&'a ExprStruct>);

    impl<'a> Visit<'a> for Tables<'a> {
        fn visit_expr_struct(&mut self, literal: &'a ExprStruct) {
            self.0.extend(literal.path.is_ident("Table").then_some(literal));
            visit::visit_expr_struct(self, literal);
        }
    }

    let (expansion, mut tables) = (expansion(), Tables(Vec::new()));
    tables.visit_file(&expansion);
    let [table] = tables.0[..] else { panic!("a loop has one table") };
    let text = prettyplease::unparse(&parse_quote!(const TABLE: Table = #table;));
    expect_file!["../../tests/worked_loop/stages/access_table.rs"].assert_eq(&text);
}
