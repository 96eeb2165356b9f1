//! Makes a failing kernel small enough to read.

use omp_ir::*;

/// Drops each statement that the failure doesn't need. `fails` must be false for a kernel that is
/// no longer defined.
pub fn shrink(mut kernel: Kernel, fails: impl Fn(&Kernel) -> bool) -> Kernel {
    loop {
        let (before, mut position) = (kernel.clone(), 0);
        while let Some(smaller) = without(&kernel, position) {
            if smaller != kernel && fails(&smaller) {
                kernel = smaller;
            } else {
                position += 1;
            }
        }
        if kernel == before {
            return kernel;
        }
    }
}

/// The kernel without one of the statements that define no value, if it has that many.
fn without(kernel: &Kernel, position: usize) -> Option<Kernel> {
    let (mut kernel, mut seen) = (kernel.clone(), 0);
    retain(&mut kernel.body, &mut |statement| {
        let is_report = matches!(statement.address(), Some(Address::Buffer { buffer, .. }) if buffer.index() == 0);
        let is_needed = match statement {
            Statement::Let(_, op) => !matches!(op, Op::Atomic(..)),
            _ => is_report || matches!(statement, Statement::Break(_)),
        };
        seen += usize::from(!is_needed);
        is_needed || seen != position + 1
    });
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let used = kernel.used_values();
        retain(&mut kernel.body, &mut |statement| {
            let is_dead = matches!(statement, Statement::Let(value, op)
                if !used.contains(value) && !matches!(op, Op::Atomic(..)));
            has_changed |= is_dead;
            !is_dead
        });
    }
    (seen > position).then_some(kernel)
}

fn retain(block: &mut Block, keeps: &mut impl FnMut(&Statement) -> bool) {
    block.retain(&mut *keeps);
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|inner| retain(inner, keeps));
}
