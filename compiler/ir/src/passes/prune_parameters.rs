//! Drops the buffers and arguments that a kernel does not mention.

use crate::*;
use std::mem;

/// The original positions of the parameters that [`prune_parameters`] kept, in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeptParameters {
    /// The kernel's buffer `n` is the one that was at `buffers[n]`.
    pub buffers: Vec<usize>,
    /// The kernel's argument `n` is the one that was at `arguments[n]`.
    pub arguments: Vec<usize>,
}

/// Drops the buffers and arguments that no statement mentions.
///
/// Run it after [`optimize`](super::optimize()), which removes reads whose results are unused.
pub fn prune_parameters(kernel: &mut Kernel) -> KeptParameters {
    let (mut buffers, mut arguments) = (Vec::new(), Vec::new());
    visit_mut(&mut kernel.body, &mut |statement| {
        buffers.extend(buffer_in(statement).map(|buffer| buffer.index()));
        arguments.extend(argument_in(statement).map(|position| *position as usize));
    });
    for positions in [&mut buffers, &mut arguments] {
        positions.sort_unstable();
        positions.dedup();
    }
    let rank = |positions: &[usize], old: usize| positions.partition_point(|&kept| kept < old);
    visit_mut(&mut kernel.body, &mut |statement| {
        if let Some(buffer) = buffer_in(statement) {
            *buffer = Buffer::new(rank(&buffers, buffer.index()));
        } else if let Some(position) = argument_in(statement) {
            *position = rank(&arguments, *position as usize) as u32;
        }
    });
    let declared = mem::take(&mut kernel.buffers);
    for &position in &buffers {
        kernel.buffers.push(declared[Buffer::new(position)].clone());
    }
    kernel.arguments = arguments.len() as u32;
    KeptParameters { buffers, arguments }
}

fn buffer_in(statement: &mut Statement) -> Option<&mut Buffer> {
    match statement {
        Statement::Let(_, Op::Misalignment(buffer)) => Some(buffer),
        _ => match statement.address_mut()? {
            Address::Buffer { buffer, .. } => Some(buffer),
            Address::Array { .. } => None,
        },
    }
}

fn argument_in(statement: &mut Statement) -> Option<&mut u32> {
    if let Statement::Let(_, Op::Argument(position)) = statement { Some(position) } else { None }
}
