//! The places that a stored reference can point to.

use super::{LocalStorage, MemoryPlace, Place};
use crate::code::Register;
use omp_front::Type;

/// One place that a stored reference may point to.
#[derive(Clone)]
pub(super) enum ReferenceTarget<'a> {
    Local(LocalStorage<'a>),
    /// Any place with the region and type of `like`, at a run-time `offset`. With a `len`, it is a
    /// slice.
    Memory {
        like: MemoryPlace<'a>,
        offset: Register<'a>,
        len: Option<Register<'a>>,
    },
}

/// Where a stored reference points now.
pub(super) fn pointee<'a>(selector: Register<'a>, targets: &[ReferenceTarget<'a>]) -> Place<'a> {
    match targets {
        [only] => only.place(),
        _ => Place::Choice(selector.get(), targets.iter().map(ReferenceTarget::place).collect()),
    }
}

impl<'a> ReferenceTarget<'a> {
    /// A target that can hold `place`. `register` makes a register for an offset or a length.
    pub fn new(place: &Place<'a>, register: impl Fn() -> Register<'a>) -> Self {
        match place {
            Place::Local(storage) => Self::Local(storage.clone()),
            Place::Memory(memory) | Place::Slice(memory, _) => {
                let len = matches!(place, Place::Slice(..)).then(&register);
                Self::Memory { like: memory.clone(), offset: register(), len }
            }
            Place::Choice(..) => unreachable!("a choice is stored one place at a time"),
        }
    }

    /// Whether this target can stand for `place`. All of one reference's places have the same type,
    /// except that arrays can stand for slices, so only regions and array lengths are compared.
    pub fn can_hold(&self, place: &Place<'a>) -> bool {
        let length = |ty: &Type| if let Type::Array(_, len) = ty { Some(*len) } else { None };
        match (self, place) {
            (Self::Local(a), Place::Local(b)) => a.is(b),
            (Self::Memory { like, len: None, .. }, Place::Memory(memory))
            | (Self::Memory { like, len: Some(_), .. }, Place::Slice(memory, _)) => {
                like.region == memory.region && length(&like.ty) == length(&memory.ty)
            }
            _ => false,
        }
    }

    pub fn set(&self, place: &Place<'a>) {
        if let (Self::Memory { offset, len, .. }, Place::Memory(memory) | Place::Slice(memory, _)) =
            (self, place)
        {
            offset.set(memory.offset);
            if let (Some(register), Place::Slice(_, len)) = (len, place) {
                register.set(*len);
            }
        }
    }

    fn place(&self) -> Place<'a> {
        match self {
            Self::Local(storage) => Place::Local(storage.clone()),
            Self::Memory { like, offset, len } => {
                let memory = MemoryPlace { offset: offset.get(), ..like.clone() };
                match len {
                    Some(len) => Place::Slice(memory, len.get()),
                    None => Place::Memory(memory),
                }
            }
        }
    }
}
