//! Runs the macros on real code. They must refuse most of it, and must never panic.

use crate::derive;
use quote::{ToTokens, quote};
use std::fs;
use std::path::{Path, PathBuf};
use syn::Item;

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
}

/// Expands each item, and returns how many were accepted and how many refused.
fn expand_all(code: &str) -> [usize; 2] {
    let mut counts = [0; 2];
    for item in syn::parse_file(code).unwrap().items {
        let tokens = item.to_token_stream();
        let expansions = match item {
            Item::Struct(_) | Item::Enum(_) | Item::Union(_) => {
                vec![derive::device_copy(tokens.clone()), derive::device_view(tokens)]
            }
            Item::Fn(_) | Item::Impl(_) | Item::Trait(_) => vec![super::expand(quote!(), tokens)],
            _ => continue,
        };
        for expansion in expansions {
            if let Err(error) = syn::parse2::<syn::File>(expansion.clone()) {
                panic!("{error} in {expansion}");
            }
            counts[usize::from(expansion.to_string().contains("compile_error"))] += 1;
        }
    }
    counts
}

#[test]
fn the_macros_own_source_expands_to_rust_that_parses() {
    let mut files = Vec::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut files);
    let counts = files.iter().map(|file| expand_all(&fs::read_to_string(file).unwrap()));
    let [accepted, refused] = counts.fold([0; 2], |[a, b], [c, d]| [a + c, b + d]);
    assert!(accepted > 20 && refused > 20, "{accepted} accepted and {refused} refused");
}

#[test]
fn odd_syntax_is_refused_or_translated() {
    let [accepted, refused] = expand_all(
        r#"
        fn a() { let r#fn = 1; r#fn.r#match(); <T>::f(); <[u8]>::len(x); ::f(); (f)(); }
        fn b() { [a, .., (b, _)] = c; _ = 1; () = (); for | A | B in 0.. {} ..; ..=1; }
        fn c() { match x { -1 | ..0 | A.. | &[ref mut y @ .., _] => {} S { 0: a, .. } => {} } }
        fn d() { assert_eq!(S { a }, || return, "{x:w$}", w = 1,); if (S {}) == s {} x.0.1.2; }
        fn e() { 'a: { break 'a; } while let 1 = { break } && let _ = 2 {} -(-1) as u8; }
        fn f() { break; continue 'b; || break; }
        fn g() { assert!(); println!(1 1); matches!(x); m!{} let m!() = 1; }
        fn h() { yield 1; become f(); try { 1 }; async || 1; let _ = let x = 1; _; }
        fn i() { 340282366920938463463374607431768211456; c"x"; 'x'; }
        fn j() { (a, b) = let x = 1; S { .. }; }
        impl Add for S {}
        impl Add<> for S { fn add() {} }
        impl<T> Index<Item = T> for S { fn index(self: Box<Self>, ...) {} }
        enum E {}
        "#,
    );
    assert_eq!(accepted + refused, 15);
    assert!(refused >= 5, "{refused} refused");
}

/// The witness of each link must hold the earlier links only once.
#[test]
fn the_expansion_grows_linearly_with_a_chain() {
    let size = |links: usize| {
        let body =
            (0..links).fold(String::from("x"), |chain, _| format!("f(-{chain}.abs()[0] + 1)"));
        super::expand(quote!(), format!("fn g() {{ {body} }}").parse().unwrap()).to_string().len()
    };
    let (short, long) = (size(5), size(20));
    assert!(long < 4 * short, "{short} bytes grew to {long}");
}
