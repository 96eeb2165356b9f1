//! The examples check their own results.

use super::*;

#[test]
fn the_examples_pass_on_the_host_and_on_vulkan() {
    let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let last_words = [
        ("hello_update", "HELLO [10.0, 10.0]"),
        ("jacobi", "steps"),
        ("vec_mult", "All products are right"),
        ("veccopy", "Success"),
    ];
    for (name, words) in last_words {
        let built = folder.join(name).canonicalize();
        let Some(path) = tools::require_ok("the examples, which `cargo test` builds", built) else {
            return;
        };
        let (mut host, mut vulkan) = (Command::new(&path), Command::new(&path));
        let host = tools::no_drivers(forget_settings(&mut host));
        for command in [host].into_iter().chain(on_vulkan(&mut vulkan).map(mandatory)) {
            let output = command.output().unwrap();
            assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
            tools::assert_mentions(tools::printed(&output), &[words]);
        }
    }
}
