#![forbid(unsafe_code)]

use omp::prelude::*;

union Word<'a> {
    bits: u128,
    text: &'a str,
}

#[target]
fn is_same(word: &Word<'_>, other: &str) -> bool {
    word.text == other
}

fn main() {
    is_same(&Word { bits: u128::MAX }, "");
}
