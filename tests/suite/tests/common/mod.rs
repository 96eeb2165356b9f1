//! What several tests of the suite's program know about its cases.

/// The files with a loop that no device may run, each with the cause that its case tests.
const REFUSED: &[(&str, &str)] = &[
    ("loops/held.rs", "assign a field of a struct that all iterations share"),
    ("language/methods.rs", "an unstable sort has met equal elements"),
    ("language/methods.rs", "with a closure that changes something"),
    ("language/recursion.rs", "`bounce` calls itself"),
    ("declared/arrays.rs", "calls itself"),
    ("declared/names.rs", "weight`, which is not the function that kernels know by that name"),
    ("declared/traits.rs", "`cost` comes from a trait whose `impl` for this type is not marked"),
    // This file holds only the macro that writes such cases, so any cause is expected.
    ("faithful/kernel/refused.rs", ""),
];

/// Whether a warning is about one of the loops that the suite has in order to test a fallback.
pub fn is_meant_to_be_refused(warning: &str) -> bool {
    REFUSED.iter().any(|(file, cause)| {
        warning.contains(&format!("the loop at tests/suite/src/{file}:")) && warning.contains(cause)
    })
}
