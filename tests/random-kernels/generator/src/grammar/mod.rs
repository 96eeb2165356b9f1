//! The grammar. A rule is Rust with holes, and starts with `?` if it is likely to panic.
//!
//! | Hole | Stands for |
//! |---|---|
//! | `$u32`, `$A` | an expression of that type |
//! | `#A`, `#L` | the type's name; the length of the rule's arrays |
//! | `#f`, `#l`, `#n` | a fresh name, the same throughout the rule |
//! | `@A`, `@mut_A`, `@ref_A`, `@refmut_A` | a new variable; `#x` repeats the first |
//! | `${a b}`, `$$` | one of the words; a dollar sign |
//! | `$lit_A`, `$iter_A`, `$slice_A` | a literal, an iterator, a slice |
//! | `$leaf_A` | an expression that can't panic |
//! | `$place_A`, `$borrow_A` | a mutable place; the second hides its variable from what follows |
//! | `$stmts`, `$jump`, `$count` | statements; `break`, `continue` or `return`; a small `usize` |
//!
//! `T` is the result's type and `E` its element. Other letters are chosen once per rule, among all
//! types (`A`, `B`), primitives (`P`), numbers (`N`), floats (`F`), integers (`I`, `J`), and the
//! signed (`S`) and unsigned (`U`) ones. Only `W` is an integer of 128 bits. The libraries' types
//! have the letters in [`crate::library`]. `O` has a total order, and `X` has `^`. Prefixes such as
//! `opt_`, `res_`, `arr_` and `part_` derive further types.
//!
//! The other holes write nothing, and change the scope until `$end` or the rule's end. `$bind`
//! makes the new variables visible. So do `$loop` and `$labelled`, which start a body with the
//! label `#l`; `$closure`, `$returning` and `$moved`, which start a closure's; and `$item` and
//! `$inner`, which start that of a marked function and of a local one. `$freeze` forbids changes to
//! the variables. Variables that the rule never made visible are left to the statements after it.
//!
//! With `$enclosing`, the text up to `$end` is a statement before the loop. With `$passed`, it is a
//! parameter of the function, `=`, and the closure that the caller marks and passes.

mod control;
mod disguises;
pub mod effects;
mod enclosing;
mod host;
mod library;
mod numbers;
mod searches;
mod sequences;
pub mod subscripts;
pub mod variants;
mod wide;

use crate::types::Type;
pub use control::STATEMENTS;
pub use enclosing::ENCLOSING;
pub use sequences::{COUNTS, SLICES, iterators};

pub type Rules = &'static [&'static str];

/// The rules for expressions of any type.
pub fn any(on_host: bool) -> [Rules; 5] {
    [
        if on_host { host::ANY } else { &[] },
        variants::ANY,
        disguises::ANY,
        control::RECURSIONS,
        control::ANY,
    ]
}

/// A rule for a number. These take turns, since chance would leave some out of a small batch.
pub fn featured(turn: usize) -> &'static str {
    let rules = [ENCLOSING, control::RECURSIONS, searches::NUMBER, library::NUMBER].concat();
    rules[turn % rules.len()].trim_start_matches('?')
}

/// The rules for statements that hold others.
pub fn compound_statements(on_host: bool) -> [Rules; 6] {
    let host = if on_host { host::STATEMENTS } else { &[] };
    [
        host,
        library::STATEMENTS,
        searches::STATEMENTS,
        variants::STATEMENTS,
        disguises::STATEMENTS,
        control::COMPOUND_STATEMENTS,
    ]
}

/// The rules for expressions of this type, apart from those for [`any`].
pub fn expressions(ty: &Type) -> Vec<Rules> {
    use numbers::*;
    let holds_integer = |inner: &Type| inner.fits('I');
    let sets = [
        (ty.fits('N'), searches::NUMBER),
        (ty.is_among(&["usize"]), searches::USIZE),
        (ty.is_among(&["bool"]), searches::BOOL),
        (matches!(ty, Type::Option(_)), searches::OPTION),
        (ty.fits('N'), wide::NUMBER),
        (ty.is_among(&["bool"]), wide::BOOL),
        (ty.fits('W'), wide::WIDE),
        (matches!(ty, Type::Result(_)), variants::RESULT),
        (matches!(ty, Type::Option(_)), variants::OPTION),
        (ty.fits('N'), disguises::NUMBER),
        (ty.is_among(&["u32"]), disguises::U32),
        (ty.is_among(&["bool"]), disguises::BOOL),
        (ty.fits('N'), NUMBER),
        (ty.fits('N'), sequences::NUMBER),
        (ty.fits('I'), INTEGER),
        (ty.fits('S'), SIGNED),
        (ty.fits('U'), UNSIGNED),
        (ty.fits('F'), FLOAT),
        (ty.is_among(&["u32"]), U32),
        (ty.is_among(&["usize"]), sequences::USIZE),
        (ty.is_among(&["bool"]), BOOL),
        (ty.is_among(&["bool"]), sequences::BOOL),
        (matches!(ty, Type::Option(_)), sequences::OPTION),
        (matches!(ty, Type::Option(inner) if holds_integer(inner)), CHECKED),
        (matches!(ty, Type::Array(..)), sequences::ARRAY),
        (*ty == Type::padded(), control::PADDED),
    ];
    let sets = sets.into_iter().filter_map(|(applies, rules)| applies.then_some(rules));
    library::expressions(ty).into_iter().chain(sets).collect()
}
