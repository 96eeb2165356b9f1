//! The passes that fit a kernel to a target leave its results as they were.

use omp_conformance::{Case, cases, idiom_case, random_case};
use omp_ir::passes::{
    avoid_nvidia_faults, detect_cut_loops, flatten_exits, mark_read_only, narrow_offsets,
    split_atomics, structure, widen_storage,
};
use omp_ir::*;

/// Runs `pass` over the conformance suite and `random` more kernels. Gives those that it changed.
fn preserves_results(pass: fn(&mut Kernel), random: u64) -> Vec<(Kernel, Kernel)> {
    preserves_launches(|case| pass(&mut case.kernel), random)
}

/// The same for a pass that needs the launch's numbers, or changes them.
fn preserves_launches(pass: impl Fn(&mut Case), random: u64) -> Vec<(Kernel, Kernel)> {
    let seeded = |seed| [random_case, idiom_case].map(|make| make(seed, &Capabilities::FULL));
    let mut kernels = Vec::new();
    for case in cases(&Capabilities::FULL).into_iter().chain((1000..1000 + random).flat_map(seeded))
    {
        let mut after = case.clone();
        pass(&mut after);
        if after.kernel != case.kernel {
            let [expected, actual] = [&case, &after].map(|it| it.interpret(32).unwrap());
            assert_eq!(case.compare(&expected, &actual), Ok(()), "{}", case.kernel);
            kernels.push((case.kernel, after.kernel));
        }
    }
    assert!(!kernels.is_empty(), "the pass had nothing to do");
    kernels
}

#[test]
fn only_a_buffer_that_nothing_changes_becomes_read_only() {
    let mut kernel: Kernel = r#"kernel k team_size 1 arguments 1 {
      buffer b0 "loaded" writable
      buffer b1 "updated" writable
      buffer b2 "stored" writable
      v0: i64 = argument 0
      v1: i32 = load i32 b0[v0]
      v2: i32 = atomic add i32 b1[v0], v1
      store i32 b2[v0], v2
    }"#
    .parse()
    .unwrap();
    mark_read_only(&mut kernel);
    assert!(kernel.buffers.iter().map(|(_, buffer)| buffer.writable).eq([false, true, true]));
}

#[test]
fn a_narrow_offset_is_right_though_its_operands_are_wide() {
    let mut kernel: Kernel = r#"kernel k team_size 1 arguments 3 {
      buffer b0 "out" writable
      v0: i64 = argument 0
      v1: i64 = argument 1
      v2: i64 = argument 2
      v3: i32 = const 1
      v4: i64 = mul v0, v1
      v5: i64 = sub v4, v2
      v6: i64 = shl v5, v3
      store u8 b0[v6], v3
    }"#
    .parse()
    .unwrap();
    assert!(!narrow_offsets(&mut kernel, |_| false) && narrow_offsets(&mut kernel, |_| true));
    assert!(kernel.to_string().contains("i32 = mul"), "{kernel}");
    let (mut bytes, large) = ([0; 8], (1 << 40) + u64::from(u32::MAX));
    let memories = &mut [Memory { bytes: &mut bytes, base: 0 }];
    interpret(&kernel, &Grid::new(1), memories, &[large, 5, 5 * large - 3]).unwrap();
    assert_eq!(bytes, [0, 0, 0, 0, 0, 0, 1, 0]);
}

/// The depth of a block, which must have only the exits that `flatten_exits` leaves.
fn flat_depth(block: &Block, innermost: Option<Label>) -> usize {
    let depth = |statement: &Statement| {
        let innermost = match *statement {
            Statement::Block(..) => panic!("a block is left"),
            Statement::Break(label) if Some(label) != innermost => panic!("a far exit is left"),
            Statement::Loop(label, _) => Some(label),
            _ => innermost,
        };
        statement.blocks().map(|inner| 1 + flat_depth(inner, innermost)).max()
    };
    block.iter().filter_map(depth).max().unwrap_or(0)
}

fn loops(kernel: &Kernel) -> usize {
    let mut count = 0;
    visit(&kernel.body, &mut |s| count += usize::from(matches!(s, Statement::Loop(..))));
    count
}

