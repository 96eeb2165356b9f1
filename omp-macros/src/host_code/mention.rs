//! What is known of one use of a place that may be present.

use crate::place::peeled;
use proc_macro2::Ident;
use syn::{Expr, Member};

/// How a value came to borrow a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The value may point at stale elements.
    Handed,
    /// It yields or holds served values, but plain code may have built those from stale ones.
    Served,
    /// It holds current elements, or iterates over them, but those may own arrays that are stale.
    Items,
    /// The same, through `&`.
    SharedItems,
}

/// The part of a place that comes before its first subscript.
#[derive(Clone)]
pub struct Base {
    pub expr: Expr,
    pub route: Route,
    /// As in `AliasInfo`, for the value that borrows it.
    pub is_typed: bool,
    /// Whether that value holds chunks of it, which are current.
    pub is_cut: bool,
    pub(super) variable: usize,
    pub(super) fields: Vec<Member>,
}

impl Base {
    /// Whether `other` is this place or lies inside it.
    pub fn holds(&self, other: &Self) -> bool {
        self.variable == other.variable && other.fields.starts_with(&self.fields)
    }

    pub fn has_root_of(&self, other: &Self) -> bool {
        self.variable == other.variable
    }

    pub fn is(&self, other: &Self) -> bool {
        self.holds(other) && other.holds(self)
    }

    /// The place, as borrowed by a value of which nothing is known.
    pub fn handed_untyped(&self) -> Self {
        Self { route: Route::Handed, is_typed: false, ..self.clone() }
    }

    pub fn field(&self, depth: usize) -> &Member {
        &self.fields[depth]
    }

    pub fn depth(&self) -> usize {
        self.fields.len()
    }
}

/// One use of a place that may be present.
#[derive(Clone)]
pub struct Mention {
    pub base: Base,
    pub root: Ident,
    pub is_indexed: bool,
    /// Whether it ends in a subscript that is written as a range.
    pub is_section: bool,
    /// Whether a region maps its base, or a place that contains the base.
    pub is_mapped: bool,
    /// Whether its base is evidently an array, or is named by a region.
    pub is_array: bool,
    /// What the declaration shows of its base's type, as in [`TypeShape`].
    pub is_sequence: bool,
    pub has_numbers: bool,
    pub has_sequences: bool,
    pub is_variable_mutable: bool,
    /// `Some` if the place is a variable that is evidently a reference, and true for a `&mut`.
    pub reference: Option<bool>,
    /// `None` if the syntax doesn't show whether the place may be written.
    pub is_writable: Option<bool>,
    /// Whether its variable is a reference, so that no part can have been moved out.
    pub is_behind_reference: bool,
    /// Whether its variable may point straight at stale memory.
    pub may_point_at_stale: bool,
    /// As in `AliasInfo`.
    pub is_typed: bool,
    /// Whether it is a local variable with storage of its own, in which borrows have been stored.
    pub is_container: bool,
    pub was_moved: bool,
    /// The mapped places that lie in it, each with whether it may be written.
    pub holds: Vec<(Base, bool)>,
}

impl Mention {
    /// Whether `place`, which this describes, may be reached through a reference to stale values.
    pub fn is_pointed_at(&self, place: &Expr) -> bool {
        // A variable's own fields are current, but one of them may be a reference.
        let is_beyond = matches!(peeled(place), Expr::Unary(_)) || self.base.depth() > 1;
        self.is_behind_reference || (self.may_point_at_stale && is_beyond)
    }

    /// Whether a present array may lie behind a pointer in the place's elements or fields.
    pub fn may_lead_to_arrays(&self) -> bool {
        !self.has_numbers
    }

    /// What the place's value may borrow once it has been served.
    pub fn value(&self) -> Option<Base> {
        let mut base = self.items(self.is_writable != Some(false))?;
        if self.may_point_at_stale && !self.is_array && !self.is_indexed {
            base.route = Route::Handed;
        }
        Some(base)
    }

    /// The place as the source of items that are borrowed mutably or not, if those may own arrays.
    pub fn items(&self, is_mutable: bool) -> Option<Base> {
        let route = match () {
            _ if self.has_sequences && (!self.is_indexed || self.is_section) => Route::Handed,
            _ if is_mutable => Route::Items,
            _ => Route::SharedItems,
        };
        let mut base = self.base.clone();
        base.route = route;
        self.may_lead_to_arrays().then_some(base)
    }
}
