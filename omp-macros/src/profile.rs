//! The build profile of the crate that is being compiled.

use proc_macro2::TokenStream;
use quote::quote;
use std::sync::LazyLock;

/// A constant expression that says whether integer overflow panics.
///
/// `cfg(overflow_checks)` is unstable, but a macro runs inside rustc and can read its arguments.
/// Cargo leaves the option out when it agrees with `debug_assertions`.
pub fn overflow_checks() -> TokenStream {
    static GIVEN: LazyLock<Option<bool>> = LazyLock::new(|| {
        let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into());
        overflow_option(arguments.flat_map(expanded))
    });
    match *GIVEN {
        Some(checks) => quote!(#checks),
        None => quote!(::core::cfg!(debug_assertions)),
    }
}

/// The arguments that `argument` stands for. Cargo moves a long command line to an `@file`.
fn expanded(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').map(std::fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(String::from).collect(),
        _ => vec![argument],
    }
}

fn overflow_option(arguments: impl Iterator<Item = String>) -> Option<bool> {
    let setting = |argument: String| {
        let option = argument.trim_start_matches("--codegen=").trim_start_matches("-C");
        let (name, value) = option.split_once('=').unwrap_or((option, "on"));
        (name.replace('_', "-") == "overflow-checks")
            .then_some(matches!(value, "on" | "y" | "yes" | "true"))
    };
    arguments.filter_map(setting).last()
}

#[test]
fn the_last_spelling_of_the_option_wins() {
    let read = |line: &str| overflow_option(line.split(' ').map(String::from));
    assert_eq!(read("rustc -C opt-level=3"), None);
    assert_eq!(read("rustc -C overflow-checks=on"), Some(true));
    assert_eq!(read("rustc -C overflow-checks=on -Coverflow_checks=no"), Some(false));
    assert_eq!(read("rustc --codegen=overflow-checks"), Some(true));
}
