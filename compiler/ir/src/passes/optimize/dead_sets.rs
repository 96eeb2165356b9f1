//! Removes a `Set` that is overwritten before any read, or that no read follows.

use crate::{Block, Kernel, Op, Statement};

pub(super) fn remove_dead_sets(kernel: &mut Kernel) {
    let mut walk = BackwardWalk {
        overwritten_in: vec![None; kernel.variables.len()],
        is_read: vec![false; kernel.variables.len()],
        label_depths: vec![0; kernel.labels.len()],
        stretches: 0,
    };
    walk.block(&mut kernel.body, 0, false);
}

struct BackwardWalk {
    /// For each variable whose next use is a `Set`, the stretch of that `Set`. A *stretch* is a run
    /// of one block's statements that no `Break` leaves.
    overwritten_in: Vec<Option<usize>>,
    /// Whether a later statement reads each variable.
    is_read: Vec<bool>,
    /// The depth of each label's body.
    label_depths: Vec<usize>,
    stretches: usize,
}

impl BackwardWalk {
    /// Removes the dead `Set`s of `block`. Gives the depth of the outermost body that a `Break` in
    /// it leaves.
    fn block(&mut self, block: &mut Block, depth: usize, in_loop: bool) -> usize {
        let (mut stretch, mut least) = (self.new_stretch(), usize::MAX);
        block.reverse();
        block.retain_mut(|statement| {
            let mut leaves = usize::MAX;
            match *statement {
                Statement::Let(_, Op::Get(variable)) => {
                    self.overwritten_in[variable.index()] = None;
                    self.is_read[variable.index()] = true;
                }
                Statement::Set(variable, _) => {
                    let next = self.overwritten_in[variable.index()].replace(stretch);
                    return next != Some(stretch) && (in_loop || self.is_read[variable.index()]);
                }
                Statement::Loop(label, _) | Statement::Block(label, _) => {
                    self.label_depths[label.index()] = depth + 1;
                }
                Statement::Break(label) => leaves = self.label_depths[label.index()],
                _ => {}
            }
            let in_loop = in_loop || matches!(statement, Statement::Loop(..));
            for inner in statement.blocks_mut() {
                leaves = leaves.min(self.block(inner, depth + 1, in_loop));
            }
            if leaves <= depth {
                stretch = self.new_stretch();
                least = least.min(leaves);
            }
            true
        });
        block.reverse();
        least
    }

    fn new_stretch(&mut self) -> usize {
        self.stretches += 1;
        self.stretches
    }
}
