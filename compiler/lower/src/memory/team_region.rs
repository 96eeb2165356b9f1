//! Memory that the threads of one team share.

use super::region::{any_primitive, primitives};
use super::{Inputs, MemoryPlace, MemoryRegion, Place, Value};
use crate::code::{Code, Flow, Mark, MemoryId};
use crate::number::{Scalar, U32, U64};
use crate::{BufferRole, Workspace, WorkspacePurpose};
use omp_front::{Primitive, Type};
use omp_ir::{self as ir, Address, Cell, Query, Space};
use omp_plan::AccessKind;
use std::rc::Rc;

/// Storage that a team shares. Each primitive takes a whole 32- or 64-bit word, which the IR's
/// atomics can update.
pub enum TeamRegion {
    /// Team memory: one array for primitives of up to 32 bits and one for those of 64. They share
    /// one index space.
    Arrays([Option<ir::Array>; 2]),
    /// The team's part of a buffer, for what doesn't fit in team memory.
    Spilled { buffer: ir::Buffer, start: ir::Value, stride: usize },
}

/// The word that holds a primitive.
pub fn word_for(primitive: Primitive) -> Primitive {
    if primitive.bytes() == 8 { U64 } else { U32 }
}

/// The element types of the team arrays that a plain type needs: `I32`, `I64` or both.
fn words_in(ty: &Type) -> [Option<ir::Type>; 2] {
    [(U32, ir::Type::I32), (U64, ir::Type::I64)]
        .map(|(word, held)| any_primitive(ty, &|it| word_for(it) == word).then_some(held))
}

/// Whether team memory for one type can hold the other.
pub fn has_same_layout(a: &Type, b: &Type) -> bool {
    (primitives(a), words_in(a)) == (primitives(b), words_in(b))
}

impl TeamRegion {
    pub fn address(&self, position: Scalar<'_>, primitive: Primitive) -> Address {
        let is_wide = word_for(primitive) == U64;
        match *self {
            Self::Arrays(arrays) => {
                let array = arrays[usize::from(is_wide)].expect("each primitive has an array");
                Address::Array { array, index: position.cast(U32).id }
            }
            Self::Spilled { buffer, start, stride } => {
                let cell = if is_wide { Cell::I64 } else { Cell::I32 };
                let start = Scalar { ty: U64, id: start, ..position };
                Address::Buffer { buffer, offset: (start + position * stride as i64).id, cell }
            }
        }
    }
}

impl<'a> MemoryPlace<'a> {
    /// How much team memory [`in_team`](Self::in_team) takes.
    pub fn team_bytes(ty: &Type) -> usize {
        let each: u32 = words_in(ty).iter().flatten().map(|word| word.bits() / 8).sum();
        primitives(ty).max(1).saturating_mul(each as usize)
    }

    /// New team memory, for a plain type.
    pub fn in_team(code: &'a Code, ty: Type) -> Self {
        let array = |word| code.array(Space::Team, word, primitives(&ty).max(1) as u32);
        let region = TeamRegion::Arrays(words_in(&ty).map(|word| word.map(array)));
        Self::start(code, MemoryRegion::Team(Rc::new(region)), ty)
    }

    /// A workspace for a team's local that doesn't fit in team memory.
    pub fn spilled(inputs: &Inputs<'a>, purpose: WorkspacePurpose, ty: Type) -> Self {
        let (code, stride) = (inputs.code, if words_in(&ty)[1].is_some() { 8 } else { 4 });
        let bytes = primitives(&ty).saturating_mul(stride);
        let role = BufferRole::Workspace(Workspace { purpose, bytes });
        let buffer = inputs.buffer(role, "team's local", true);
        let start = code.in_prologue(|| code.query(Query::Team).cast(U64) * bytes as i64).id;
        Self::start(
            code,
            MemoryRegion::Team(Rc::new(TeamRegion::Spilled { buffer, start, stride })),
            ty,
        )
    }

    pub(super) fn team_region(&self) -> Rc<TeamRegion> {
        let MemoryRegion::Team(region) = &self.region else { unreachable!("it is team memory") };
        region.clone()
    }

    /// Tells the race check of an access to this primitive.
    pub(super) fn note_access(&self, kind: AccessKind) {
        let (memory, size) = match &self.region {
            MemoryRegion::Buffer(buffer) => (MemoryId::Buffer(*buffer), self.ty.bytes()),
            MemoryRegion::Team(region) => (MemoryId::Team(Rc::as_ptr(region).addr()), 1),
            _ => return,
        };
        self.offset.code.mark(Mark::Access { memory, size, kind }, &[self.offset]);
    }

    /// Fills nested arrays with an element of type `ty`.
    pub fn fill(&self, ty: &Type, element: &Value<'a>) -> Flow<()> {
        let (code, first) = (self.offset.code, Self { ty: ty.clone(), ..self.clone() });
        let count = code.usize(primitives(&self.ty).checked_div(primitives(ty)).unwrap_or(0));
        let store = |index| Place::Memory(first.advanced(index)).store(element.clone());
        if self.is_shared() {
            code.together(count, store)
        } else {
            code.count(count.like(0), count, store)
        }
    }

    /// Stores a whole array in unison. Where possible, all threads share the work between two
    /// barriers.
    pub(super) fn store_together(&self, value: Value<'a>) -> Flow<()> {
        let (code, place) = (self.offset.code, Place::Memory(self.clone()));
        if let Value::Large(source) = value {
            let source = Place::Memory(source);
            let copy = |index| place.element(index).store(source.element(index).load()?);
            return code.together(place.len()?, copy);
        }
        match value.clone().leaves().unwrap_or_default()[..] {
            [first, ref rest @ ..]
                if rest.iter().all(|it| (it.id, it.ty) == (first.id, first.ty)) =>
            {
                self.fill(&Type::Primitive(first.ty), &first.into())
            }
            _ => code.once(|| place.store(value)),
        }
    }
}
