//! The least kernel for each mistake that the compiler has made.

use crate::generate::{Case, Role};
use crate::{Reached, fuzz, instruction_sets};

/// The start of each kernel. `v4` is the iteration, and `v5` the offset of its struct.
const START: &str = r#"kernel pinned team_size 1 arguments 10 {
    buffer b0 "status" writable
    buffer b1 "input"
    buffer b2 "output" writable
    buffer b3 "other" writable
    variable x0: i64
    variable x1: i64
    variable x2: i64
    v0: i32 = team
    v1: i64 = zero_extend v0
    v2: i64 = argument 0
    v3: i64 = const 16
    v4: i64 = sub v1, v2
    v5: i64 = mul v4, v3
    v6: i64 = const 0
    v7: i64 = const 1
    v8: i64 = argument 2
    v9: i32 = const 0
"#;

fn check(body: &str) {
    let kernel = format!("{START}{body}\n}}").parse().unwrap();
    let case = Case::of(kernel, &[Role::Status, Role::Input, Role::Output, Role::Output], 16);
    let mut reached = Reached::new();
    (0..6).for_each(|seed| fuzz(&case, &case.kernel, seed, false, &mut reached));
    assert!(reached.contains_key("Done") || instruction_sets().is_empty());
}

#[test]
fn an_abandoned_last_group_leaves_no_interim_value() {
    check(
        "v13: i64 = const 8
        v14: i64 = mul v4, v13
        store i64 b2[v14], v7
        v10: i64 = argument 1
        v11: i64 = sub v10, v7
        v12: bool = lt_u v4, v11
        if v12 {
          store i64 b2[v14], v4
        }",
    );
}

#[test]
fn a_last_group_does_not_repeat_what_rare_code_has_committed() {
    check(
        "v10: i64 = load i64 b2[v5]
        v11: i64 = and v10, v7
        v12: bool = eq v11, v6
        if v12 {
          store u8 b0[v6], v9
          store i64 b2[v5], v7
        } else {
          store i64 b3[v5], v4
        }",
    );
}

#[test]
fn two_loads_of_one_cell_fetch_nothing_after_it() {
    check(
        "v10: i32 = load i32 b1[v5]
        v11: f32 = load f32 b1[v5]
        v12: i32 = bitcast v11
        v13: i32 = mul v10, v12
        store i32 b2[v5], v13",
    );
}

#[test]
fn a_loop_around_an_unrolled_one_compiles() {
    check(
        "v23: i64 = and v8, v7
        v24: i64 = add v23, v7
        loop l0 {
          v10: i64 = get x0
          v11: bool = le_u v24, v10
          if v11 {
            break l0
          }
          v12: i64 = add v10, v7
          set x0, v12
          set x1, v6
          loop l1 {
            v13: i64 = get x1
            v14: bool = le_u v8, v13
            if v14 {
              break l1
            }
            v15: i64 = add v13, v7
            set x1, v15
            v16: i64 = mul v4, v8
            v17: i64 = add v16, v13
            v18: i32 = load u8 b1[v17]
            v19: i64 = zero_extend v18
            v20: i64 = get x2
            v21: i64 = add v20, v19
            set x2, v21
          }
        }
        v22: i64 = get x2
        store i64 b2[v5], v22",
    );
}

#[test]
fn a_guarded_bound_in_an_exit_test_follows_its_condition() {
    check(
        "loop l0 {
          v10: i64 = get x0
          v11: i64 = mul v4, v4
          v12: i64 = const 1048575
          v13: i64 = and v11, v12
          v14: i64 = const 5
          v15: bool = lt_u v13, v14
          v16: i64 = select v15, v13, v14
          v17: bool = le_u v16, v10
          if v17 {
            break l0
          }
          v18: i64 = add v10, v7
          set x0, v18
        }
        v19: i64 = get x0
        store i64 b2[v5], v19",
    );
}

#[test]
fn a_group_that_has_reported_a_fault_does_not_start_over() {
    check(
        "v10: i64 = load i64 b1[v5]
        v11: bool = eq v10, v5
        if v11 {
          store u8 b0[v6], v9
          v12: i64 = load i64 b3[v5]
          v13: i64 = add v12, v7
          store i64 b3[v5], v13
        }
        v14: i64 = const 25
        v26: i64 = const 8
        v15: i64 = rem_u v4, v14
        v16: i64 = const 13
        v17: bool = eq v15, v16
        block l0 {
          if v17 {
            store i64 b0[v3], v4
            store i64 b0[v26], v4
            store i64 b0[v6], v7
            break l0
          }
          v18: i64 = const 10
          v19: bool = eq v15, v18
          v20: f32 = const 1e12
          v21: f32 = const 0.0
          v22: f32 = select v19, v20, v21
          v23: i64 = float_to_unsigned v22
          v24: bool = le_u v8, v23
          if v24 {
            store i64 b0[v3], v23
            store i64 b0[v26], v23
            store i64 b0[v6], v3
            break l0
          }
          v25: i32 = load u8 b1[v23]
          store i32 b2[v5], v25
        }",
    );
}
