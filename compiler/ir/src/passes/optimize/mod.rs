//! The optimizer: it removes what a simple front end leaves behind.
//!
//! Drivers optimize too. This pass makes their input small, makes kernels readable, and drops
//! unused parameters and types before they cost a transfer or a fallback.

mod constant_arrays;
mod control;
mod dead_code;
mod dead_sets;
mod exits;
mod facts;
mod identities;
mod promote;
mod renumber;
mod simplify;
mod unroll;

use crate::{Kernel, visit};

/// Each round can expose more work for the next. Most kernels settle in three.
const MAX_ROUNDS: usize = 8;
/// The most statements that unrolling adds to a kernel.
const MAX_GROWTH: usize = 4000;

/// Simplifies a valid kernel, and numbers its values, variables, arrays and labels densely.
///
/// A launch that was defined gives the same results, and needs no more capabilities. Buffers and
/// arguments keep their positions; see [`prune_parameters`](super::prune_parameters()). Constants
/// move to the top. Time is linear in the number of statements, times at worst their nesting depth.
pub fn optimize(kernel: &mut Kernel) {
    let (mut size, mut growth_left) = (count_statements(kernel), MAX_GROWTH);
    for round in 0..MAX_ROUNDS {
        // Don't unroll in the first round, when loops are still full of dead code.
        let allowance = if round == 0 { &mut 0 } else { &mut growth_left };
        let reshaped = simplify::simplify(kernel, allowance);
        dead_sets::remove_dead_sets(kernel);
        dead_code::remove_dead_code(kernel);
        let promoted =
            promote::promote_arrays(kernel) | constant_arrays::fold_constant_arrays(kernel);
        let before = std::mem::replace(&mut size, count_statements(kernel));
        if round > 0 && size == before && !reshaped && !promoted {
            break;
        }
    }
    renumber::renumber(kernel);
}

fn count_statements(kernel: &Kernel) -> usize {
    let mut count = 0;
    visit(&kernel.body, &mut |_| count += 1);
    count
}
