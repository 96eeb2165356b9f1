//! Replaces the loads of an array with the one constant that is ever stored in it.
//!
//! An array's contents start unspecified, so they may as well start as that constant.

use crate::*;

#[derive(Clone, Copy, PartialEq)]
enum StoredValue {
    Unwritten,
    Always(Constant),
    Various,
}

/// Gives whether any load changed.
pub(super) fn fold_constant_arrays(kernel: &mut Kernel) -> bool {
    if kernel.arrays.is_empty() {
        return false;
    }
    let mut contents = vec![StoredValue::Unwritten; kernel.arrays.len()];
    let mut constants = vec![StoredValue::Various; kernel.values.len()];
    visit(&kernel.body, &mut |statement| {
        let written = match *statement {
            Statement::Let(value, Op::Constant(constant)) => {
                return constants[value.index()] = StoredValue::Always(constant);
            }
            Statement::Let(_, Op::Load(_)) => return,
            Statement::Store(_, value) => constants[value.index()],
            _ => StoredValue::Various,
        };
        if let Some(Address::Array { array, .. }) = statement.address() {
            let known = &mut contents[array.index()];
            let agrees = [StoredValue::Unwritten, written].contains(known);
            *known = if agrees { written } else { StoredValue::Various };
        }
    });

    let mut changed = false;
    visit_mut(&mut kernel.body, &mut |statement| {
        if let Statement::Let(_, op) = statement
            && let Op::Load(Address::Array { array, .. }) = *op
            && let StoredValue::Always(constant) = contents[array.index()]
        {
            (*op, changed) = (Op::Constant(constant), true);
        }
    });
    changed
}
