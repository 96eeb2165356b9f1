//! The program's checks and choices, on small inputs. No time is asserted.

use std::process::Command;

struct Run {
    succeeded: bool,
    tables: String,
    messages: String,
}

/// Runs the program where it finds no compiler.
fn check(arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_omp-loops"));
    command.env("PATH", "").env("OMP_DEFAULT_DEVICE", "vulkan");
    let output = command.arg("--check").args(arguments).output().unwrap();
    let [tables, messages] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { succeeded: output.status.success(), tables, messages }
}

#[test]
fn the_rust_contenders_agree_and_missing_peers_are_named() {
    let Run { succeeded, tables, messages } = check(&[]);
    assert!(succeeded, "{messages}");
    assert!(!messages.contains("omp: "), "a loop gave a warning: {messages}");
    assert!(messages.contains("ispc is not on PATH"), "{messages}");
    assert!(tables.contains("without gcc, without clang, without ispc."), "{tables}");
    assert!(tables.contains("| omp-offload | with fast_math | serial Rust | rayon |"), "{tables}");
    assert!(tables.contains("\n| ray_tracer |"), "{tables}");
}

#[test]
fn one_thread_compares_the_selected_loop_with_its_serial_text() {
    let Run { tables, .. } = check(&["--one-thread", "collatz"]);
    assert!(tables.contains("on 1 thread"), "{tables}");
    assert!(tables.contains("| Size | omp-offload | serial Rust | Speedup |"), "{tables}");
    let rows = tables.lines().filter(|line| line.starts_with("| ")).skip(1);
    assert_eq!(Vec::from_iter(rows.filter_map(|row| row.split(' ').nth(1))), ["collatz"]);
}

#[test]
fn every_loop_gives_the_right_results_on_a_device() {
    if omp_test_tools::require_device("vulkan", omp::devices()).is_none() {
        return;
    }
    let Run { succeeded, tables, messages } = check(&["--device"]);
    assert!(succeeded, "{messages}");
    assert!(!messages.contains("omp: "), "a loop gave a warning: {messages}");
    assert!(tables.contains("on vulkan:") && tables.contains("without CUDA since"), "{tables}");
    assert!(tables.contains("| Size | omp-offload | with fast_math | Speedup |"), "{tables}");
    assert!(tables.contains("\n| ray_tracer |") && tables.contains("\n| sobel |"), "{tables}");
}

#[test]
fn what_is_asked_for_must_exist() {
    for (arguments, message) in [
        (&["--peers", "ispc"][..], "the ispc peer is not available"),
        (&["--peers", "fortran"], "usage: omp-loops"),
        (&["--device", "--peers", "gcc"], "usage: omp-loops"),
        (&["no_such_loop"], "no loop's name or group contains"),
    ] {
        let Run { succeeded, messages, .. } = check(arguments);
        assert!(!succeeded && messages.starts_with(message), "{arguments:?}: {messages}");
    }
}
