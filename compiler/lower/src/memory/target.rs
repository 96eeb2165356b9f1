//! The places that a stored reference can point to.

use super::{Memory, Place, Storage};
use crate::code::Register;
use omp_front::Type;

#[derive(Clone)]
pub(super) enum Target<'a> {
    Local(Storage<'a>),
    /// Some place in the region of `like`, and of its type. With a length it starts a slice.
    Memory {
        like: Memory<'a>,
        offset: Register<'a>,
        len: Option<Register<'a>>,
    },
}

/// Where a stored reference points now.
pub(super) fn pointee<'a>(selector: Register<'a>, targets: &[Target<'a>]) -> Place<'a> {
    match targets {
        [only] => only.place(),
        _ => Place::Choice(selector.get(), targets.iter().map(Target::place).collect()),
    }
}

impl<'a> Target<'a> {
    /// `register` makes one for an offset or a length.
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

    /// All of one reference's places have one type, except that arrays can stand for slices.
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
                let memory = Memory { offset: offset.get(), ..like.clone() };
                match len {
                    Some(len) => Place::Slice(memory, len.get()),
                    None => Place::Memory(memory),
                }
            }
        }
    }
}
