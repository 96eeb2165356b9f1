//! The interpreter, against results worked out without it.

use omp_ir::*;

/// Runs two teams of 8 in subgroups of 4, over 16 words whose buffer starts 8 bytes before them.
/// `v0` is the thread's number in its team, and `v5` is the offset of its word.
fn run(body: &str) -> Result<Vec<i32>, InterpretError> {
    let text = format!(
        r#"kernel k team_size 8 arguments 1 {{
          buffer b0 "words" writable
          array a0: team i32[8]
          variable x0: i32
          v0: i32 = thread
          v1: i32 = team
          v2: i32 = const 8
          v90: i32 = mul v1, v2
          v91: i32 = add v90, v0
          v92: i64 = zero_extend v91
          v93: i64 = const 4
          v3: i64 = mul v92, v93
          v4: i64 = argument 0
          v5: i64 = add v3, v4
          {body}
        }}"#
    );
    let mut bytes = [0; 64];
    let grid = Grid { teams: 2, subgroup_size: 4, step_limit: 1000 };
    interpret(&text.parse().unwrap(), &grid, &mut [Memory { bytes: &mut bytes, base: -8 }], &[8])?;
    Ok(bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect())
}

#[test]
fn a_barrier_shows_threads_each_others_writes() {
    let body = "store a0[v0], v91 barrier
        v6: i32 = const 7 v7: i32 = sub v6, v0 v8: i32 = load a0[v7] store i32 b0[v5], v8";
    assert_eq!(run(body).unwrap(), [7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]);
}

#[test]
fn one_subgroup_shuffles_without_the_other() {
    let body = "v6: i32 = subgroup v7: bool = eq v6, v1
        if v7 { v8: i32 = shuffle_xor v91, 2 store i32 b0[v5], v8 }";
    assert_eq!(run(body).unwrap(), [2, 3, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 14, 15, 12, 13]);
}

#[test]
fn a_break_leaves_several_levels() {
    let body = "block l0 { loop l1 {
          v6: i32 = get x0 v7: bool = lt_u v91, v6 if v7 { break l0 }
          v8: i32 = const 3 v9: i32 = add v6, v8 set x0, v9
        } set x0, v2 }
        v10: i32 = get x0 store i32 b0[v5], v10";
    assert_eq!(run(body).unwrap(), (0..16).map(|n| n / 3 * 3 + 3).collect::<Vec<_>>());
}

#[test]
fn atomics_give_the_old_value() {
    for (op, expected) in [
        ("atomic add i32 b0[v5], v7", 4),
        ("atomic and i32 b0[v5], v7", 8),
        ("atomic or i32 b0[v5], v7", -4),
        ("atomic xor i32 b0[v5], v7", -12),
        ("atomic min_u i32 b0[v5], v7", 8),
        ("atomic max_u i32 b0[v5], v7", -4),
        ("atomic min_s i32 b0[v5], v7", -4),
        ("atomic max_s i32 b0[v5], v7", 8),
        ("atomic exchange i32 b0[v5], v7", -4),
        ("compare_exchange i32 b0[v5], v2, v7", -4),
        ("compare_exchange i32 b0[v5], v7, v7", 8),
    ] {
        let body = format!("store i32 b0[v5], v2 v7: i32 = const -4 v8: i32 = {op}");
        assert_eq!(run(&body).unwrap(), [expected; 16], "{op}");
        assert_eq!(run(&(body + " store i32 b0[v5], v8")).unwrap(), [8; 16], "{op}");
    }
}

#[test]
fn narrow_cells_truncate_and_extend_with_zeros() {
    let body = "v6: i32 = const -2 store u16 b0[v5], v6";
    assert_eq!(run(body).unwrap(), [0xfffe; 16]);
    let body = format!("{body} v7: i32 = load u8 b0[v5] store i32 b0[v5], v7");
    assert_eq!(run(&body).unwrap(), [0xfe; 16]);
}

#[test]
fn every_violation_is_reported() {
    use omp_ir::{Undefined::*, Violation::*};
    let outside = |position, len| OutOfBounds { position, len };
    for (body, expected) in [
        ("store i32 b0[v3], v0", outside(-8, 64)),
        ("v6: i64 = const 70 store i32 b0[v6], v0", outside(62, 64)),
        ("store a0[v2], v0", outside(8, 8)),
        ("v6: i64 = load i64 b0[v5]", Misaligned { position: 4, alignment: 8 }),
        ("v6: i32 = rem_u v2, v0", ZeroDivisor.into()),
        (
            "v6: i32 = const 0x80000000 v7: i32 = const -1 v8: i32 = div_s v6, v7",
            DivisionOverflow.into(),
        ),
        ("v6: i32 = const 32 v7: i32 = shr_s v0, v6", OversizeShift.into()),
        ("v6: f32 = const -1.0 v7: i32 = float_to_unsigned v6", FloatOutOfRange.into()),
        ("v6: f64 = const 2147483648.0 v7: i32 = float_to_signed v6", FloatOutOfRange.into()),
        ("v6: f32 = const NaN v7: i64 = float_to_signed v6", FloatOutOfRange.into()),
        ("v6: bool = eq v0, v1 if v6 { barrier }", DivergentBarrier),
        ("v6: bool = eq v0, v1 if v6 { barrier } else { barrier }", DivergentBarrier),
        ("v6: bool = eq v0, v1 if v6 { v7: i32 = shuffle_xor v0, 1 }", DivergentShuffle),
        ("v6: i32 = shuffle_xor v0, 4", OversizeMask),
        ("loop l0 { }", StepLimit),
    ] {
        let outcome = run(body);
        let is_expected = matches!(outcome, Err(InterpretError::Fault { violation, .. }) if violation == expected);
        assert!(is_expected, "{body} gave {outcome:?}");
    }
    assert_eq!(
        run("v6: i32 = const 11 v7: i32 = sub v91, v6 v8: i32 = div_u v2, v7")
            .unwrap_err()
            .to_string(),
        "thread 3 of team 1, at `v8: i32 = div_u v2, v7`: the divisor is zero"
    );
}

#[test]
fn a_launch_must_fit_its_kernel() {
    let kernel = Builder::new("k", 8).finish();
    assert_eq!(
        interpret(&kernel, &Grid::new(1), &mut [], &[1]),
        Err(InterpretError::Parameters { what: "arguments", expected: 0, given: 1 })
    );
    let grid = Grid { subgroup_size: 0, ..Grid::new(1) };
    assert_eq!(interpret(&kernel, &grid, &mut [], &[]), Err(InterpretError::SubgroupSize(0)));
}
