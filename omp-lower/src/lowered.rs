//! A finished kernel, and how to launch it.

use crate::message::{Messages, Outcome};
use omp_ir::Kernel;
use std::sync::Arc;

/// A loop's kernel, with all that a launch needs to know of it.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Optimized, and valid for the request's capabilities.
    pub kernel: Kernel,
    /// What to pass for each of the kernel's buffers.
    pub buffers: Vec<BufferRole>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) messages: Messages,
    pub(crate) partial_words: usize,
}

/// What a launch passes for a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BufferRole {
    /// The array with this number, of those that the captures' `visit` gives in order.
    Array(usize),
    /// A table that never changes.
    Constant(Arc<[u8]>),
    /// [`Lowered::status_bytes`] bytes of `0xFF`, to be read back for [`Lowered::outcome`].
    Status,
    /// Room for [`Lowered::partial_words`] words for each team.
    Partials,
    /// [`PRINT_BUFFER_WORDS`](crate::PRINT_BUFFER_WORDS) words, of which the first is zero, to be
    /// read back for [`Lowered::print`].
    Prints,
}

/// The values of one collapsed loop: `start + counter * step` for each counter below `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct AxisValues {
    pub start: u64,
    /// In two's complement.
    pub step: u64,
    pub count: u64,
}

/// Where one of the kernel's argument words comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Iterations,
    Start(usize),
    Step(usize),
    Count(usize),
    Word(usize),
    Length(usize),
}

impl Lowered {
    /// The kernel's argument words, from the words and the arrays' lengths that the captures'
    /// `visit` gave.
    pub fn arguments(&self, axes: &[AxisValues], words: &[u64], lengths: &[usize]) -> Vec<u64> {
        let word = |argument: &Argument| match *argument {
            Argument::Iterations => {
                axes.iter().fold(1, |total: u64, axis| total.wrapping_mul(axis.count))
            }
            Argument::Start(axis) => axes[axis].start,
            Argument::Step(axis) => axes[axis].step,
            Argument::Count(axis) => axes[axis].count,
            Argument::Word(position) => words[position],
            Argument::Length(array) => lengths[array] as u64,
        };
        self.arguments.iter().map(word).collect()
    }

    /// The size of the [`BufferRole::Status`] buffer, a multiple of 8. A kernel that can't fail has
    /// no such buffer, and gives 0.
    pub fn status_bytes(&self) -> usize {
        if self.buffers.contains(&BufferRole::Status) {
            8 * self.messages.status_words()
        } else {
            0
        }
    }

    /// How a launch ended, from its status buffer.
    pub fn outcome(&self, status: &[u64]) -> Outcome {
        self.messages.outcome(status)
    }

    /// How many words each team stores at `team * partial_words`: its accumulators in order, as
    /// `DeviceCopy::to_words` gives them.
    pub fn partial_words(&self) -> usize {
        self.partial_words
    }

    /// Prints what a launch left in its print buffer, in the order of the iterations, and for none
    /// after `up_to`.
    pub fn print(&self, buffer: &[u64], up_to: Option<u64>) {
        self.messages.print(buffer, up_to);
    }
}
