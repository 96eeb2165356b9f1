//! Which binding a name means, and which loop a `break` leaves.

use super::names::text;
use crate::generated;
use omp_syntax::{Label, Local};
use proc_macro2::{Ident, Span};
use syn::Lifetime;

#[derive(Default)]
pub struct Scopes {
    /// The names in scope, innermost last. An item shadows outer bindings, and has no number.
    names: Vec<(String, Option<Local>)>,
    locals: Local,
    /// Every use of a binding so far.
    pub uses: Vec<Local>,
    /// The bindings that are declared `mut`.
    pub mutable: std::collections::BTreeSet<Local>,
    /// The enclosing loops and labelled blocks, up to the nearest closure.
    pub targets: Vec<BreakTarget>,
    labels: Label,
}

pub struct BreakTarget {
    name: Option<Lifetime>,
    is_loop: bool,
    label: Label,
}

impl Scopes {
    pub fn depth(&self) -> usize {
        self.names.len()
    }

    pub fn leave(&mut self, depth: usize) {
        self.names.truncate(depth);
    }

    /// The number that the next binding will get.
    pub fn next_local(&self) -> Local {
        self.locals
    }

    pub fn bind(&mut self, name: &Ident) -> Local {
        self.names.push((text(name), Some(self.locals)));
        self.locals += 1;
        self.locals - 1
    }

    pub fn hide(&mut self, name: &Ident) {
        self.names.push((text(name), None));
    }

    pub fn find(&self, name: &Ident) -> Option<Local> {
        let name = text(name);
        self.names.iter().rfind(|(bound, _)| *bound == name)?.1
    }

    pub fn enter_target(&mut self, label: Option<&syn::Label>, is_loop: bool) -> Label {
        let name = label.map(|label| label.name.clone());
        self.labels += 1;
        self.targets.push(BreakTarget { name, is_loop, label: self.labels });
        self.labels
    }

    pub fn find_target(&self, name: Option<&Lifetime>) -> Option<Label> {
        let meant = |target: &&BreakTarget| match name {
            Some(_) => target.name.as_ref() == name,
            None => target.is_loop,
        };
        self.targets.iter().rfind(meant).map(|target| target.label)
    }
}

/// A label's name in the witness, where every `break` names its target.
pub fn witness_label(label: Label) -> Lifetime {
    generated::label(format!("label_{label}"), Span::mixed_site())
}
