//! How messages refer to an array.

use std::fmt;
use std::panic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ArrayName {
    /// As a clause or a loop spells it.
    Variable(&'static str),
    /// A `Mapped`, identified by the source location that created it.
    Mapped(&'static Location<'static>),
    /// An array of a `Resident`, identified by the source location that created the `Resident`.
    Resident(&'static Location<'static>),
    /// The argument of this function.
    ArgumentOf(&'static str),
}

impl fmt::Display for ArrayName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "`{name}`"),
            Self::Mapped(location) => write!(f, "the `Mapped` made at {location}"),
            Self::Resident(location) => write!(f, "an array of the `Resident` made at {location}"),
            Self::ArgumentOf(function) => write!(f, "the slice given to `{function}`"),
        }
    }
}
