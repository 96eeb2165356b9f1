//! Writes blocks, branches and loops, and turns the variables that they assign into merges.
//!
//! Each construct is opened, filled and closed. It may only be opened where control can get.

use super::Builder;
use crate::ir::*;
use omp_ir::Type;

/// A mutable name for values while a function is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variable(usize);

type Contents = Vec<Option<Value>>;

pub(super) struct OpenBlock {
    label: Label,
    /// The number of variables that outlive the block.
    variables: usize,
    /// Each jump to it so far, with what the variables held there.
    arrivals: Vec<(Edge, Contents)>,
}

#[must_use]
pub struct OpenIf {
    condition: Value,
    before: Contents,
}

#[must_use]
pub struct OpenLoop {
    label: Label,
    carried: Vec<Variable>,
    first: Vec<Value>,
}

impl Builder {
    /// A variable that lasts until the innermost block closes.
    pub fn variable(&mut self, content: Option<Value>) -> Variable {
        self.variables.push(content);
        Variable(self.variables.len() - 1)
    }

    pub fn content(&self, variable: Variable) -> Option<Value> {
        self.variables[variable.0]
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.content(variable).expect("the variable has been assigned")
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.variables[variable.0] = Some(value);
    }

    pub fn open_block(&mut self) -> Label {
        let label = self.function.labels.push(Merges::default());
        let variables = self.variables.len();
        self.blocks.push(OpenBlock { label, variables, arrivals: Vec::new() });
        self.open_scope();
        label
    }

    pub fn jump(&mut self, label: Label) {
        if self.is_reachable() {
            let edge = self.function.jumps.push(Jump { label, arguments: Vec::new() });
            let block = self.blocks.iter_mut().rfind(|it| it.label == label).expect("it is open");
            block.arrivals.push((edge, self.variables[..block.variables].to_vec()));
            self.push(Node::Jump(edge));
        }
    }

    /// Closes the innermost block.
    pub fn close_block(&mut self) {
        let label = self.blocks.last().expect("a block is open").label;
        self.jump(label);
        let OpenBlock { variables, arrivals, .. } = self.blocks.pop().expect("a block is open");
        let nodes = &mut self.scope().nodes;
        let ends_there = matches!((&arrivals[..], nodes.last()),
            ([(only, _)], Some(Node::Jump(last))) if only == last);
        if ends_there {
            nodes.pop();
        }
        self.variables.truncate(variables);
        if ends_there || arrivals.is_empty() {
            let mut inner = self.scopes.pop().expect("the block's region is open");
            self.scope().nodes.append(&mut inner.nodes);
            return self.scope().defined.append(&mut inner.defined);
        }
        let body = self.close_scope();
        self.push(Node::Block(label, body));
        for variable in 0..variables {
            self.variables[variable] = self.merge(label, &arrivals, variable);
        }
    }

    /// What a variable holds after a block.
    fn merge(
        &mut self,
        label: Label,
        arrivals: &[(Edge, Contents)],
        number: usize,
    ) -> Option<Value> {
        let mut contents = arrivals.iter().filter_map(|(_, contents)| contents[number]);
        let first = contents.next()?;
        if self.is_visible(first) && contents.all(|other| other == first) {
            return Some(first);
        }
        for (edge, contents) in arrivals {
            let argument = contents[number].unwrap_or_else(|| self.like(first, 0));
            debug_assert_eq!(self.ty(argument), self.ty(first));
            self.function.jumps[*edge].arguments.push(argument);
        }
        let result = self.declare(self.ty(first), Op::Merge);
        self.function.labels[label].0.push(result);
        Some(result)
    }

    /// Opens the region that runs if `condition` holds, unless that is known to be false.
    pub fn open_if(&mut self, condition: Value) -> Option<OpenIf> {
        debug_assert_eq!(self.ty(condition), Ty::scalar(Type::Bool));
        let known = self.constant(condition);
        if !self.is_reachable() || known.is_some_and(|it| it.bits == 0) {
            return None;
        }
        if known.is_none() {
            self.open_scope();
        }
        Some(OpenIf { condition, before: self.variables.clone() })
    }

    /// Closes a region that has jumped away.
    pub fn close_if(&mut self, OpenIf { condition, before }: OpenIf) {
        debug_assert!(!self.is_reachable());
        if self.constant(condition).is_none() {
            let region = self.close_scope();
            self.push(Node::If(condition, region));
            self.variables = before;
        }
    }

    pub fn jump_if(&mut self, condition: Value, label: Label) {
        if let Some(open) = self.open_if(condition) {
            self.jump(label);
            self.close_if(open);
        }
    }

    pub fn jump_unless(&mut self, condition: Value, label: Label) {
        let opposite = self.not(condition);
        self.jump_if(opposite, label);
    }

    /// Opens a loop that may assign the `carried` variables, each of which has its type beside it.
    pub fn open_loop(&mut self, carried: &[(Variable, Ty)]) -> OpenLoop {
        let first = carried
            .iter()
            .map(|&(variable, ty)| self.content(variable).unwrap_or_else(|| self.literal(ty, 0)));
        let (first, label) = (first.collect(), self.function.labels.push(Merges::default()));
        self.loops.push(self.scopes.len() - 1);
        self.open_scope();
        for &(variable, ty) in carried {
            let parameter = self.declare(ty, Op::Merge);
            self.function.labels[label].0.push(parameter);
            self.set(variable, parameter);
        }
        OpenLoop { label, carried: carried.iter().map(|it| it.0).collect(), first }
    }

    /// Opens a loop that assigns one variable.
    pub fn open_loop_of(&mut self, variable: Variable) -> OpenLoop {
        self.open_loop(&[(variable, self.ty(self.get(variable)))])
    }

    pub fn close_loop(&mut self, OpenLoop { label, carried, first }: OpenLoop) {
        let next = self.is_reachable().then(|| carried.iter().map(|&it| self.get(it)).collect());
        let body = self.close_scope();
        self.loops.pop();
        self.push(Node::Loop(Loop { label, first, next, body }));
    }
}
