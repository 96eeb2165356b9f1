//! SPIR-V for statements and structured control flow. Multi-level exits are already flattened.

use super::Emitter;
use super::module::ids;
use omp_backend::Result;
use omp_ir::{Block, Statement, Value};
use rspirv::dr::Operand;
use rspirv::spirv::{LoopControl, MemorySemantics, Op, Scope, SelectionControl, Word};

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Result<()> {
        for statement in block {
            match *statement {
                Statement::Let(value, op) => {
                    let id = self.op(op, self.kernel.type_of(value))?;
                    self.values.insert(value, id);
                }
                Statement::Set(variable, value) => {
                    let pointer = self.variable(variable);
                    self.module.effect(Op::Store, ids(&[pointer, self.values[&value]]));
                }
                Statement::Store(address, value) => self.store(address, self.values[&value]),
                Statement::If(condition, ref then, ref otherwise) => {
                    self.selection(condition, then, otherwise)?;
                }
                Statement::Loop(_, ref body) => self.repetition(body)?,
                Statement::Block(..) => unreachable!("exits have been flattened"),
                Statement::Break(_) => self.branch(*self.loops.last().expect("a loop is open")),
                Statement::Barrier => self.barrier(),
            }
        }
        Ok(())
    }

    fn selection(&mut self, condition: Value, then: &Block, otherwise: &Block) -> Result<()> {
        let [yes, merge] = [(); 2].map(|()| self.module.builder.id());
        let no = if otherwise.is_empty() { merge } else { self.module.builder.id() };
        let operands = vec![Operand::IdRef(merge), SelectionControl::NONE.into()];
        self.module.effect(Op::SelectionMerge, operands);
        self.module.effect(Op::BranchConditional, ids(&[self.values[&condition], yes, no]));
        self.nested(yes, then, merge)?;
        if no != merge {
            self.nested(no, otherwise, merge)?;
        }
        self.module.label(merge);
        Ok(())
    }

    fn repetition(&mut self, body: &Block) -> Result<()> {
        let [header, start, again, merge] = [(); 4].map(|()| self.module.builder.id());
        self.branch(header);
        self.module.label(header);
        // Unrolling would nest each iteration inside the previous one's exit test, and could exceed
        // the driver's depth limit.
        let shallow = self.target.mask_levels.is_some();
        let control = if shallow { LoopControl::DONT_UNROLL } else { LoopControl::NONE };
        let operands = vec![Operand::IdRef(merge), Operand::IdRef(again), control.into()];
        self.module.effect(Op::LoopMerge, operands);
        self.branch(start);
        self.loops.push(merge);
        self.nested(start, body, again)?;
        self.loops.pop();
        self.module.label(again);
        self.branch(header);
        self.module.label(merge);
        Ok(())
    }

    /// Emits `block` under `label`, and goes on to `next` unless it ends in a `Break`.
    fn nested(&mut self, label: Word, block: &Block, next: Word) -> Result<()> {
        self.module.label(label);
        self.block(block)?;
        if !matches!(block.last(), Some(Statement::Break(_))) {
            self.branch(next);
        }
        Ok(())
    }

    fn branch(&mut self, label: Word) {
        self.module.effect(Op::Branch, ids(&[label]));
    }

    fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::MAKE_AVAILABLE
            | MemorySemantics::MAKE_VISIBLE
            | MemorySemantics::WORKGROUP_MEMORY
            | MemorySemantics::UNIFORM_MEMORY;
        let [team, semantics] =
            [Scope::Workgroup as u32, semantics.bits()].map(|n| self.module.i32(n));
        self.module.effect(Op::ControlBarrier, ids(&[team, team, semantics]));
    }
}
