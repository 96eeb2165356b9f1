//! The emitter for x86-64.
//!
//! `select` turns a target function into `machine` instructions on virtual registers, `regalloc2`
//! gives those their places, and `encode` has `iced-x86` write the bytes. An instruction that
//! AVX2 and AVX-512 share is selected by its AVX2 name, and `evex` has the other. `parking` finds
//! spare vector registers for spilled integers.

mod encode;
mod evex;
mod machine;
mod parking;
mod select;

use crate::ir::Function;
use crate::{Error, Frame, InstructionSet};
use regalloc2::RegallocOptions;

/// The code of a function, and the position of its entry. Spill slots are added to `frame`.
pub fn emit(
    function: &Function,
    instructions: InstructionSet,
    frame: &mut Frame,
) -> Result<(Vec<u8>, usize), Error> {
    let machine = select::select(function, instructions);
    let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() };
    let places = regalloc2::run(&machine, &machine.environment(), &options)
        .map_err(|error| Error::Internal(format!("register allocation: {error}")))?;
    let spills = frame.reserve(places.num_spillslots * machine::SLOT_BYTES);
    encode::encode(&machine, &places, spills)
        .map_err(|error| Error::Internal(format!("encoding: {error}")))
}
