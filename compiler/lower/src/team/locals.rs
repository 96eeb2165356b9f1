//! Team memory for the locals that a team's threads share.

use super::Team;
use crate::Purpose;
use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::{Memory, Value};
use crate::number::Scalar;
use omp_front::Type;
use omp_ir::Block;
use omp_syntax::Expr;

/// A register, and the team memory that stands in for it during an inner loop.
pub type Loan<'a> = (Register<'a>, Memory<'a>);

impl<'a> Team<'a> {
    /// Team memory for a plain type, if there is room.
    pub fn allocate(&self, ty: Type) -> Option<Memory<'a>> {
        self.budget.set(self.budget.get().checked_sub(Memory::team_bytes(&ty))?);
        Some(Memory::in_team(self.code, ty))
    }

    /// The bytes of team memory that [`allocate`](Self::allocate) may still hand out.
    pub fn budget_left(&self) -> usize {
        self.budget.get()
    }

    /// Has the threads share `0..count` between two barriers, for work that can't fail.
    pub fn together(&self, count: Scalar<'a>, body: impl Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        self.code.together(count, body)
    }

    fn local(&self, ty: Type) -> Memory<'a> {
        self.allocate(ty.clone()).unwrap_or_else(|| {
            let purpose = Purpose::Local(self.spills.replace(self.spills.get() + 1));
            Memory::spilled(self.inputs, purpose, ty)
        })
    }

    /// Finds memory for the arrays that an earlier draft has shown to be shared.
    pub(super) fn place_arrays(&self) {
        let sharing = &self.code.sharing;
        sharing.wanted().iter().for_each(|it| sharing.place(it, &self.local(it.ty.clone())));
    }

    /// The block that `fill` writes, with team memory standing in for each of the team's registers
    /// that it changes. That memory is filled here, and stands in until `end_loans`.
    pub fn lend_registers(&self, fill: impl Fn() -> Flow<()>) -> Flow<(Block, Vec<Loan<'a>>)> {
        let (code, mut loans) = (self.code, Vec::new());
        loop {
            let block = code.nested(&fill)?;
            let changed = code.sharing.take_unlent(code);
            if changed.is_empty() {
                return Ok((block, loans));
            }
            for register in changed {
                let memory = self.local(Type::Primitive(register.ty()));
                memory.write(register.get())?;
                code.sharing.lend(register, &memory);
                loans.push((register, memory));
            }
        }
    }

    /// Gives each thread the registers' new values.
    pub fn end_loans(&self, loans: &[Loan<'a>]) {
        self.code.sharing.end_loans();
        loans.iter().for_each(|(register, memory)| register.set(memory.read(register.ty())));
    }
}

impl<'a> Frame<'a> {
    /// A large `[[element; M]; N]` that a team makes in unison, or `None` for any other expression.
    /// It is filled in one go, so that no thread needs a copy of its own of a row.
    pub fn team_array(&self, expr: &Expr) -> Option<Flow<Value<'a>>> {
        let (ty, element_ty, element) = self.repeated(expr)?;
        (self.code.is_in_unison() && Memory::is_large(&ty)).then(|| {
            let (element, memory) = (self.value(element)?, Memory::private(self.code, ty)?);
            memory.fill(&element_ty, &element).map(|()| Value::Large(memory))
        })
    }

    /// The type of `[[element; M]; N]`, the element's type and the element, for any depth.
    fn repeated<'e>(&self, expr: &'e Expr) -> Option<(Type, Type, &'e Expr)> {
        let Expr::Repeat(element, slot) = expr else { return None };
        let whole = self.ty(*slot);
        let Type::Array(ty, _) = &whole else { return None };
        let innermost = self.repeated(element).map(|(_, ty, element)| (ty, element));
        let (ty, element) = innermost.unwrap_or((Type::clone(ty), element));
        Some((whole, ty, element))
    }
}
