//! A function that calls itself only as its last step, which becomes a loop.

use super::Frame;
use crate::code::{Flow, Stop};
use crate::memory::{LocalStorage, Value};
use omp_front::{Callee, Fact, Type};
use omp_ir::Label;
use omp_syntax::{Call, Expr, Local, Pattern, Statement};

/// Where a tail call goes.
#[derive(Clone)]
pub struct Restart<'a> {
    label: Label,
    /// The next value of each parameter, unless every call passes it on as it is.
    arguments: Vec<Option<LocalStorage<'a>>>,
}

/// Collects the calls after which the function returns. `is_last` says that `expr` is its result.
fn last_calls<'e>(expr: &'e Expr, is_last: bool, found: &mut Vec<&'e Call>) {
    match expr {
        Expr::Call(call) if is_last => found.push(call),
        Expr::Return(value) => last_calls(value, true, found),
        Expr::Coerced(last, _) | Expr::And(_, last) | Expr::Or(_, last) => {
            last_calls(last, is_last, found)
        }
        Expr::If(_, then, otherwise) => {
            [then, otherwise].into_iter().for_each(|side| last_calls(side, is_last, found))
        }
        Expr::Match(_, arms) => arms.iter().for_each(|arm| last_calls(&arm.body, is_last, found)),
        Expr::Block(block) => {
            for statement in &block.statements {
                if let Statement::Expr(inner) = statement {
                    last_calls(inner, false, found);
                }
            }
            last_calls(&block.value, is_last, found);
        }
        _ => {}
    }
}

fn is_local(expr: &Expr, local: Local) -> bool {
    matches!(expr.uncoerced(), Expr::Local(it) if *it == local)
}

/// Whether `argument` is the slice `parameter`, or a range of it.
fn is_part_of(argument: &Expr, parameter: Local) -> bool {
    match argument.uncoerced() {
        Expr::Borrow(part) | Expr::BorrowMut(part) => {
            matches!(&**part, Expr::Index(it) if is_local(&it.base, parameter) && matches!(it.index, Expr::Range(_)))
        }
        whole => is_local(whole, parameter),
    }
}

impl<'a> Frame<'a> {
    fn is_own_function(&self, fact: &Fact) -> bool {
        matches!(fact, Fact::Callee(Callee::Declared(it)) if self.ancestry.last() == Some(&(*it as usize)))
    }

    /// If the function can be a loop, whether each parameter changes from one round to the next.
    /// None may come to point into a round's own variables, which the next round reuses.
    pub(super) fn changing_parameters(&self) -> Option<Vec<bool>> {
        let (function, facts) = (&self.callable.function, &self.callable.description.facts);
        let count = facts.iter().filter(|fact| self.is_own_function(fact)).count();
        if count == 0 {
            return None;
        }
        let mut calls = Vec::new();
        last_calls(&function.body, true, &mut calls);
        calls.retain(|call| self.is_own_function(&facts[call.callee as usize]));
        (calls.len() == count).then_some(())?;
        let changes = |(position, parameter): (usize, &omp_syntax::Parameter)| {
            let all = |is_such: fn(&Expr, Local) -> bool| {
                matches!(parameter.pattern, Pattern::Bind(local) if !function.mutable.contains(&local)
                    && calls.iter().all(|call| is_such(&call.arguments[position], local)))
            };
            if all(is_local) {
                return Some(false);
            }
            let ty = self.ty(parameter.ty?);
            let is_slice = matches!(&ty, Type::Reference(it) if matches!(**it, Type::Slice(_)));
            (ty.is_device_copy() || is_slice && all(is_part_of)).then_some(true)
        };
        function.parameters.iter().enumerate().map(changes).collect()
    }

    /// Runs the function's body until it returns without calling itself.
    pub(super) fn run_as_loop(
        self,
        arguments: Vec<Value<'a>>,
        changing: &[bool],
    ) -> Flow<Value<'a>> {
        let (code, function) = (self.code, &self.callable.function);
        let store = |((first, &changes), parameter): ((&Value<'a>, _), &omp_syntax::Parameter)| {
            let stored =
                || LocalStorage::holding(code, self.coerce_to(first.clone(), parameter.ty)?);
            bool::then(changes, stored).transpose()
        };
        let stored = arguments.iter().zip(changing).zip(&function.parameters).map(store);
        let stored: Vec<_> = stored.collect::<Flow<_>>()?;
        self.note_open_loop();
        code.join(|returned| {
            code.repeat(|_| {
                code.labelled(|label| {
                    let current = |(stored, first): (&Option<LocalStorage<'a>>, &Value<'a>)| {
                        stored.as_ref().map_or_else(|| Ok(first.clone()), LocalStorage::load)
                    };
                    let current =
                        stored.iter().zip(&arguments).map(current).collect::<Flow<_>>()?;
                    let restart = Some(Restart { label, arguments: stored.clone() });
                    let round = Self { restart, ..self.clone() };
                    returned.leave(round.run_body(
                        &function.parameters,
                        current,
                        &function.body,
                        function.result,
                    )?)
                })
            })?;
            Err(Stop::Diverged)
        })
    }

    /// Where `call` goes, if it is a tail call of a function that runs as a loop.
    pub(super) fn restart_by(&self, call: &Call) -> Option<&Restart<'a>> {
        self.restart.as_ref().filter(|_| self.is_own_function(&self.fact(call.callee)))
    }

    pub(super) fn start_over(
        &self,
        restart: &Restart<'a>,
        arguments: Vec<Value<'a>>,
    ) -> Flow<Value<'a>> {
        let parameters = &self.callable.function.parameters;
        for ((stored, argument), parameter) in
            restart.arguments.iter().zip(arguments).zip(parameters)
        {
            if let Some(stored) = stored {
                stored.store(self.coerce_to(argument, parameter.ty)?)?;
            }
        }
        self.code.leave(restart.label)
    }
}
