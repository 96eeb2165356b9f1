//! Writes branches and loops. A branch on a uniform condition stays a branch.
//!
//! Where lanes part, those that jump are recorded with their block: a mask of who has arrived, and
//! their results. The code then goes on with the lanes that are waiting nearest.

use super::Vectorizer;
use crate::analysis::{Shape, Treatment};
use crate::build::Variable;
use crate::ir::*;
use omp_ir::{Binary, Type};

/// The most operations that are run with no lane on, to save testing for that.
const MAX_UNTESTED: usize = 20;

/// An open block, or the region of a branch on a varying condition.
pub struct Open {
    source: Option<Label>,
    target: Label,
    /// The variable and the type of each result.
    results: Vec<(Variable, Ty)>,
    /// The lanes that have jumped to it, if it is divergent.
    arrived: Option<Variable>,
    /// Whether some lanes that entered it may not reach its end.
    loses_lanes: bool,
}

impl Open {
    /// Whether other lanes may be waiting at its end.
    fn holds_lanes(&self) -> bool {
        self.source.is_none() || self.arrived.is_some()
    }
}

impl Vectorizer<'_> {
    pub fn region(&mut self, region: &[Node]) {
        for (position, node) in region.iter().enumerate() {
            if !matches!(node, Node::Let(_) | Node::Write(..) | Node::Commit) {
                self.flush_stores();
            }
            if !self.out.is_reachable() {
                break;
            }
            match node {
                &Node::Let(value) => self.define(value, &region[position + 1..]),
                &Node::Write(location, value) => self.write(location, value),
                Node::If(condition, then) => self.branch(*condition, then, &region[position + 1..]),
                Node::Block(label, body) => self.block(*label, body),
                Node::Loop(it) => self.repeat(it),
                Node::Jump(edge) => self.jump(&self.function.jumps[*edge]),
                Node::Lanes(it) => self.lane_loop(it),
                Node::Replay => self.replay(),
                Node::Report(words) => self.report(words),
                Node::Barrier => self.out.push(Node::Barrier),
                Node::Commit | Node::Rare => {}
                Node::Store(_) => unreachable!("a source function has no addresses"),
            }
        }
        self.flush_stores();
    }

    fn block(&mut self, label: Label, body: &[Node]) {
        let merges = self.function.merges(label);
        let results: Vec<_> =
            merges.iter().map(|&it| (self.out.variable(None), self.merge_type(it))).collect();
        let entered = self.analysis.shapes.is_divergent(label).then(|| self.mask());
        let arrived = entered.map(|mask| {
            let none = self.out.like(mask, 0);
            self.out.variable(Some(none))
        });
        let target = self.out.open_block();
        self.open.push(Open { source: Some(label), target, results, arrived, loses_lanes: false });
        self.region(body);
        let Open { results, loses_lanes, .. } = self.open.pop().expect("it is open");
        self.out.close_block();
        for (&merge, (variable, ty)) in merges.iter().zip(results) {
            let result = self.out.content(variable).unwrap_or_else(|| self.out.literal(ty, 0));
            self.bind_merge(merge, result);
        }
        if let Some((entered, arrived)) = entered.zip(arrived).filter(|_| self.out.is_reachable()) {
            self.out.set(self.mask, if loses_lanes { self.out.get(arrived) } else { entered });
            if loses_lanes {
                self.leave_if_empty();
            }
        }
    }

    fn repeat(&mut self, Loop { label, first, next, body }: &Loop) {
        let merges = self.function.merges(*label);
        let mut carried = Vec::new();
        for (&merge, &first) in merges.iter().zip(first) {
            let first = self.as_merged(merge, first);
            carried.push((self.out.variable(Some(first)), self.merge_type(merge)));
        }
        carried.extend(self.recorded_in(body));
        let open = self.out.open_loop(&carried);
        for (&merge, &(variable, _)) in merges.iter().zip(&carried) {
            self.bind_merge(merge, self.out.get(variable));
        }
        let rest = self.uniform_exits_first(body);
        self.region(rest);
        self.decided.clear();
        if std::mem::take(&mut self.may_be_empty) && self.out.is_reachable() {
            self.leave_if_empty();
        }
        if let Some(next) = next.as_ref().filter(|_| self.out.is_reachable()) {
            for ((&merge, &next), &(variable, _)) in merges.iter().zip(next).zip(&carried) {
                let next = self.as_merged(merge, next);
                self.out.set(variable, next);
            }
        }
        self.out.close_loop(open);
    }

    /// Takes the uniform parts of a loop's exit test ahead of the vector arithmetic for the rest of it,
    /// so that no branch cuts that arithmetic in two. Gives the part of the body that is left.
    fn uniform_exits_first<'n>(&mut self, body: &'n [Node]) -> &'n [Node] {
        let lets = body.iter().map_while(|node| match *node {
            // A guarded selection is uniform, but needs its varying condition first.
            Node::Let(it)
                if matches!(self.analysis.shapes.treatment(it), Treatment::Guarded(_)) =>
            {
                None
            }
            Node::Let(value) => self.is_harmless(value).then_some(value),
            _ => None,
        });
        let (varying, others): (Vec<_>, Vec<_>) =
            lets.partition(|&it| self.shape(it) == Shape::Varying);
        let rest = &body[varying.len() + others.len()..];
        let [Node::If(condition, then), ..] = rest else { return body };
        if !matches!(then[..], [Node::Jump(edge)] if self.function.jumps[edge].arguments.iter().all(|it| !varying.contains(it)))
        {
            return body;
        }
        others.into_iter().for_each(|value| self.define(value, &[]));
        for (part, truth) in self.alternatives(*condition, true) {
            if self.shape(part) == Shape::Uniform && part != *condition {
                self.uniform_branch(part, truth, then);
                self.decided.push(part);
            }
        }
        varying.into_iter().for_each(|value| self.define(value, &[]));
        rest
    }

    /// The variables that change when lanes leave `body` for the open divergent blocks.
    fn recorded_in(&self, body: &[Node]) -> Vec<(Variable, Ty)> {
        let mut targets = Vec::new();
        visit(body, &mut |node| {
            if let Node::Jump(edge) = *node {
                targets.push(Some(self.function.jumps[edge].label));
            }
        });
        let (mask, mut variables) = (self.vector_of(Type::Bool), Vec::new());
        for open in self.open.iter().filter(|open| targets.contains(&open.source)) {
            if let Some(arrived) = open.arrived {
                variables.extend(open.results.iter().copied().chain([(arrived, mask)]));
            }
        }
        variables.extend((!variables.is_empty()).then_some((self.mask, mask)));
        variables
    }

    fn jump(&mut self, jump: &Jump) {
        let position = self.position(jump.label);
        if self.open[position].arrived.is_some() {
            self.record(jump, self.mask(), self.mask());
            return self.out.jump(self.nearest_waiting());
        }
        let merges = self.function.merges(jump.label);
        for (number, (&merge, &argument)) in merges.iter().zip(&jump.arguments).enumerate() {
            let result = self.as_merged(merge, argument);
            self.out.set(self.open[position].results[number].0, result);
        }
        self.out.jump(self.open[position].target);
    }

    fn position(&self, label: Label) -> usize {
        self.open.iter().rposition(|open| open.source == Some(label)).expect("it is open")
    }

    /// Notes that the `jumping` lanes go to a divergent block. The results are written in all of
    /// `covered`, which may include lanes that go on, since those will write theirs again.
    fn record(&mut self, Jump { label, arguments }: &Jump, jumping: Value, covered: Value) {
        let position = self.position(*label);
        self.open[position + 1..].iter_mut().for_each(|open| open.loses_lanes = true);
        let arrived = self.open[position].arrived.expect("the block is divergent");
        let all = self.out.or(self.out.get(arrived), jumping);
        let all = self.out.resize(all, self.out.mask_bits);
        self.out.set(arrived, all);
        for (number, (&merge, &argument)) in
            self.function.merges(*label).iter().zip(arguments).enumerate()
        {
            let (variable, new) =
                (self.open[position].results[number].0, self.as_merged(merge, argument));
            let result =
                self.out.content(variable).map_or(new, |old| self.out.select(covered, new, old));
            let result = self.out.resize(result, self.out.ty(new).bits);
            self.out.set(variable, result);
        }
    }

    fn nearest_waiting(&self) -> Label {
        self.open.iter().rfind(|open| open.holds_lanes()).expect("lanes wait somewhere").target
    }

    fn leave_if_empty(&mut self) {
        let is_alive = self.out.any(self.mask());
        self.out.jump_unless(is_alive, self.nearest_waiting());
    }

    fn branch(&mut self, condition: Value, then: &[Node], rest: &[Node]) {
        // The uniform parts of an exit's condition, such as a limit on trips, need no vectors.
        let parts = match then {
            [Node::Jump(_) | Node::Replay] => self.alternatives(condition, true),
            _ => vec![(condition, true)],
        };
        let (decided, mut varying) = (std::mem::take(&mut self.decided), None);
        for (part, truth) in parts.into_iter().filter(|part| !decided.contains(&part.0)) {
            if self.shape(part) == Shape::Uniform {
                self.uniform_branch(part, truth, then);
            } else {
                let holds = self.holds(part, truth);
                varying = Some(varying.map_or(holds, |others| self.out.or(others, holds)));
            }
        }
        let Some(condition) = varying else { return };
        if !self.out.is_reachable() {
            return;
        }
        let (before, opposite) = (self.mask(), self.out.not(condition));
        let taken = self.mask_and(condition);
        let staying = self.mask_and(opposite);
        let has_jump = if self.can_run_empty(then) {
            self.run_untested(then, taken, before);
            true
        } else if self.can_run_empty(rest) && !matches!(then, [Node::Replay]) {
            // With the short arm first, the results are blended only if the long one runs.
            self.run_untested(rest, staying, before);
            self.masked_region(taken, then);
            return self.out.jump(self.nearest_waiting());
        } else {
            self.masked_region(taken, then)
        };
        self.out.set(self.mask, if has_jump { staying } else { before });
        // Only a loop's body has no jump at its end. One test there then serves all its exits.
        if has_jump && self.are_few_and_harmless(rest) {
            self.may_be_empty = true;
        } else if has_jump && !self.can_run_empty(rest) {
            self.leave_if_empty();
        }
    }

    /// Runs an arm that [can run empty](Self::can_run_empty), for `lanes`, which are some of `before`.
    fn run_untested(&mut self, arm: &[Node], lanes: Value, before: Value) {
        let [lets @ .., Node::Jump(edge)] = arm else { unreachable!("it ends in a jump") };
        self.out.set(self.mask, lanes);
        self.region(lets);
        self.record(&self.function.jumps[*edge], lanes, before);
    }

    fn mask_and(&mut self, condition: Value) -> Value {
        let both = self.out.and(self.mask(), condition);
        self.out.resize(both, self.out.mask_bits)
    }

    pub fn holds(&mut self, condition: Value, truth: bool) -> Value {
        let held = self.held(condition);
        if truth { held } else { self.out.not(held) }
    }

    fn uniform_branch(&mut self, condition: Value, truth: bool, then: &[Node]) {
        let holds = self.holds(condition, truth);
        if let Some(open) = self.out.open_if(holds) {
            self.region(then);
            self.out.close_if(open);
        }
    }

    /// Conditions and their outcomes, of which at least one holds if `condition` is `truth`. It is
    /// taken apart as far as that sets uniform ones apart.
    fn alternatives(&self, condition: Value, truth: bool) -> Vec<(Value, bool)> {
        let is_uniform = |it| self.shape(it) == Shape::Uniform;
        match (self.function.op(condition), truth) {
            _ if is_uniform(condition) => vec![(condition, truth)],
            (Op::Unary(omp_ir::Unary::Not, a), _) => self.alternatives(a, !truth),
            (Op::Binary(Binary::Or, a, b), true) | (Op::Binary(Binary::And, a, b), false)
                if is_uniform(a) || is_uniform(b) =>
            {
                [a, b].into_iter().flat_map(|it| self.alternatives(it, truth)).collect()
            }
            _ => vec![(condition, truth)],
        }
    }

    /// Runs `then` if any lane of `taken` is on. Gives whether those lanes then wait elsewhere.
    fn masked_region(&mut self, taken: Value, then: &[Node]) -> bool {
        let (before, target) = (self.mask(), self.out.open_block());
        self.open.push(Open {
            source: None,
            target,
            results: Vec::new(),
            arrived: None,
            loses_lanes: false,
        });
        let is_taken = self.out.any(taken);
        if let Some(open) = self.out.open_if(is_taken) {
            self.out.set(self.mask, taken);
            self.region(then);
            self.out.close_if(open);
        }
        self.out.close_block();
        self.out.set(self.mask, before);
        self.open.pop().expect("it is open").loses_lanes
    }

    /// Whether `nodes` are a few pure operations and a jump to a divergent block.
    fn can_run_empty(&self, nodes: &[Node]) -> bool {
        let [lets @ .., Node::Jump(edge)] = nodes else { return false };
        self.are_few_and_harmless(lets)
            && self.analysis.shapes.is_divergent(self.function.jumps[*edge].label)
    }

    fn are_few_and_harmless(&self, nodes: &[Node]) -> bool {
        let is_harmless =
            |node: &Node| matches!(*node, Node::Let(value) if self.is_harmless(value));
        nodes.len() <= MAX_UNTESTED && nodes.iter().all(is_harmless)
    }
}
