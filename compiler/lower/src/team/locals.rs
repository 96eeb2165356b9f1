//! Team memory for the locals that a team's threads share.

use super::Team;
use crate::WorkspacePurpose;
use crate::code::{Flow, Register};
use crate::language::Frame;
use crate::memory::{MemoryPlace, Value};
use crate::number::Scalar;
use omp_front::Type;
use omp_ir::Block;
use omp_syntax::Expr;

/// A register, and the team memory that stands in for it during an inner loop.
pub type Loan<'a> = (Register<'a>, MemoryPlace<'a>);

impl<'a> Team<'a> {
    /// Team memory for a plain type, if the budget has room for it.
    pub fn allocate(&self, ty: Type) -> Option<MemoryPlace<'a>> {
        self.budget.set(self.budget.get().checked_sub(MemoryPlace::team_bytes(&ty))?);
        Some(MemoryPlace::in_team(self.code, ty))
    }

    /// The bytes of team memory that [`allocate`](Self::allocate) may still hand out.
    pub fn budget_left(&self) -> usize {
        self.budget.get()
    }

    /// Distributes `0..count` over the team's threads, between two barriers. `body` must not panic.
    pub fn together(&self, count: Scalar<'a>, body: impl Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        self.code.together(count, body)
    }

    /// Memory for a shared local: team memory if the budget allows, and otherwise a workspace.
    fn local(&self, ty: Type) -> MemoryPlace<'a> {
        self.allocate(ty.clone()).unwrap_or_else(|| {
            let purpose = WorkspacePurpose::Local(self.spills.replace(self.spills.get() + 1));
            MemoryPlace::spilled(self.inputs, purpose, ty)
        })
    }

    /// Finds memory for the arrays that an earlier attempt has shown to be shared.
    pub(super) fn place_arrays(&self) {
        let sharing = &self.code.sharing;
        sharing.wanted().iter().for_each(|it| sharing.place(it, &self.local(it.ty.clone())));
    }

    /// Lowers `fill` until every register of the team's that it changes is lent to team memory, and
    /// gives the last block. The memory is initialized here, and stands in for the registers until
    /// `end_loans`.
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

    /// Ends the loans, and copies the new values back into every thread's registers.
    pub fn end_loans(&self, loans: &[Loan<'a>]) {
        self.code.sharing.end_loans();
        loans.iter().for_each(|(register, memory)| register.set(memory.read(register.ty())));
    }
}

impl<'a> Frame<'a> {
    /// Lowers a large `[[element; M]; N]` that a team makes in unison, or gives `None` for any
    /// other expression. The whole array is filled at once, so that no thread needs a private copy
    /// of a row.
    pub fn team_array(&self, expr: &Expr) -> Option<Flow<Value<'a>>> {
        let (ty, element_ty, element) = self.repeated(expr)?;
        (self.code.is_in_unison() && MemoryPlace::is_large(&ty)).then(|| {
            let (element, memory) = (self.value(element)?, MemoryPlace::private(self.code, ty)?);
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