#[test]
fn flattening_leaves_near_exits_and_adds_no_loop() {
    for (before, after) in preserves_results(flatten_exits, 60) {
        flat_depth(&after.body, None);
        assert!(loops(&after) <= loops(&before), "{before}");
    }
}

fn run(kernel: &Kernel, arguments: &[u64]) -> u64 {
    let mut bytes = [0; 8];
    let memory = &mut [Memory { bytes: &mut bytes, base: 0 }];
    interpret(kernel, &Grid::new(3), memory, arguments).unwrap();
    u64::from_le_bytes(bytes)
}

#[test]
fn thousands_of_exits_neither_nest_nor_blow_up() {
    const EXITS: u64 = 5000;
    let mut b = Builder::new("exits", 1);
    let (buffer, limit, label) = (b.buffer("out", true), b.argument(), b.label());
    let out = Address::Buffer { buffer, offset: b.i64(0), cell: Cell::I64 };
    let body = b.block(|b| {
        let mut count = b.i64(0);
        for _ in 0..EXITS {
            let done = b.compare(Compare::Eq, count, limit);
            b.break_if(done, label);
            count = b.binary_with(Binary::Add, count, 1);
            b.push(Statement::Store(out, count));
        }
    });
    b.push(Statement::Block(label, body));
    let mut kernel = b.finish();
    let values = kernel.values.len();

    flatten_exits(&mut kernel);
    assert_eq!(flat_depth(&kernel.body, None), 2);
    assert!(kernel.values.len() < 4 * values);
    for limit in [0, 1, 2718, EXITS + 1] {
        assert_eq!(run(&kernel, &[limit]), limit.min(EXITS));
    }
}

#[test]
fn widening_leaves_no_narrow_access() {
    let wide = Capabilities { narrow_storage: false, ..Capabilities::FULL };
    for (before, after) in preserves_results(widen_storage, 0) {
        assert!(validate(&before, &wide).is_err(), "{before}");
        assert_eq!(validate(&after, &wide), Ok(()), "{before}");
    }
}

/// The Vulkan back end's tests have the other half: a driver that does cut loops.
#[test]
fn loops_that_run_in_full_are_not_reported() {
    let mut b = Builder::new("loops", 4);
    let (report, label) = (b.buffer("report", true), b.label());
    let mut kernel = b.finish();
    detect_cut_loops(&mut kernel, report, 4);
    assert!(kernel.body.is_empty());

    kernel.body.push(Statement::Loop(label, vec![Statement::Break(label)]));
    detect_cut_loops(&mut kernel, report, 4);
    assert_eq!((loops(&kernel), run(&kernel, &[])), (2, 0));
}

#[test]
fn only_totals_that_commute_are_split() {
    let split = preserves_results(split_atomics, 0);
    let totals = split.iter().find(|(_, after)| after.name == "atomic_totals").unwrap();
    assert!(!totals.1.to_string().contains("i64 b"), "{}", totals.1);

    // One result is used, and in the other buffer the updates don't commute.
    let kernel: Kernel = r#"kernel k team_size 1 arguments 1 {
      buffer b0 "read" writable
      buffer b1 "mixed" writable
      v0: i64 = argument 0
      v1: i64 = atomic add i64 b0[v0], v0
      v2: i64 = atomic add i64 b1[v0], v1
      v3: i64 = atomic xor i64 b1[v0], v0
      v4: i64 = atomic xor i64 b1[v0], v0
    }"#
    .parse()
    .unwrap();
    let mut after = kernel.clone();
    split_atomics(&mut after);
    assert_eq!(after, kernel);
}

#[test]
fn gathered_exits_give_the_same_results() {
    let kernels = preserves_results(|kernel| _ = structure(kernel, true), 30);
    let gathered =
        kernels.iter().filter(|(before, after)| after.labels.len() > before.labels.len());
    assert!(gathered.count() >= 10, "too few kernels had a loop with many exits");
}

#[test]
fn no_wide_ordering_or_division_is_left_for_nvidia() {
    for (_, kernel) in preserves_results(avoid_nvidia_faults, 20) {
        visit(&kernel.body, &mut |statement| {
            use {Binary::*, Compare::*};
            if let Statement::Let(
                _,
                Op::Compare(LtU | LeU, a, _) | Op::Binary(DivU | RemU | DivS, a, _),
            ) = *statement
            {
                assert_eq!(kernel.type_of(a), Type::I32, "{kernel}");
            }
        });
    }
}

