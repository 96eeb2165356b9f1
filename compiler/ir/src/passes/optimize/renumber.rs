//! Drops unused values, variables, arrays and labels, and numbers the rest as they first appear.

use crate::*;
use std::mem;

pub(super) fn renumber(kernel: &mut Kernel) {
    let mut values = Renumbering::new(&mut kernel.values);
    let mut variables = Renumbering::new(&mut kernel.variables);
    let mut arrays = Renumbering::new(&mut kernel.arrays);
    let mut labels = Renumbering::new(&mut kernel.labels);
    visit_mut(&mut kernel.body, &mut |statement| {
        statement.map_operands(|value| values.map(value));
        if let Some(Address::Array { array, .. }) = statement.address_mut() {
            *array = arrays.map(*array);
        }
        if let Statement::Let(_, Op::Get(variable)) | Statement::Set(variable, _) = statement {
            *variable = variables.map(*variable);
        }
        match statement {
            Statement::Let(value, _) => *value = values.map(*value),
            Statement::Loop(label, _) | Statement::Block(label, _) | Statement::Break(label) => {
                *label = labels.map(*label);
            }
            _ => {}
        }
    });
}

/// Empties an arena, and puts each item back when it is first asked for.
struct Renumbering<'a, T> {
    old: Arena<T>,
    new: &'a mut Arena<T>,
    handles: Vec<Option<Handle<T>>>,
}

impl<'a, T: Copy> Renumbering<'a, T> {
    fn new(arena: &'a mut Arena<T>) -> Self {
        Self { handles: vec![None; arena.len()], old: mem::take(arena), new: arena }
    }

    fn map(&mut self, old: Handle<T>) -> Handle<T> {
        *self.handles[old.index()].get_or_insert_with(|| self.new.push(self.old[old]))
    }
}
