//! Rewrites the values of `return` and `break`.
//!
//! A region moves a variable that it maps only after its closing copies, so an exit that leaves the
//! region keeps such a variable as it is written.

use super::HostCodeRewriter;
use super::mention::{Base, Route};
use super::serving::spell_out;
use super::token_paths::field_paths;
use crate::place::root_of;
use crate::region::is_constructor;
use crate::variables::declares;
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprBreak, Label, Lifetime};

/// A `loop` or a labelled block.
pub struct BreakTarget {
    label: Option<Lifetime>,
    is_loop: bool,
    /// How many places are mapped around it.
    mapped: usize,
    /// The variables that a `break` gives it unserved.
    given: Vec<Base>,
}

impl HostCodeRewriter {
    pub(super) fn break_target(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        let (label, mapped) = (label.map(|it| it.name.clone()), self.names.mapped_count());
        self.break_targets.push(BreakTarget { label, is_loop, mapped, given: Vec::new() });
        visit(self);
        self.carried.extend(self.break_targets.pop().into_iter().flat_map(|it| it.given));
    }

    pub(super) fn returned(&mut self, value: &mut Expr) {
        match self.loops_in_region {
            None => self.visit_expr_mut(value),
            Some(_) => self.exit_value(value, &[], &mut |_, _| true),
        }
    }

    pub(super) fn break_value(&mut self, exit: &mut ExprBreak) {
        let Some(value) = &mut exit.expr else { return };
        let is_meant = |it: &BreakTarget| match &exit.label {
            Some(_) => it.label == exit.label,
            None => it.is_loop,
        };
        let Some(target) = self.break_targets.iter().rposition(is_meant) else {
            return self.visit_expr_mut(value);
        };
        self.exit_value(value, &[], &mut |this, variable| {
            let target = &mut this.break_targets[target];
            let left = this.names.base(variable).filter(|it| {
                this.names.first_map_in(it).is_some_and(|first| first >= target.mapped)
            });
            // A caller may have mapped it too.
            target.given.extend(left.clone().map(|it| Base { route: Route::Handed, ..it }));
            left.is_some()
        });
    }

    /// Rewrites `value`, apart from the variables that `is_kept` chooses. `later` are the parts of
    /// the exit's value that are evaluated after it.
    fn exit_value(
        &mut self,
        value: &mut Expr,
        later: &[Expr],
        is_kept: &mut dyn FnMut(&mut Self, &Expr) -> bool,
    ) {
        let mut parts: Vec<&mut Expr> = match value {
            Expr::Path(_) if !is_used_in(value, later) && is_kept(self, value) => return,
            Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Expr::Call(call) if is_constructor(&call.func) => call.args.iter_mut().collect(),
            Expr::Struct(record) if record.rest.is_none() => {
                record.fields.iter_mut().map(|it| &mut it.expr).collect()
            }
            _ => return self.visit_expr_mut(value),
        };
        let all: Vec<_> = parts.iter().map(|it| (**it).clone()).chain(later.to_vec()).collect();
        for (position, part) in parts.iter_mut().enumerate() {
            self.exit_value(part, &all[position + 1..], is_kept);
        }
        if let Expr::Struct(record) = value {
            record.fields.iter_mut().for_each(spell_out);
        }
    }
}

/// Whether one of `others` uses `variable`, and so may change it.
fn is_used_in(variable: &Expr, others: &[Expr]) -> bool {
    let Some(name) = root_of(variable) else { return false };
    others.iter().filter(|other| !declares(other, name)).any(|other| {
        field_paths(other.to_token_stream()).iter().any(|it| root_of(&it.place) == Some(name))
    })
}
