//! Each rule of the validator, broken once.

use omp_ir::*;

const FULL: Capabilities = Capabilities::FULL;

fn kernel(body: &str) -> Kernel {
    let text = format!(
        r#"kernel k team_size 64 arguments 1 {{
          buffer b0 "in"
          buffer b1 "out" writable
          array a0: private i32[4]
          array a1: team f32[4]
          variable x0: i32
          v0: i32 = thread
          v1: i64 = argument 0
          v2: f32 = const 1.0
          v3: bool = const true
          {body}
        }}"#
    );
    text.parse().unwrap()
}

#[test]
fn malformed_statements() {
    let atomics = "atomics take an i32 or i64 in a buffer or a team array";
    for (body, expected) in [
        ("v4: i32 = not v4", "v4 is not in scope"),
        ("v4: i32 = not v9", "v9 is not in scope"),
        ("if v3 { v4: i32 = team } else { set x0, v4 }", "v4 is not in scope"),
        ("block l0 { v4: i32 = team } set x0, v4", "v4 is not in scope"),
        ("v0: i32 = team", "v0 is defined twice"),
        ("block l0 { } loop l0 { }", "l0 is defined twice"),
        ("block l0 { } break l0", "l0 does not enclose it"),
        ("loop l0 { break l0 barrier }", "it is not the last statement of its block"),
        ("if v0 { }", "v0 is i32, not bool"),
        ("set x0, v1", "v1 is i64, not i32"),
        ("set x1, v0", "x1 is not declared"),
        ("v4: i32 = misalignment b2", "b2 is not declared"),
        ("v4: i32 = load a2[v0]", "a2 is not declared"),
        ("v4: i64 = argument 1", "there are 1 arguments"),
        ("v4: i64 = add v0, v0", "the result is i32, not i64"),
        ("v4: f32 = add v2, v2", "the operation does not take f32"),
        ("v4: i64 = count_ones v1", "the operation does not take i64"),
        ("v4: bool = eq v3, v3", "the operation does not take bool"),
        ("v4: i64 = shl v1, v1", "v1 is i64, not i32"),
        ("v4: f32 = mul_add v2, v2, v0", "v0 is i32, not f32"),
        ("v4: i32 = select v3, v0, v1", "v1 is i64, not i32"),
        ("v4: i64 = bitcast v2", "the operation does not turn f32 into i64"),
        ("v4: i32 = load i32 b0[v0]", "v0 is i32, not i64"),
        ("v4: i32 = load a0[v1]", "v1 is i64, not i32"),
        ("store f32 b1[v1], v0", "v0 is i32, not f32"),
        ("store i32 b0[v1], v0", "b0 is not writable"),
        ("v4: i32 = atomic add i32 b0[v1], v0", "b0 is not writable"),
        ("v4: i32 = atomic add u8 b1[v1], v0", atomics),
        ("v4: i32 = atomic add a0[v0], v0", atomics),
        ("v4: f32 = compare_exchange a1[v0], v2, v2", atomics),
        ("v4: i32 = shuffle_xor v0, 128", "no subgroup is wide enough for the mask"),
    ] {
        match validate(&kernel(body), &FULL) {
            Err(ValidationError::Malformed { place, problem }) => {
                assert!(body.contains(&place), "{body} was blamed on {place}");
                assert_eq!(problem, expected, "{body}");
            }
            other => panic!("{body} gave {other:?}"),
        }
    }
}

#[test]
fn malformed_declarations() {
    let changes: [fn(&mut Kernel); 6] = [
        |kernel| kernel.name = "a-b".into(),
        |kernel| kernel.name.clear(),
        |kernel| kernel.team_size = 48,
        |kernel| kernel.arrays[Array::new(0)].len = 0,
        |kernel| kernel.arrays[Array::new(0)].element = Type::Bool,
        |kernel| {
            let wide = Constant { ty: Type::Bool, bits: 2 };
            kernel.body[3] = Statement::Let(Value::new(3), Op::Constant(wide));
        },
    ];
    for change in changes {
        let mut kernel = kernel("");
        change(&mut kernel);
        let outcome = validate(&kernel, &FULL);
        assert!(matches!(outcome, Err(ValidationError::Malformed { .. })), "{kernel}");
    }
}

#[test]
fn missing_capabilities() {
    for (statement, capability, capabilities) in [
        ("v4: f32 = fdiv v2, v2", "exact_division", Capabilities { exact_division: false, ..FULL }),
        ("v4: f32 = sqrt v2", "exact_sqrt", Capabilities { exact_sqrt: false, ..FULL }),
        ("v4: i32 = lane", "subgroups", Capabilities { subgroups: false, ..FULL }),
        (
            "v4: f32 = atomic fadd f32 b1[v1], v2",
            "atomic_fadd",
            Capabilities { atomic_fadd: [false, true], ..FULL },
        ),
        ("store u16 b1[v1], v0", "narrow_storage", Capabilities { narrow_storage: false, ..FULL }),
        (
            "v4: f32 = fused_mul_add v2, v2, v2",
            "fused_mul_add",
            Capabilities { fused_mul_add: false, ..FULL },
        ),
    ] {
        assert_eq!(validate(&kernel(statement), &FULL), Ok(()));
        assert_eq!(
            validate(&kernel(statement), &capabilities),
            Err(ValidationError::MissingCapability { statement: statement.into(), capability })
        );
    }
}

#[test]
fn a_need_for_f64_never_hides_a_malformed_kernel() {
    let check = |body| validate(&kernel(body), &Capabilities { f64: false, ..FULL });
    assert_eq!(check(""), Ok(()));
    assert_eq!(check("v4: f64 = float_to_float v2"), Err(ValidationError::NeedsF64));
    let outcome = check("v4: f64 = float_to_float v2 set x0, v4");
    assert!(matches!(outcome, Err(ValidationError::Malformed { .. })));
}

#[test]
fn limits() {
    let check = |max_team_size, team_memory| {
        validate(&kernel(""), &Capabilities { max_team_size, team_memory, ..FULL })
    };
    assert_eq!(check(64, 16), Ok(()));
    assert_eq!(check(32, 16), Err(ValidationError::TeamTooLarge { size: 64, limit: 32 }));
    assert_eq!(check(64, 15), Err(ValidationError::TeamMemory { bytes: 16, limit: 15 }));
}
