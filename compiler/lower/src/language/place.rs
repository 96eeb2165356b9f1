//! The place that an expression names.

use super::Frame;
use crate::Cause;
use crate::code::Flow;
use crate::memory::Place;
use omp_syntax::{Expr, Pattern};

/// Whether a place is evaluated for reading or for mutation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Read,
    /// A subscript then calls `IndexMut`, and a constant gets a fresh copy, which reads don't need.
    Change,
}

impl Intent {
    pub fn changes_if(may_change: bool) -> Self {
        if may_change { Self::Change } else { Self::Read }
    }

    /// The intent of a scrutinee that is matched against `patterns`: a `ref mut` makes it a change.
    pub fn of<'p>(patterns: impl IntoIterator<Item = &'p Pattern>) -> Self {
        Self::changes_if(patterns.into_iter().any(Pattern::has_ref_mut))
    }
}

impl<'a> Frame<'a> {
    /// The place that `expr` names, or a temporary with its value.
    pub fn place(&self, expr: &Expr) -> Flow<Place<'a>> {
        self.place_for(expr, Intent::Read)
    }

    pub fn place_for(&self, expr: &Expr, intent: Intent) -> Flow<Place<'a>> {
        match expr {
            Expr::Local(local) => self.local(*local),
            Expr::Capture(number) => Ok(self.kernel.captures[*number as usize].clone()),
            Expr::Accumulator(number) => Ok(self.kernel.accumulators.place(*number as usize)),
            Expr::Constant(slot) if intent == Intent::Read => self.constant(*slot),
            Expr::Constant(slot) => self.constant(*slot)?.load()?.temporary(self.code),
            Expr::Field(base, name) => self.field(&self.place_for(base, intent)?.peeled(), name),
            Expr::Index(index) => self.subscript(index, intent),
            Expr::Deref(pointer) => {
                let pointer = self.place_for(pointer, intent)?;
                match pointer.shape().as_ref().and_then(|(shape, _)| shape.user_type()) {
                    // The stand-ins for other crates' arrays dereference to themselves.
                    Some(record) if !record.stands_for_foreign() => {
                        Err(Cause::Deref(record.name).into())
                    }
                    _ => Ok(pointer.dereferenced()),
                }
            }
            _ => self.value(expr)?.temporary(self.code),
        }
    }

    /// The field `name` of `record`. If there is no such field, or it is private, Rust would go
    /// through `Deref`, which is refused.
    pub(super) fn field(&self, record: &Place<'a>, name: &str) -> Flow<Place<'a>> {
        let (shape, _) = record.shape().ok_or_else(|| record.wrong_kind())?;
        let position = shape.position(name);
        if let Some(ty) = shape.user_type() {
            let module = self.callable.description.module;
            match position.map(|position| ty.fields[position].visibility.reaches(module)) {
                Some(false) => return Err(Cause::Deref(ty.name).into()),
                None if ty.traits.dereferences => return Err(Cause::Deref(ty.name).into()),
                None => return Err(Cause::HostField(name.to_owned(), ty.name).into()),
                _ => {}
            }
        }
        Ok(record.field(position.ok_or_else(|| record.wrong_kind())?))
    }
}
