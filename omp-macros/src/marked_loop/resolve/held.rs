//! Held structs: those that a body writes a part of, and also uses in a way that tokens can't tell
//! apart from that part, as in `self.flux[i] = self.slope(i)`.
//!
//! The body reaches such a struct through one borrow, with no entries in the access table. Lowering
//! sees what it really touches.

use super::{Resolved, Resolver};
use crate::marker::Marker;
use crate::place::FieldPath;
use crate::variables::Holding;
use omp_syntax::builtin;
use syn::{Expr, ExprMethodCall};

/// How the user's code names a held struct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    Itself,
    ByReference,
}

impl Resolved {
    /// The outermost captures that contain a written array, or that are written and contain another
    /// capture. One that is indexed and used as a whole is a plain race, unless a method of the
    /// user's is called on it. One with a setter is held too.
    pub(super) fn structs_to_hold(&self) -> Vec<FieldPath> {
        let numbered = || self.captures.iter().enumerate().filter(|(_, it)| it.reduction.is_none());
        let contains =
            |a: &FieldPath, b: &FieldPath| a.overlaps(b) && a.fields.len() < b.fields.len();
        let is_held = |&(number, outer): &(usize, &super::Capture)| {
            let calls = |access: &super::Access| access.path.is_empty() && access.doubt.is_some();
            self.changed.with_setters.contains(&outer.place)
                || self.is_written(number) && self.accesses_of(number).any(calls)
                || numbered().any(|(other, inner)| {
                    contains(&outer.place, &inner.place)
                        && (self.is_written(number) || self.is_written(other))
                })
        };
        let all: Vec<_> = numbered().filter(is_held).map(|(_, it)| it.place.clone()).collect();
        all.iter().filter(|it| !all.iter().any(|outer| contains(outer, it))).cloned().collect()
    }
}

impl Resolver<'_> {
    /// Notes a call on a captured variable whose name says that it writes, as `grid.set(x, y, 0)`.
    /// Any other is taken to read, and rustc refuses it if it doesn't.
    pub(super) fn note_setter(&mut self, call: &ExprMethodCall) {
        let name = call.method.to_string();
        let verb = name.split('_').next().unwrap_or_default();
        let is_setter = (builtin::lists("set put", verb) || name.ends_with("_mut"))
            && !call.args.is_empty()
            && builtin::method(&name).is_none();
        let is_writable = |it: &FieldPath| {
            self.is_tracked(&it.root) && self.function.variables.is_writable(&it.root)
        };
        let place = FieldPath::of(&call.receiver).filter(|it| is_setter && is_writable(it));
        self.resolved.changed.with_setters.extend(place);
    }

    /// Captures and marks `expr`, which is `place`, if that is held.
    pub(super) fn hold(&mut self, expr: &mut Expr, place: &FieldPath) -> bool {
        let is_held = self.cells.held.contains(place);
        let capture = is_held.then(|| self.capture(place, 0, super::place::Usage::Update, expr));
        if let Some(capture) = capture.flatten() {
            let is_reference = place.fields.is_empty()
                && self.function.variables.get(&place.root) == Some(Holding::MutableReference);
            let held = if is_reference { Held::ByReference } else { Held::Itself };
            self.resolved.captures[capture].held = Some(held);
            *expr = Marker::Capture(capture as u32).wrap(expr);
        }
        is_held
    }
}
