//! `a[i]` and `a[i..j]`, with their bounds checks.

use super::{Frame, Intent};
use crate::Checks;
use crate::code::{Flow, Stop};
use crate::memory::LocalStorage;
use crate::memory::{Place, RecordShape, Value};
use crate::number::Scalar;
use omp_syntax::Expr;
use omp_syntax::{Index, Planned};

/// A way for a subscript to be out of bounds, with std's message and the numbers in it.
pub struct BoundsViolation<'a> {
    pub occurs: Scalar<'a>,
    text: &'static str,
    numbers: [Scalar<'a>; 2],
}

impl<'a> Frame<'a> {
    pub fn subscript(&self, subscript: &Index, intent: Intent) -> Flow<Place<'a>> {
        let place = self.selected(subscript, intent)?;
        subscript.touch.iter().try_for_each(|touch| self.touch(&place, touch))?;
        Ok(place)
    }

    fn selected(&self, subscript: &Index, intent: Intent) -> Flow<Place<'a>> {
        let base = self.place_for(&subscript.base, intent)?.peeled();
        // Rust follows the base's references before or after the index, depending on their types.
        let pointers = self.references_on(&subscript.base)?;
        let repointings = || pointers.iter().map(LocalStorage::repointings).sum::<usize>();
        let (before, index) = (repointings(), self.value(&subscript.index)?);
        if repointings() != before {
            let what = "assign a reference inside a subscript that goes through it";
            return Err(Stop::construct(what, "assign it in a statement of its own"));
        }
        self.at(subscript.line);
        let (slot, name) = match intent {
            Intent::Read => (subscript.shared, "index"),
            Intent::Change => (subscript.mutable, "index_mut"),
        };
        if let omp_front::Callee::Foreign(_) = self.callee(slot) {
            return self.glam_component(&base, index.scalar()?);
        }
        if let Some(describe) = self.declared(self.callee(slot), name)? {
            let callee = self.enter(describe, self.origin, name)?;
            let element = callee.run(vec![Value::Reference(base), index])?;
            return Ok(element.temporary(self.code)?.dereferenced());
        }
        match (subscript.planned, self.kernel.request.variant.checks) {
            (Planned::No, _) | (_, Checks::All) | (Planned::Conditional, Checks::Conditional) => {
                self.index(&base, index)
            }
            _ => Ok(self.locate(&base, index)?.0),
        }
    }

    /// The local references that `place` goes through before its first subscript.
    fn references_on(&self, place: &Expr) -> Flow<Vec<LocalStorage<'a>>> {
        let mut found = match place {
            Expr::Field(base, _) | Expr::Deref(base) => self.references_on(base)?,
            Expr::Index(index) => self.references_on(&index.base)?,
            _ => Vec::new(),
        };
        if is_path(place) {
            self.place_for(place, Intent::Read)?.add_references(&mut found);
        }
        Ok(found)
    }

    /// `sequence[index]`, checked.
    pub fn index(&self, sequence: &Place<'a>, index: Value<'a>) -> Flow<Place<'a>> {
        let (place, violations) = self.locate(sequence, index)?;
        for BoundsViolation { occurs, text, numbers } in violations {
            self.fail_if(occurs, text, &numbers)?;
        }
        Ok(place)
    }

    /// `sequence[index]` without its checks, and the ways in which it can be out of bounds, in the
    /// order that std checks them.
    pub fn locate(
        &self,
        sequence: &Place<'a>,
        index: Value<'a>,
    ) -> Flow<(Place<'a>, Vec<BoundsViolation<'a>>)> {
        let len = sequence.len()?;
        let (inclusive, bounds) = match index {
            Value::Scalar(index) => {
                let text = "index out of bounds: the len is {} but the index is {}";
                let violation =
                    BoundsViolation { occurs: !index.below(len), text, numbers: [len, index] };
                return Ok((sequence.element(index), vec![violation]));
            }
            Value::Record(RecordShape::Range { inclusive }, bounds) => (inclusive, bounds),
            _ => return Err(Stop::mismatch()),
        };
        let start = bounds[0].bound().unwrap_or(len.like(0));
        let written = bounds[1].bound().unwrap_or(len);
        let (end, past) = match inclusive {
            true => (written + 1, written.at_least(len)),
            false => (written, written.above(len)),
        };
        let violations = [
            (
                start.above(len),
                "range start index {} out of range for slice of length {}",
                [start, len],
            ),
            (past, "range end index {} out of range for slice of length {}", [written, len]),
            (start.above(end), "slice index starts at {} but ends at {}", [start, end]),
        ];
        let violations =
            violations.map(|(occurs, text, numbers)| BoundsViolation { occurs, text, numbers });
        Ok((sequence.slice(start, end - start), violations.into()))
    }
}

/// Whether `place` is a binding, with any fields and dereferences.
fn is_path(place: &Expr) -> bool {
    match place {
        Expr::Field(base, _) | Expr::Deref(base) => is_path(base),
        other => matches!(other, Expr::Local(_)),
    }
}
