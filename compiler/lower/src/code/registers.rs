//! A plain value as a list of its primitives, which is how threads hand values to each other.

use super::{Flow, Register};
use crate::number::Scalar;

/// The primitives of a plain value, in the order of `DeviceCopy::to_words`.
pub type Scalars<'a> = Vec<Scalar<'a>>;

/// Mutable [`Scalars`].
pub struct RegisterList<'a>(Vec<Register<'a>>);

impl<'a> RegisterList<'a> {
    pub fn holding(leaves: &[Scalar<'a>]) -> Self {
        Self(leaves.iter().copied().map(Register::holding).collect())
    }

    pub fn get(&self) -> Scalars<'a> {
        self.0.iter().map(|register| register.get()).collect()
    }

    pub fn set(&self, leaves: &[Scalar<'a>]) {
        self.0.iter().zip(leaves).for_each(|(register, &leaf)| register.set(leaf));
    }

    pub fn update(&self, new: impl FnOnce(Scalars<'a>) -> Flow<Scalars<'a>>) -> Flow<()> {
        new(self.get()).map(|leaves| self.set(&leaves))
    }
}
