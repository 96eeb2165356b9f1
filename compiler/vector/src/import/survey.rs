//! What the import needs to know of a whole kernel before it starts.

use crate::ir::Memory;
use omp_ir::{Address, Array, Buffer, Cell, Constant, Kernel, Op, Statement, Value, visit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub struct Survey {
    constants: FxHashMap<Value, Constant>,
    loaded: FxHashSet<Buffer>,
    /// For each array, the constant at each index if nothing else is ever stored there.
    pub tables: Vec<Option<BTreeMap<u64, Constant>>>,
    faults: Option<Buffer>,
}

pub fn memory_of(address: Address) -> Memory {
    match address {
        Address::Buffer { buffer, .. } => Memory::Buffer(buffer),
        Address::Array { array, .. } => Memory::Array(array),
    }
}

impl Survey {
    pub fn new(kernel: &Kernel, faults: Option<Buffer>) -> Self {
        let (constants, loaded) = Default::default();
        let tables = vec![Some(BTreeMap::new()); kernel.arrays.len()];
        let mut survey = Self { constants, loaded, tables, faults };
        visit(&kernel.body, &mut |statement| survey.note(statement));
        survey
    }

    fn note(&mut self, statement: &Statement) {
        match (statement, statement.address()) {
            (&Statement::Let(value, Op::Constant(it)), _) => _ = self.constants.insert(value, it),
            (Statement::Let(..), Some(Address::Buffer { buffer, .. })) => {
                self.loaded.insert(buffer);
            }
            (Statement::Let(_, Op::Load(_)), _) => {}
            (_, Some(Address::Array { array, index })) => {
                let stored = match *statement {
                    Statement::Store(_, value) => self.constants.get(&value).copied(),
                    _ => None,
                };
                let table = &mut self.tables[array.index()];
                let entry = self.constants.get(&index).zip(stored).zip(table.as_mut());
                if !entry.is_some_and(|((at, it), table)| *table.entry(at.bits).or_insert(it) == it)
                {
                    *table = None;
                }
            }
            _ => {}
        }
    }

    pub fn is_table(&self, array: Array) -> bool {
        self.tables[array.index()].is_some()
    }

    /// The offset in the report, if `statement` stores a word of a fault's report.
    pub fn reported(&self, statement: &Statement) -> Option<u32> {
        let Statement::Store(Address::Buffer { buffer, offset, cell: Cell::I64 }, _) = *statement
        else {
            return None;
        };
        (self.faults == Some(buffer)).then(|| self.constants[&offset].bits as u32)
    }

    pub fn marks_rare(&self, statement: &Statement) -> bool {
        matches!(statement.address(), Some(Address::Buffer { buffer, cell: Cell::U8, .. }) if self.faults == Some(buffer))
    }

    /// Whether a thread that runs `block` never gets past its end.
    pub fn leaves(&self, block: &[Statement]) -> bool {
        matches!(block.last(), Some(Statement::Break(_))) || self.faults(block)
    }

    pub fn faults(&self, block: &[Statement]) -> bool {
        block.iter().any(|statement| self.reported(statement) == Some(0))
    }

    /// Whether an iteration that starts over could tell that `statement` has run.
    pub fn commits(&self, statement: &Statement) -> bool {
        match (statement, statement.address()) {
            (Statement::Let(_, Op::Load(_)), _) => false,
            (_, Some(Address::Buffer { buffer, .. })) => self.loaded.contains(&buffer),
            _ => false,
        }
    }
}
