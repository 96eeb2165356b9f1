//! The names of kernels.

use omp_backend::Mutex;
use std::collections::BTreeMap;

/// A symbol that no other kernel of this process has: `__omp_offloading_<crate>_<fn>_l<line>`.
///
/// Further instantiations and variants of a loop get `_2`, `_3` and so on after the line. The host's
/// kernels end in `_host` and are counted apart, so that they don't change the names of a device's.
pub(super) fn kernel_name(module: &str, function: &str, line: u32, is_for_host: bool) -> String {
    static TAKEN: Mutex<BTreeMap<String, u32>> = Mutex::new(BTreeMap::new());

    let krate = module.split("::").next().unwrap_or(module);
    let ending = if is_for_host { "_host" } else { "" };
    let name = format!("__omp_offloading_{}_{}_l{line}{ending}", ascii(krate), ascii(function));
    match *TAKEN.lock().entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => name,
        count => format!("{name}_{count}"),
    }
}

/// An identifier in the characters that every assembler takes, and short enough for a file name.
fn ascii(identifier: &str) -> String {
    let spell = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => c.to_string(),
        _ => format!("u{:04x}", u32::from(c)),
    };
    let mut spelled: String = identifier.trim_start_matches("r#").chars().map(spell).collect();
    spelled.truncate(80);
    spelled
}

#[test]
fn names_are_plain_and_unique() {
    assert_eq!(
        kernel_name("app::fluid", "größe", 7, false),
        "__omp_offloading_app_gru00f6u00dfe_l7"
    );
    assert_eq!(kernel_name("app", "loop", 9, true), "__omp_offloading_app_loop_l9_host");
    assert_eq!(kernel_name("app", "r#loop", 9, false), "__omp_offloading_app_loop_l9");
    assert_eq!(kernel_name("app::other", "loop", 9, false), "__omp_offloading_app_loop_l9_2");
    assert!(kernel_name(&"é".repeat(300), &"x".repeat(300), 1, false).len() < 200);
}
