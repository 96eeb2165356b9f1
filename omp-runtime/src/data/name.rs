//! How messages refer to an array.

use std::fmt;
use std::panic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    /// As a clause or a loop spells it.
    Variable(&'static str),
    /// A `Mapped`, by where it was made.
    Mapped(&'static Location<'static>),
    /// A `Resident`, by where it was made.
    Resident(&'static Location<'static>),
    /// The argument of this function.
    ArgumentOf(&'static str),
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "`{name}`"),
            Self::Mapped(location) => write!(f, "the `Mapped` made at {location}"),
            Self::Resident(location) => write!(f, "an array of the `Resident` made at {location}"),
            Self::ArgumentOf(function) => write!(f, "the slice given to `{function}`"),
        }
    }
}
