//! Pins the messages of the programs that must not compile.

use std::fs;
use std::path::Path;

#[test]
fn refused_programs_say_what_to_write_instead() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}

/// Parts of the names that only generated code uses.
const INTERNAL: &[&str] = &[
    "__omp",
    "__private",
    "omp_front",
    "omp_host",
    "omp_runtime",
    "StandIn",
    "Slot<",
    "witness",
    "_declare_target",
    "_a_kernel",
    "_a_marked_loop",
];

/// Whether a line of rustc's output is an error's headline, or has a label under the source.
fn is_headline_or_label(line: &str) -> bool {
    line.starts_with("error") || line.trim_start().starts_with('|')
}

#[test]
fn no_headline_or_label_has_an_internal_name() {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ui"));
    let files = folders.flat_map(|folder| entries(&folder));
    let (mut headlines, mut found) = (0, Vec::new());
    for file in files.filter(|it| it.extension().is_some_and(|it| it == "stderr")) {
        // A note quotes the library's own source, so each error is read up to its first note.
        let mut is_in_a_note = false;
        for line in fs::read_to_string(&file).unwrap().lines() {
            headlines += usize::from(line.starts_with("error"));
            is_in_a_note = !line.starts_with("error")
                && (is_in_a_note || line.starts_with("note") || line.starts_with("help"));
            if !is_in_a_note
                && is_headline_or_label(line)
                && INTERNAL.iter().any(|name| line.contains(name))
            {
                found.push(format!("{}: {line}", file.display()));
            }
        }
    }
    assert!(headlines > 100, "only {headlines} errors were read");
    assert!(found.is_empty(), "{}", found.join("\n"));
}
