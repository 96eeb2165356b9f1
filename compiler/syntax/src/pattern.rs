//! The stored syntax of patterns.

#![expect(missing_docs, reason = "the variants are Rust's own patterns")]

use crate::{Literal, Local, Slot};
use nanoserde::{DeBin, SerBin};

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Pattern {
    Wild,
    Bind(Local),
    /// `mut name` inside another pattern, which binds by value whatever the default binding mode
    /// is.
    BindMut(Local),
    /// `ref name`, or with `true` `ref mut name`.
    BindRef(Local, bool),
    /// `name @ pattern`.
    Both(Box<Pattern>, Box<Pattern>),
    Equal(Bound),
    /// A range, and whether it includes its upper bound.
    Range(Option<Bound>, Option<Bound>, bool),
    Deref(Box<Pattern>),
    Some(Box<Pattern>),
    None,
    /// The fields of a struct, or of the variant with this name.
    Named(String, Box<Pattern>),
    /// A tuple or a tuple struct.
    Tuple(Box<Sequence>),
    Struct(Vec<FieldPattern>),
    Slice(Box<Sequence>),
    Or(Vec<Pattern>),
}

impl Pattern {
    /// The patterns directly inside it.
    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Both(a, b) => vec![a, b],
            Self::Deref(inner) | Self::Some(inner) | Self::Named(_, inner) => vec![inner],
            Self::Tuple(it) | Self::Slice(it) => {
                it.front.iter().chain(&it.rest).chain(&it.back).collect()
            }
            Self::Struct(fields) => fields.iter().map(|field| &field.pattern).collect(),
            Self::Or(alternatives) => alternatives.iter().collect(),
            Self::Bind(_) | Self::BindMut(_) | Self::BindRef(..) => Vec::new(),
            Self::Wild | Self::Equal(_) | Self::Range(..) | Self::None => Vec::new(),
        }
    }

    /// The locals that it binds.
    pub fn bindings(&self) -> Vec<Local> {
        match self {
            Self::Bind(local) | Self::BindMut(local) | Self::BindRef(local, _) => vec![*local],
            _ => self.parts().into_iter().flat_map(Self::bindings).collect(),
        }
    }

    /// Whether it binds a name with `ref mut`.
    pub fn has_ref_mut(&self) -> bool {
        matches!(self, Self::BindRef(_, true)) || self.parts().into_iter().any(Self::has_ref_mut)
    }

    /// Expands every `|` into a list of patterns without one, in the order that Rust tries them.
    pub fn alternatives(&self) -> Vec<Self> {
        let mut pattern = self.clone();
        let Some(cases) =
            pattern.first_or().map(|or| or.parts().into_iter().cloned().collect::<Vec<_>>())
        else {
            return vec![pattern];
        };
        let with = |case| {
            let mut pattern = self.clone();
            *pattern.first_or().expect("it has one") = case;
            pattern.alternatives()
        };
        cases.into_iter().flat_map(with).collect()
    }

    fn first_or(&mut self) -> Option<&mut Self> {
        match self {
            Self::Or(_) => Some(self),
            Self::Both(_, inner)
            | Self::Deref(inner)
            | Self::Some(inner)
            | Self::Named(_, inner) => inner.first_or(),
            Self::Tuple(it) | Self::Slice(it) => {
                it.front.iter_mut().chain(&mut it.back).find_map(Self::first_or)
            }
            Self::Struct(fields) => fields.iter_mut().find_map(|field| field.pattern.first_or()),
            _ => None,
        }
    }
}

/// A literal or a constant in a pattern.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Bound {
    /// A literal, which has the type of the matched value.
    Literal(Literal),
    Constant(Slot),
}

/// The patterns before and after a `..`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Sequence {
    pub front: Vec<Pattern>,
    pub rest: Option<Pattern>,
    pub back: Vec<Pattern>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct FieldPattern {
    pub name: String,
    pub pattern: Pattern,
}
