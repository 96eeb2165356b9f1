//! The meaning of `omp_front::intrinsic`, which the macro rewrites atomics, scans and teams into.

use super::Frame;
use crate::code::{Flow, Leaves, Registers, Stop};
use crate::memory::{Update, Value};
use crate::number::Scalar;
use crate::team::Order;
use omp_front::Fact;
use omp_syntax::{Call, Expr, For};

const MODULE: &str = "omp_front::intrinsic::";

impl<'a> Frame<'a> {
    pub(super) fn is_intrinsic(&self, call: &Call) -> bool {
        let identity = call.identity.map(|slot| self.fact(slot));
        matches!(identity, Some(Fact::Identity(name)) if name.starts_with(MODULE))
    }

    /// The arguments, if `expr` is a call of this intrinsic.
    pub(super) fn intrinsic_arguments<'e>(&self, expr: &'e Expr, name: &str) -> Option<&'e [Expr]> {
        let Expr::Call(call) = expr else { return None };
        (call.name == name && self.is_intrinsic(call)).then_some(&call.arguments)
    }

    pub(super) fn call_intrinsic(&self, call: &Call) -> Flow<Value<'a>> {
        let arguments = self.values(&call.arguments)?;
        self.at(call.line);
        if let Some(operation) = call.name.strip_prefix("atomic_") {
            return self.atomic(operation, &arguments).map(Value::from);
        }
        match (call.name.as_str(), &arguments[..]) {
            ("is_first_pass", []) => Ok(self.code.bool(self.kernel.is_first_pass.get()).into()),
            ("note_race", [number]) => {
                self.kernel.reports.note_race(number.clone().scalar()?).map(|()| Value::UNIT)
            }
            ("team_total", [share, combine]) => self.collective(call, share, None, combine),
            ("team_prefix", [share, start, combine]) => {
                self.collective(call, share, Some(start), combine)
            }
            _ => Err(Stop::mismatch()),
        }
    }

    fn atomic(&self, operation: &str, arguments: &[Value<'a>]) -> Flow<Scalar<'a>> {
        let operand = |position: usize| arguments[position].clone().scalar();
        let closure = |old: Scalar<'a>| self.apply(&arguments[1], vec![old.into()])?.scalar();
        let update = match operation {
            "load" => Update::Nothing,
            "swap" => Update::Swap(operand(1)?),
            "add" => Update::Add(operand(1)?),
            "sub" => Update::Add(-operand(1)?),
            "and" => Update::And(operand(1)?),
            "or" => Update::Or(operand(1)?),
            "xor" => Update::Xor(operand(1)?),
            "min" => Update::Min(operand(1)?),
            "max" => Update::Max(operand(1)?),
            "update" => Update::With(&closure),
            _ => Update::CompareExchange { expected: operand(1)?, new: operand(2)? },
        };
        let place = arguments[0].clone().referent(self.code)?;
        place.atomically(update, &self.kernel.request.capabilities)
    }

    /// `team_total`, or `team_prefix` if there is a `start`.
    fn collective(
        &self,
        call: &Call,
        share: &Value<'a>,
        start: Option<&Value<'a>>,
        closure: &Value<'a>,
    ) -> Flow<Value<'a>> {
        self.require_unison()?;
        let (team, ty) = (&self.kernel.team, self.ty(call.result));
        let alarm = team.alarm()?;
        let combine = |earlier: Leaves<'a>, later: Leaves<'a>| {
            let result = Registers::holding(&earlier);
            let operands = vec![Value::from_leaves(&ty, earlier)?, Value::from_leaves(&ty, later)?];
            let run = || result.update(|_| self.apply(closure, operands)?.leaves());
            team.watch(&alarm, || team.by_number().rank, || self.kernel.reports.muted(run))?;
            Ok(result.get())
        };
        let share = share.clone().leaves()?;
        let result = match start {
            Some(start) => team.prefix(share, start.clone().leaves()?, &combine)?,
            None => team.total(share, &combine)?,
        };
        team.heed(&alarm)?;
        Value::from_leaves(&ty, result)
    }

    /// Lowers `for k in team_range(..)` or `team_chunk(..)`, and gives `None` for any other loop.
    pub(super) fn shared_loop(&self, looped: &For) -> Option<Flow<()>> {
        let forms = [("team_range", Order::Interleaved), ("team_chunk", Order::Contiguous)];
        let (arguments, order) = forms.into_iter().find_map(|(name, order)| {
            Some((self.intrinsic_arguments(&looped.items, name)?, order))
        })?;
        let lower = || {
            self.require_unison()?;
            let (count, parallel) = (self.scalar(&arguments[0])?, self.scalar(&arguments[1])?);
            self.kernel.team.share_loop(count, parallel, order, |number| {
                self.bind_value(&looped.pattern, number.into())?;
                let run = |after: &_| self.iteration(looped.label, after, &looped.body);
                self.code.join(|after| run(after).map(|()| Value::UNIT)).map(drop)
            })
        };
        Some(lower())
    }

    fn require_unison(&self) -> Flow<()> {
        let remedy = "put it directly in the body of a `#[teams_distribute]`";
        let refusal = || Stop::construct("share this loop among a team's threads", remedy);
        self.code.is_in_unison().then_some(()).ok_or_else(refusal)
    }
}
