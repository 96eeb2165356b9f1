//! Which barriers `remove_idle_barriers` keeps.

use omp_ir::passes::remove_idle_barriers;
use omp_ir::*;

const DECLARATIONS: &str = r#"
  buffer b0 "out" writable
  buffer b1 "in"
  array a0: team i32[4]
  array a1: team i32[4]
  array a2: private i32[4]
  v0: i32 = thread
  v1: i32 = const 0
  v2: bool = eq v0, v1
  v3: i64 = argument 0
"#;

/// In `body`, lines are separated by `;`, and a barrier is `stays` or `goes`.
fn check(body: &str) {
    let kernel = |goes| -> Kernel {
        let body = body.replace(';', "\n").replace("stays", "barrier").replace("goes", goes);
        format!("kernel k team_size 4 arguments 1 {{{DECLARATIONS}{body}\n}}").parse().unwrap()
    };
    let mut actual = kernel("barrier");
    assert_eq!(validate(&actual, &Capabilities::FULL), Ok(()));
    remove_idle_barriers(&mut actual);
    assert_eq!(actual.to_string(), kernel("").to_string());
}

#[test]
fn only_a_write_to_the_same_shared_memory_conflicts() {
    check(
        "goes; store a0[v0], v0; goes; stays; v4: i32 = load a0[v1]; stays; store a0[v0], v4; goes",
    );
    check("store a0[v0], v0; goes; v4: i32 = load a1[v1]; goes; v5: i32 = load a1[v0]");
    check("store a2[v0], v0; goes; v4: i32 = load a2[v1]; goes; v5: i32 = load i32 b1[v3]");
    check("v4: i32 = atomic add i32 b0[v3], v0; stays; v5: i32 = atomic or i32 b0[v3], v1");
}

#[test]
fn the_next_barrier_takes_over_from_one_that_goes() {
    check("store a0[v0], v0; goes; store a1[v0], v0; stays; v4: i32 = load a0[v1]");
}

#[test]
fn the_leader_keeps_its_own_order() {
    check(
        "if v2 {; store a0[v1], v0; }; goes; if v2 {; store a0[v1], v1; }; stays; v4: i32 = load a0[v1]",
    );
    check("if v2 {; store a0[v1], v0; }; stays; if v2 {; } else {; store a0[v1], v1; }");
}

#[test]
fn a_thread_keeps_the_order_of_its_own_element() {
    check("store a0[v0], v1; goes; v4: i32 = load a0[v0]; stays; store a0[v1], v4");
}

#[test]
fn accesses_meet_across_turns_and_exits() {
    check("loop l0 {; stays; store a0[v0], v0; stays; v4: i32 = load a0[v1]; }");
    check("store a0[v0], v0; stays; loop l0 {; goes; v4: i32 = load a0[v1]; }");
    check(
        "block l0 {; store a0[v0], v0; if v2 {; break l0; }; goes; }; stays; v4: i32 = load a0[v1]",
    );
}
