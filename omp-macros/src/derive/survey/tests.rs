use super::reader::{Reader, ReaderContext};
use super::{CrateFacts, TypeSurvey, tokens};
use std::path::Path;

fn survey(code: &str) -> TypeSurvey {
    let mut reader = Reader::default();
    reader.read(&tokens::of_text(code).unwrap(), &ReaderContext::default());
    CrateFacts::expanded(reader).survey("V")
}

#[test]
fn an_unmarked_method_is_found_however_it_is_written() {
    for code in [
        "mod a { impl super::V<3> { pub(crate) fn own(&self) {} } }",
        "fn f() -> impl Fn() -> u8 { impl<T: Fn() -> u8> V<T> where T: for<'a> B { fn r#own(self) {} } }",
        "impl V<{ 1 + 2 }> { fn own<'a>(&'a mut self) {} }",
        "type A = V<3>; use a::{A as B, C}; impl B { fn own(self) {} }",
        "macro_rules! m { ($($t:ty),*) => { $(impl $t { fn own(self) {} })* } } m!(U, V<2>);",
        "macro_rules! m { ($n:ident) => { fn $n(&self) {} } } impl V { m!(own); }",
        "macro_rules! a { ($t:ty) => { b!($t); } } a!(V);
         macro_rules! b { ($t:ty) => { impl $t { fn own(self) {} } b!(); } }",
        "macro_rules! m { ($t:ty: $($i:tt)*) => { impl $t { $($i)* } } } m!(V: fn own(self) {});",
        "macro_rules! m { ($t:ty, $body:tt) => { impl $t $body } } m!(V, { fn own(self) {} });",
        "macro_rules! m { ($b:block) => { impl V { fn f(self) $b fn own(self) $b } } } m!({});",
        "other! { impl V { fn own(self) {} } }",
    ] {
        assert!(survey(code).methods.contains("own"), "{code}");
    }
}

#[test]
fn other_functions_are_not() {
    for code in [
        "#[omp::declare_target] impl V { fn own(self) {} }",
        "impl V { #[declare_target] pub fn own(self) {} fn own() {} }",
        "impl T for V { fn own(self) {} } impl W<V> { fn own(self) {} }",
        "impl V { fn f(self) { impl W { fn own(self) {} } } }",
        "macro_rules! m { ($t:ty) => { impl $t { fn own(self) {} } } } m!(W); println!(V);",
        "impl Add for V { type Output = V; } macro_rules! m { ($t:ty) => { type Output = $t; } }
         m!(V, W); impl W { fn own(self) {} }",
    ] {
        let found = survey(code);
        assert!(found.is_complete && !found.methods.contains("own"), "{code}");
    }
}

#[test]
fn code_that_is_not_read_is_noticed() {
    for code in [
        "#[derive(Clone, Getters)] struct V;",
        "#[cfg_attr(unix, derive(a::Getters))] struct V;",
        "#[bitfield] pub struct V;",
        "flags! { V }",
        "impl V { methods!(); }",
        "include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\"));",
        "mod missing;",
    ] {
        assert!(!survey(code).is_complete, "{code}");
    }
}

#[test]
fn a_derive_counts_unless_the_trait_is_also_written() {
    let code =
        "macro_rules! m { ($($n:ident: $($d:ident),*;)*) => { $(#[derive($($d),*)] struct $n;)* } }
        m! { V: Clone; W: PartialEq; } impl PartialEq for V {}";
    let derives = survey(code).derives;
    assert!(derives.contains("Clone") && !derives.contains("PartialEq"));
}

#[test]
fn modules_are_followed_into_their_files() {
    let source =
        CrateFacts::from_root(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs")));
    assert!(!source.has_gaps && source.survey("Reader").methods.contains("module"));
}
