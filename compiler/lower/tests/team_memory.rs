//! A team's locals spill to a buffer where the device's team memory can't hold them.

use omp::prelude::*;
use omp_front::witness::callee_of;
use omp_front::{Callee, Primitive};
use omp_ir::{Capabilities, ValidationError};
use omp_lower::*;

/// Too many elements for each thread to have a copy, so a team shares the array.
const LEN: usize = 20_000;
const ARRAY_BYTES: u32 = 8 * LEN as u32;

/// Reporting the assertion takes some team memory beside the arrays.
#[declare_target]
fn two_arrays(n: u32) {
    let mut first = [1u64; LEN];
    let mut second = [2u64; LEN];
    first[n as usize] = 3;
    second[n as usize] = 4;
    assert!(first[n as usize / 2] < second[n as usize / 3]);
}

#[declare_target]
fn atomic_on_a_local(n: u32) {
    let mut counts = [0u64; LEN];
    // What `#[atomic]` expands to in a loop.
    omp::__private::front::intrinsic::atomic_add(&mut counts[n as usize], 1);
    assert!(counts[n as usize / 2] == 0);
}

/// Lowers a function of one `u32` as the body of a `#[teams_distribute]`.
fn lower_for_teams(callee: Callee, capabilities: Capabilities) -> Result<Lowered, Unsupported> {
    let Callee::Declared(body) = callee else { panic!("the function is marked") };
    lower(&Request {
        name: "locals",
        body,
        axes: &[AxisType { ty: Primitive::Int { bits: 32, signed: false }, unit_step: true }],
        captures: &[],
        reductions: &[],
        user: None,
        teams: true,
        floats: FloatMode::Exact,
        variant: Variant {
            checks: Checks::All,
            short: true,
            small_axes: true,
            small_arrays: true,
            grid_size: GridSize::Full,
            thread_limit: MAX_THREADS,
        },
        assumptions: &Default::default(),
        capabilities,
        library: |_, _, _| None,
    })
}

fn two_arrays_in(team_memory: u32) -> Result<Lowered, Unsupported> {
    let device = Capabilities { team_memory, ..Capabilities::FULL };
    lower_for_teams(callee_of(two_arrays::with_declare_target), device)
}

#[test]
fn only_the_locals_that_do_not_fit_spill() {
    let roomy = two_arrays_in(u32::MAX).unwrap();
    let reporting = roomy.stages[0].kernel.team_bytes() as u32 - 2 * ARRAY_BYTES;
    assert!(reporting > 0);
    for (team_memory, spilled) in [
        (2 * ARRAY_BYTES + reporting, 0),
        (2 * ARRAY_BYTES + reporting - 1, 1),
        (ARRAY_BYTES + reporting, 1),
        (ARRAY_BYTES, 2),
        (reporting, 2),
    ] {
        let lowered = two_arrays_in(team_memory).unwrap();
        assert_eq!(lowered.workspaces().len(), spilled, "with {team_memory} bytes");
        assert!(lowered.stages[0].kernel.team_bytes() <= team_memory.into());
    }
}

#[test]
fn team_memory_that_cannot_spill_is_refused() {
    let cause = two_arrays_in(4).unwrap_err().cause;
    assert!(matches!(cause, Cause::Device(ValidationError::TeamMemory { limit: 4, .. })));
}

#[test]
fn locals_spill_where_team_memory_lacks_64_bit_atomics() {
    for team_atomics64 in [true, false] {
        let device = Capabilities { team_atomics64, team_memory: u32::MAX, ..Capabilities::FULL };
        let body = callee_of(atomic_on_a_local::with_declare_target);
        let lowered = lower_for_teams(body, device).unwrap();
        assert_eq!(lowered.stages[0].kernel.has_team_atomics64(), team_atomics64);
        assert_eq!(lowered.workspaces().len(), usize::from(!team_atomics64));
    }
}
