//! The names that a kernel declares.

use super::tokens::Parsed;
use super::types::Type;
use super::{Entry, RowIndex, Space, Special, VARIABLE_SHIFT, Variable};
use std::collections::HashMap;

/// A kernel that is being decoded. A register gets its row when it is first used.
#[derive(Default)]
pub struct Scope<'a> {
    pub entry: Entry,
    symbols: HashMap<&'a str, Symbol>,
    /// The declarations `%r<N>`, by prefix.
    families: HashMap<&'a str, (Type, u32)>,
    rows: HashMap<&'a str, RowIndex>,
    literals: HashMap<u64, RowIndex>,
    /// Each branch's place in the code, and the label that it goes to.
    pub branches: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Register(Type),
    /// With its address.
    Variable(Space, u64),
    /// With its place in the code.
    Label(u32),
}

impl<'a> Scope<'a> {
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied().or_else(|| {
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let &(ty, count) = self.families.get(prefix)?;
            let digits = &name[prefix.len()..];
            let plain = digits == "0" || !digits.starts_with('0');
            (plain && digits.parse::<u32>().ok()? < count).then_some(Symbol::Register(ty))
        })
    }

    pub fn declare(&mut self, name: &'a str, symbol: Symbol) -> Parsed<()> {
        if self.find(name).is_some() {
            return Err(format!("`{name}` is declared twice"));
        }
        self.symbols.insert(name, symbol);
        Ok(())
    }

    pub fn declare_family(&mut self, prefix: &'a str, ty: Type, count: u32) -> Parsed<()> {
        match self.families.insert(prefix, (ty, count)) {
            Some(_) => Err(format!("`{prefix}` is declared twice")),
            None => Ok(()),
        }
    }

    /// Declares a variable behind the others of its space.
    pub fn declare_variable(&mut self, name: &'a str, mut variable: Variable) -> Parsed<()> {
        let Variable { space, bytes, alignment, .. } = variable;
        variable.offset = self.entry.bytes_in(space).next_multiple_of(alignment);
        let limit = match space {
            Space::Param => 4 << 10,
            Space::Shared => 48 << 10,
            _ => 512 << 10,
        };
        if variable.offset + bytes > limit {
            return Err(format!("`{name}` exceeds the {limit} bytes of the {space:?} space"));
        }
        self.entry.variables.push(variable);
        let address = (self.entry.variables.len() as u64) << VARIABLE_SHIFT;
        self.declare(name, Symbol::Variable(space, address))
    }

    /// The row and declared type of a register.
    pub fn register(&mut self, name: &'a str) -> Parsed<(RowIndex, Type)> {
        let Some(Symbol::Register(ty)) = self.find(name) else {
            return Err(format!("`{name}` is not a declared register"));
        };
        Ok((*self.rows.entry(name).or_insert_with(|| new_row(&mut self.entry)), ty))
    }

    pub fn literal(&mut self, bits: u64) -> RowIndex {
        *self.literals.entry(bits).or_insert_with(|| {
            let row = new_row(&mut self.entry);
            self.entry.literals.push((row, bits));
            row
        })
    }

    /// The row of `name`, if it is a special register.
    pub fn special(&mut self, name: &'a str) -> Option<RowIndex> {
        let special = match name {
            "%tid.x" => Special::Thread,
            "%ntid.x" => Special::Threads,
            "%ctaid.x" => Special::Block,
            "%nctaid.x" => Special::Blocks,
            "%laneid" => Special::Lane,
            _ => return None,
        };
        Some(*self.rows.entry(name).or_insert_with(|| {
            let row = new_row(&mut self.entry);
            self.entry.specials.push((row, special));
            row
        }))
    }
}

fn new_row(entry: &mut Entry) -> RowIndex {
    entry.rows += 1;
    entry.rows as RowIndex - 1
}
