//! The mapping mistakes and conflicts that `OMP_CHECK` reports, and their messages.

use super::Writer;
use crate::data::ArrayName;
use crate::launch::Site;
use crate::observe::SourceLine;
use crate::warning::print_once;
use std::fmt;

/// The name of a present array, and the source line that mapped it.
#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    pub(crate) name: ArrayName,
    pub(crate) place: SourceLine,
}

impl Mapping {
    pub(super) fn owns_the_array(self) -> bool {
        matches!(self.name, ArrayName::Mapped(_))
    }
}

/// An element of one of a loop's arrays.
pub(crate) struct Element {
    pub(crate) array: &'static str,
    pub(crate) index: usize,
}

/// One iteration's access to an element.
pub(crate) struct Touch {
    /// The value of each collapsed loop's variable.
    pub(crate) iteration: Vec<i128>,
    pub(crate) writes: bool,
}

pub(crate) enum Mistake {
    /// A loop reads an element that the host changed without the runtime's knowledge.
    Read { site: &'static Site, element: Element, mapping: Mapping },
    /// A loop's results are unmapped or overwritten before anything has read them.
    Dropped { writer: Writer, mapping: Mapping, overwritten_at: Option<SourceLine> },
    /// Two iterations of an `unsafe(independent)` loop access one element, and at least one writes.
    Conflict { site: &'static Site, element: Element, first: Touch, second: Touch },
}

impl Mistake {
    /// Prints the mistake, once for each kind, loop and array.
    pub(crate) fn report(&self) {
        let (site, array) = match self {
            Self::Read { site, element, .. } => (*site, element.array),
            Self::Dropped { writer, .. } => (writer.site, writer.name),
            Self::Conflict { site, element, .. } => (*site, element.array),
        };
        let subject = (std::mem::discriminant(self), std::ptr::from_ref(site), array);
        print_once(subject, "check", self);
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { site, element, mapping } => write!(
                f,
                "{site} reads a stale {element}: the host changed it after it was copied to the \
                 device ({mapping}). Call `update_device` after the change."
            ),
            Self::Dropped { writer: Writer { site, name }, mapping, overwritten_at } => {
                write!(f, "the results that {site} left in `{name}` are dropped unread ")?;
                match overwritten_at {
                    Some(place) => write!(f, "by the copy at {place}. Call `update_host` first."),
                    None if mapping.owns_the_array() => {
                        write!(f, "({mapping}). Read them with `host` or `into_vec`.")
                    }
                    None => write!(
                        f,
                        "({mapping}). Map it with `from` or `tofrom`, or call `update_host`."
                    ),
                }
            }
            Self::Conflict { site, element, first, second } => write!(
                f,
                "{site} is `unsafe(independent)`, but has a conflict on {element}: {first}, and \
                 {second}. Give each iteration elements of its own, or use `#[atomic]`."
            ),
        }
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            ArrayName::Variable(_) => write!(f, "mapped as {} at {}", self.name, self.place),
            name => write!(f, "it is {name}"),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "element {} of `{}`", self.index, self.array)
    }
}

impl fmt::Display for Touch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.iteration.iter().map(i128::to_string).collect();
        let verb = if self.writes { "writes" } else { "reads" };
        match &values[..] {
            [value] => write!(f, "iteration {value} {verb} it"),
            _ => write!(f, "iteration ({}) {verb} it", values.join(", ")),
        }
    }
}
