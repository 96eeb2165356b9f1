//! Blocks, loops, `match`, `break`, `continue` and `return`.

use super::coercion::require_type;
use super::frame::JumpTargets;
use super::{Frame, Intent};
use crate::code::{Flow, Join, Stop};
use crate::memory::{Place, Value};
use omp_syntax::Slot;
use omp_syntax::{Arm, Block, Expr, For, Label, Let, Pattern, Statement};

impl<'a> Frame<'a> {
    pub fn block(&self, block: &Block, ty: Option<Slot>) -> Flow<Value<'a>> {
        let run = || {
            for statement in &block.statements {
                match statement {
                    Statement::Let(binding) => self.let_statement(binding)?,
                    Statement::Declare(locals) => locals.iter().for_each(|&it| self.declare(it)),
                    Statement::Expr(expr) => drop(self.value(expr)?),
                }
            }
            self.value_as(&block.value, ty)
        };
        let Some(label) = block.label else { return run() };
        self.code.join(|after| {
            self.exits
                .borrow_mut()
                .insert(label, JumpTargets { after: after.clone(), next: None, ty });
            run()
        })
    }

    pub fn let_statement(&self, binding: &Let) -> Flow<()> {
        let Let { pattern, ty, value, otherwise } = binding;
        if let Some(arguments) = self.intrinsic_arguments(value, "team_share") {
            return self.define_share(binding, arguments);
        }
        let typed = || self.coerce_to(self.value(value)?, *ty);
        let place = match (pattern, ty) {
            (Pattern::Bind(local), _) => return self.define(*local, typed()?),
            // rustc coerces nothing that a pattern borrows.
            (_, Some(slot))
                if matches!(self.ty(*slot), omp_front::Type::Reference(_))
                    && !pattern.has_ref_mut() =>
            {
                typed()?.temporary(self.code)?
            }
            _ => {
                let place = self.place_for(value, Intent::of([pattern]))?;
                if let Some(slot) = ty {
                    require_type(&place.load()?, &self.ty(*slot))?;
                }
                place
            }
        };
        if let Some(otherwise) = otherwise {
            self.code.when(!self.matches(pattern, &place)?, || self.value(otherwise).map(drop))?;
        }
        self.bind(pattern, &place)
    }

    pub fn match_arms(
        &self,
        scrutinee: &Place<'a>,
        arms: &[Arm],
        ty: Option<Slot>,
    ) -> Flow<Value<'a>> {
        self.code.join(|after| {
            for (position, Arm { pattern, guard, body }) in arms.iter().enumerate() {
                let taken = match guard {
                    Some(guard) => self.try_bind_if(pattern, scrutinee, guard)?,
                    None if position + 1 < arms.len() => self.try_bind(pattern, scrutinee)?,
                    // A `match` is exhaustive, so what is left needs no test.
                    None => {
                        return self
                            .bind(pattern, scrutinee)
                            .and_then(|()| self.value_as(body, ty));
                    }
                };
                self.code.when(taken, || after.leave(self.value_as(body, ty)?))?;
            }
            Err(Stop::Diverged)
        })
    }

    pub fn endless_loop(&self, label: Label, body: &Expr, ty: Option<Slot>) -> Flow<Value<'a>> {
        self.note_open_loop();
        self.code.join(|after| {
            self.code.repeat(|_| self.iteration_as(label, after, body, ty))?;
            Err(Stop::Diverged)
        })
    }

    pub fn for_loop(&self, looped: &For) -> Flow<Value<'a>> {
        if let Some(arguments) = self.intrinsic_arguments(&looped.items, "team_loop") {
            return self.inner_loop(looped, arguments).map(|()| Value::UNIT);
        }
        let items = self.loop_items(&looped.items)?;
        self.note_if_endless(&items);
        self.code.join(|after| {
            self.traverse(&items, &|item| {
                self.bind_value(&looped.pattern, item)?;
                self.iteration(looped.label, after, &looped.body)
            })?;
            Ok(Value::UNIT)
        })
    }

    pub fn iteration(&self, label: Label, after: &Join<'a>, body: &Expr) -> Flow<()> {
        self.iteration_as(label, after, body, None)
    }

    fn iteration_as(
        &self,
        label: Label,
        after: &Join<'a>,
        body: &Expr,
        ty: Option<Slot>,
    ) -> Flow<()> {
        self.code.labelled(|next| {
            self.exits
                .borrow_mut()
                .insert(label, JumpTargets { after: after.clone(), next: Some(next), ty });
            self.value(body).map(drop)
        })
    }

    pub fn break_with<T>(&self, label: Label, value: &Expr) -> Flow<T> {
        let JumpTargets { after, ty, .. } = self.exits.borrow()[&label].clone();
        after.leave(self.value_as(value, ty)?)
    }

    pub fn continue_loop<T>(&self, label: Label) -> Flow<T> {
        self.code.leave(self.exits.borrow()[&label].next.expect("`continue` names a loop"))
    }

    pub fn return_with<T>(&self, value: Value<'a>) -> Flow<T> {
        let (after, ty) = self.result.as_ref().expect("a body runs with somewhere to return to");
        after.leave(self.coerce_to(value, *ty)?)
    }
}
