//! Keeps spilled integers in vector registers that the code has no other use for.
//!
//! A reload from the frame queues up behind a row's vector accesses, and the next row's addresses
//! wait for it. Where the system turns speculative store bypass off, it also waits for their stores.

use super::machine::Machine;
use regalloc2::{Allocation, Edit, Output, PReg, PRegSet, RegClass, SpillSlot};
use rustc_hash::{FxHashMap, FxHashSet};

/// The register that stands in for each of some spill slots.
pub fn park(machine: &Machine, places: &Output) -> FxHashMap<SpillSlot, PReg> {
    let moves = || places.edits.iter().map(|&(_, Edit::Move { from, to })| [from, to]);
    let mut taken = PRegSet::empty();
    let all = places.allocs.iter().copied().chain(moves().flatten());
    all.filter_map(Allocation::as_reg).for_each(|it| taken.add(it));
    let numbers = 0..machine.instructions.vector_registers();
    let mut spare =
        numbers.map(|it| PReg::new(it, RegClass::Vector)).filter(|&it| !taken.contains(it));

    // Only a move of an integer can reach a vector register in place of memory.
    let is_of_integer = |ends: &[Allocation; 2]| {
        ends.iter().any(|it| it.as_reg().is_some_and(|it| it.class() == RegClass::Int))
    };
    let others =
        places.allocs.iter().copied().chain(moves().filter(|it| !is_of_integer(it)).flatten());
    let mut settled: FxHashSet<_> = others.filter_map(Allocation::as_stack).collect();
    // The fastest version's code comes first.
    let slots = moves().flatten().filter_map(Allocation::as_stack).filter(|&it| settled.insert(it));
    slots.map_while(|slot| Some((slot, spare.next()?))).collect()
}
