//! Links the WGSL helper functions in `library/` into a kernel. An image gets only those it calls.

use crate::target::Target;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// The text of each function, by name.
type Library = BTreeMap<String, String>;

/// The placeholders in `floats.wgsl`. `F32` and `F64` list their replacements in the same order.
const PLACEHOLDERS: [&str; 5] = ["$float", "$bits", "$sign", "$infinity", "$halves"];
const F32: [&str; 5] = ["f32", "u32", "0x80000000u", "0x7f800000u", "1u"];
const F64: [&str; 5] =
    ["f64", "u64", "0x8000000000000000lu", "0x7ff0000000000000lu", "0x100000001lu"];

/// The text of the functions that `code` calls, directly or indirectly.
pub fn called_by(code: &str, target: &Target) -> String {
    static NATIVE: LazyLock<Library> =
        LazyLock::new(|| library("u64", include_str!("library/native.wgsl")));
    static PAIRS: LazyLock<Library> =
        LazyLock::new(|| library("vec2<u32>", include_str!("library/pairs.wgsl")));

    let library = if target.wide_integers { &*NATIVE } else { &*PAIRS };
    let (mut needed, mut unread) = (BTreeSet::new(), vec![code]);
    while let Some(code) = unread.pop() {
        for (name, text) in calls(code).filter_map(|name| library.get_key_value(name)) {
            unread.extend(needed.insert(name).then_some(&**text));
        }
    }
    needed.into_iter().flat_map(|name| [&library[name], "\n"]).collect()
}

/// Each identifier that is followed by `(`, which includes every called function.
fn calls(code: &str) -> impl Iterator<Item = &str> {
    let is_boundary = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    code.split('(').filter_map(move |before| before.rsplit(is_boundary).next())
}

/// Assembles the library for one representation of 64-bit integers: `wide` is its WGSL type, and
/// `integers` the functions that are specific to it.
fn library(wide: &str, integers: &str) -> Library {
    let floats = [F32, F64].map(|words| {
        let template = include_str!("library/floats.wgsl").to_owned();
        PLACEHOLDERS.iter().zip(words).fold(template, |text, (name, it)| text.replace(name, it))
    });
    let shared = include_str!("library/shared.wgsl").replace("$wide", wide);
    let lines = [integers, &shared, &floats[0], &floats[1]].into_iter().flat_map(str::lines);

    let (mut library, mut name) = (Library::new(), "");
    for line in lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")) {
        name = line.strip_prefix("fn ").and_then(|rest| calls(rest).next()).unwrap_or(name);
        library.entry(name.into()).or_default().extend([line, "\n"]);
    }
    library
}
