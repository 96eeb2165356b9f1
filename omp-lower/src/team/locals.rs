//! The locals that a team's threads share.

use super::{Order, Team};
use crate::Purpose;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Memory, Place, Value, primitives};
use crate::number::Scalar;
use omp_front::Type;
use omp_syntax::{Expr, Let, Local, Pattern};

impl<'a> Team<'a> {
    /// Team memory for a plain type, if there is room.
    pub fn allocate(&self, ty: Type) -> Option<Memory<'a>> {
        self.room.set(self.room.get().checked_sub(Memory::team_bytes(&ty))?);
        Some(Memory::in_team(self.code, ty))
    }

    /// Has the threads share `0..count` between two barriers, for work that can't fail.
    pub fn together(&self, count: Scalar<'a>, body: impl Fn(Scalar<'a>) -> Flow<()>) -> Flow<()> {
        self.code.barrier();
        self.code.in_unison(false, || self.by_number().share(count, Order::Interleaved, body))?;
        self.code.barrier();
        Ok(())
    }

    fn local(&self, binding: &Let, local: Local, ty: Type) -> Memory<'a> {
        let mut locals = self.locals.borrow_mut();
        let purpose = Purpose::Local(locals.len());
        let new = || {
            self.allocate(ty.clone()).unwrap_or_else(|| Memory::spilled(self.inputs, purpose, ty))
        };
        locals.entry((std::ptr::from_ref(binding).addr(), local)).or_insert_with(new).clone()
    }

    /// Fills nested arrays with an element.
    fn fill(&self, memory: &Memory<'a>, ty: &Type, element: &Value<'a>) -> Flow<()> {
        let first = Memory { ty: ty.clone(), ..memory.clone() };
        let count = primitives(&memory.ty).checked_div(primitives(ty)).unwrap_or(0);
        let store = |index| Place::Memory(first.advanced(index)).store(element.clone());
        self.together(self.code.usize(count), store)
    }
}

impl<'a> Frame<'a> {
    /// `let pattern = team_shared(value)`.
    pub fn shared_let(&self, binding: &Let, value: &Expr) -> Flow<()> {
        let team = &self.kernel.team;
        // No thread needs a copy of its own of `[[element; M]; N]`, which may be large.
        if let (&Pattern::Bind(local), Some((ty, element_ty, element))) =
            (&binding.pattern, self.repeated(value))
        {
            let element = self.value(element)?;
            if element.plain_type().is_some() {
                let memory = team.local(binding, local, ty);
                team.fill(&memory, &element_ty, &element)?;
                return self.define(local, Value::Large(memory));
            }
            return Err(cannot_share());
        }
        self.let_statement(&Let { value: value.clone(), ..binding.clone() })?;
        binding.pattern.bindings().into_iter().try_for_each(|local| {
            let value = self.local(local)?.load()?;
            let Some(ty) = value.plain_type() else {
                return if points_to_shared(&value) { Ok(()) } else { Err(cannot_share()) };
            };
            let memory = team.local(binding, local, ty);
            let shared = Place::Memory(memory.clone());
            match value {
                Value::Large(own) => team.together(shared.len()?, |index| {
                    shared.element(index).store(Place::Memory(own.clone()).element(index).load()?)
                })?,
                value => shared.store(value)?,
            }
            self.define(local, Value::Large(memory))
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

/// Whether a value is made of references through which every thread sees the others' writes.
fn points_to_shared(value: &Value<'_>) -> bool {
    match value {
        Value::Reference(place) => place.peeled().is_shared(),
        Value::Record(_, parts) | Value::Array(parts) => parts.iter().all(points_to_shared),
        _ => false,
    }
}

fn cannot_share() -> Stop {
    Stop::construct(
        "share this local with its team",
        "have the inner loop write to a named array of numbers or of `DeviceCopy` values",
    )
}
