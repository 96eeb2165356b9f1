//! Feeds the macros random Rust, and mutations of it. They must never panic, and their output for a
//! valid item must parse.
//!
//! `SEEDS=0..100000 cargo test -p omp-macros fuzz -- --nocapture` runs more seeds.

mod coverage;
mod generate;
mod mutate;

use crate::function::{self, Mode};
use crate::{declare, derive};
use fastrand::Rng;
use generate::generate;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use syn::visit::Visit;

type Macro = fn(TokenStream) -> TokenStream;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Accepted,
    Refused,
    /// The input is not an item, so rustc would not have passed it on.
    Malformed,
}

fn seeds() -> Range<u64> {
    let text = std::env::var("SEEDS").unwrap_or("0..150".into());
    let range =
        text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.expect("SEEDS must be a range, such as 0..500")
}

/// Whether rustc would accept `input` as an item. syn also accepts `_` as a name, and some syntax
/// that it can't print back.
fn is_item(input: &TokenStream) -> bool {
    struct AreNames(bool);
    impl Visit<'_> for AreNames {
        fn visit_ident(&mut self, name: &syn::Ident) {
            self.0 &= name != "_";
        }
    }
    let printed = syn::parse2(input.clone()).map(syn::Item::into_token_stream);
    printed.and_then(syn::parse2).is_ok_and(|item| {
        let mut are_names = AreNames(true);
        are_names.visit_item(&item);
        are_names.0
    })
}

fn judge(expand: Macro, input: &TokenStream) -> Result<Outcome, String> {
    let output =
        panic::catch_unwind(AssertUnwindSafe(|| expand(input.clone()))).map_err(|payload| {
            let owned = payload.downcast_ref::<String>().map(String::as_str);
            format!(
                "it panics: {}",
                owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default()
            )
        })?;
    if !is_item(input) {
        return Ok(Outcome::Malformed);
    }
    let is_refused = output.to_string().contains("compile_error");
    syn::parse2::<syn::File>(output)
        .map_err(|error| format!("its output doesn't parse: {error}"))?;
    Ok(if is_refused { Outcome::Refused } else { Outcome::Accepted })
}

/// Each seed gives three inputs: one generated from `symbol`, an arbitrary mutation of it, and a
/// mutation that is still an item.
fn fuzz(symbol: &str, expand: Macro) {
    let (mut counts, mut faults) = ([0; 3], HashSet::new());
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed).fork();
        let original = generate(&mut rng, symbol);
        let mut mutations = (0..12).map(|_| mutate::mutate(&mut rng, &original));
        let inputs = [Some(original.clone()), mutations.next(), mutations.find(is_item)];
        for input in inputs.into_iter().flatten() {
            match judge(expand, &input) {
                Ok(outcome) => counts[outcome as usize] += 1,
                Err(fault) if faults.insert(fault.clone()) => {
                    let fails =
                        |part: &TokenStream| judge(expand, part).is_err_and(|it| it == fault);
                    println!("FAILED seed {seed}: {fault}\n    {}", mutate::shrink(input, fails));
                }
                Err(_) => {}
            }
        }
    }
    let [accepted, refused, malformed] = counts;
    println!("{symbol}: {accepted} accepted, {refused} refused, {malformed} malformed");
    assert!(faults.is_empty(), "{faults:?}");
    assert!(accepted.min(refused) >= seeds().count() / 20, "the inputs are too much alike");
}

#[test]
fn target() {
    fuzz("function", |item| function::expand(Mode::Target, quote!(), item));
}

#[test]
fn parallel() {
    fuzz("function", |item| function::expand(Mode::Parallel, quote!(), item));
}

#[test]
fn declare_target() {
    fuzz("declared", |item| declare::expand(quote!(), item));
}

#[test]
fn device_copy() {
    fuzz("record", derive::device_copy);
}

#[test]
fn device_view() {
    fuzz("record", derive::device_view);
}

/// Any tokens can stand in an attribute, so here even a broken clause must leave Rust that parses.
#[test]
fn clauses() {
    fuzz("attributed", |item| {
        let Ok(syn::ItemMacro { mac, .. }) = syn::parse2(item) else { return quote!() };
        let (directive, clauses) = (mac.path, mac.tokens);
        let function = quote! {
            fn f(a: &[f32], b: &mut [u8], out: &mut [f32], mut s: f32) {
                #[#directive(#clauses)]
                for i in 0..9 {
                    out[i] = a[i];
                }
            }
        };
        function::expand(Mode::Target, quote!(), function)
    });
}

#[test]
fn the_attributes_own_arguments() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed).fork();
        let clauses = generate(&mut rng, "clauses");
        let (arguments, item) = (
            mutate::mutate(&mut rng, &clauses),
            quote!(
                fn f() {}
            ),
        );
        let declared = declare::expand(arguments.clone(), item.clone());
        let both = [declared, function::expand(Mode::Target, arguments, item)];
        syn::parse2::<syn::File>(both.into_iter().collect()).expect("the output parses");
    }
}
