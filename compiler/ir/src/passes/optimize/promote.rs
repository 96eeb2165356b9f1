//! Turns the elements of a private array into variables, if all its indices are constants.

use crate::*;
use rustc_hash::FxHashMap;

/// Gives whether any access changed.
pub(super) fn promote_arrays(kernel: &mut Kernel) -> bool {
    let Kernel { arrays, variables, values, body, .. } = kernel;
    let mut promotable: Vec<_> = arrays.iter().map(|(_, it)| it.space == Space::Private).collect();
    if !promotable.contains(&true) {
        return false;
    }
    let mut constants = vec![None; values.len()];
    visit(body, &mut |statement| {
        if let Statement::Let(value, Op::Constant(constant)) = statement {
            constants[value.index()] = Some(constant.bits);
        } else if let Some(Address::Array { array, index }) = statement.address() {
            let len = u64::from(arrays[array].len);
            promotable[array.index()] &= constants[index.index()].is_some_and(|index| index < len);
        }
    });

    let mut elements = FxHashMap::default();
    visit_mut(body, &mut |statement| {
        if let Some(Address::Array { array, index }) = statement.address()
            && promotable[array.index()]
        {
            let variable = *elements
                .entry((array, constants[index.index()]))
                .or_insert_with(|| variables.push(VariableInfo(arrays[array].element)));
            *statement = match *statement {
                Statement::Let(value, Op::Load(_)) => Statement::Let(value, Op::Get(variable)),
                Statement::Store(_, value) => Statement::Set(variable, value),
                _ => unreachable!("private arrays have no atomics"),
            };
        }
    });
    !elements.is_empty()
}