#[test]
fn divisions_keep_their_results_as_products() {
    preserves_results(|kernel| _ = passes::expand_divisions(kernel), 100);
}

#[test]
fn shared_addresses_are_the_same_addresses() {
    preserves_results(passes::share_addresses, 50);
}

#[test]
fn unrolled_loops_run_the_same_iterations() {
    let pass = |kernel: &mut Kernel| {
        passes::optimize(kernel);
        passes::unroll_counted_loops(kernel);
    };
    preserves_results(pass, 100);
}

#[test]
fn the_host_derives_what_the_kernel_would_have() {
    let pass = |case: &mut Case| {
        passes::expand_divisions(&mut case.kernel);
        let preamble = passes::hoist_invariants(&mut case.kernel, 100);
        case.arguments.extend(preamble.run(|position| case.arguments[position]));
    };
    preserves_launches(pass, 100);
}

#[test]
fn ranges_change_no_launch_within_them() {
    let pass = |case: &mut Case| {
        let arguments: &Vec<_> = &case.arguments.iter().map(|&it| Range::of(it as i64)).collect();
        let launch = passes::LaunchRanges { arguments, teams: case.teams, cuts_loops: false };
        passes::fold_conditions(&mut case.kernel, launch);
        passes::optimize(&mut case.kernel);
        passes::narrow_integers(&mut case.kernel, launch);
    };
    preserves_launches(pass, 200);
}

fn hoist_for_any_launch(kernel: &mut Kernel, is_fault: &dyn Fn(&Statement) -> bool) {
    let arguments = &vec![Range::ANY; kernel.arguments as usize];
    let launch = passes::LaunchRanges { arguments, teams: u32::MAX, cuts_loops: false };
    passes::hoist_accesses(kernel, launch, is_fault);
}

#[test]
fn hoisted_accesses_see_and_leave_the_same_values() {
    let pass = |kernel: &mut Kernel| {
        passes::optimize(kernel);
        hoist_for_any_launch(kernel, &|_| false);
    };
    preserves_results(pass, 100);
}

#[test]
fn a_store_stays_in_a_loop_that_may_be_left_just_before_a_fault() {
    let sinks = |exit: &str| {
        let text = format!(
            r#"kernel k team_size 1 arguments 2 {{
              buffer b0 "status" writable
              buffer b1 "total" writable
              variable x0: i64
              v0: i64 = argument 0
              v1: i64 = argument 1
              v2: i64 = const 1
              block l0 {{
                loop l1 {{
                  v3: i64 = get x0
                  v4: bool = le_u v1, v3
                  if v4 {{
                    break l1
                  }}
                  v5: i64 = load i64 b1[v0]
                  v6: i64 = add v5, v3
                  store i64 b1[v0], v6
                  v7: bool = eq v6, v1
                  if v7 {{
                    {exit}
                    store i64 b0[v0], v6
                    break l0
                  }}
                  v8: i64 = add v3, v2
                  set x0, v8
                }}
              }}
            }}"#
        );
        let mut kernel: Kernel = text.parse().unwrap();
        let is_fault = |it: &Statement| matches!(it.address(), Some(Address::Buffer { buffer, .. }) if buffer.index() == 0);
        hoist_for_any_launch(&mut kernel, &is_fault);
        kernel.variables.len() > 1
    };
    assert!(sinks(""));
    assert!(!sinks("if v4 {\n break l0\n }"));
}

#[test]
fn spilled_arrays_stay_each_threads_own() {
    let pass = |case: &mut Case| {
        passes::optimize(&mut case.kernel);
        let Some(bytes) = passes::spill_private_arrays(&mut case.kernel, 0) else { return };
        case.add_buffer(bytes as usize * case.teams as usize);
        passes::optimize(&mut case.kernel);
        assert!(case.kernel.arrays.iter().all(|(_, array)| array.space == Space::Team));
    };
    let kernels = preserves_launches(pass, 50);
    assert!(kernels.iter().any(|(before, after)| after.buffers.len() > before.buffers.len()));
}
