//! Removes every statement that no effect depends on.
//!
//! Everything is dead until proved live, so a variable that only feeds itself goes too. A loop
//! counts as an effect, since it might not end.

use crate::*;

pub(super) fn remove_dead_code(kernel: &mut Kernel) {
    let live = LivenessGraph::new(kernel).live_statements();
    sweep(&mut kernel.body, &mut live.into_iter());
}

/// The statements in the order of [`visit`], linked to the resources that they provide.
struct LivenessGraph<'a> {
    kernel: &'a Kernel,
    nodes: Vec<StatementNode<'a>>,
    /// The last node that provides each resource, at [`LivenessGraph::slot`].
    providers: Vec<Option<usize>>,
    effects: Vec<usize>,
}

struct StatementNode<'a> {
    statement: &'a Statement,
    parent: Option<usize>,
    /// The node before it that provides the same resource.
    previous: Option<usize>,
}

/// Something that a statement uses. If the statement is live, so are all the resource's providers.
#[derive(Clone, Copy)]
enum Resource {
    /// Provided by its `Let`.
    Value(Value),
    /// Provided by its `Set`s.
    Variable(Variable),
    /// Provided by its `Store`s.
    Array(Array),
    /// Provided by its `Break`s.
    Label(Label),
}

impl<'a> LivenessGraph<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let mut graph = Self { kernel, nodes: vec![], providers: vec![], effects: vec![] };
        graph.providers = vec![None; graph.slot(Resource::Label(Label::new(kernel.labels.len())))];
        graph.add(&kernel.body, None);
        graph
    }

    fn slot(&self, resource: Resource) -> usize {
        let Kernel { values, variables, arrays, .. } = self.kernel;
        match resource {
            Resource::Value(value) => value.index(),
            Resource::Variable(variable) => values.len() + variable.index(),
            Resource::Array(array) => values.len() + variables.len() + array.index(),
            Resource::Label(label) => values.len() + variables.len() + arrays.len() + label.index(),
        }
    }

    fn add(&mut self, block: &'a Block, parent: Option<usize>) {
        for statement in block {
            let node = self.nodes.len();
            let (provided, is_effect) = match *statement {
                Statement::Let(value, op) => {
                    let is_atomic = matches!(op, Op::Atomic(..) | Op::CompareExchange { .. });
                    (Some(Resource::Value(value)), is_atomic)
                }
                Statement::Set(variable, _) => (Some(Resource::Variable(variable)), false),
                Statement::Store(Address::Array { array, .. }, _) => {
                    (Some(Resource::Array(array)), false)
                }
                Statement::Break(label) => (Some(Resource::Label(label)), false),
                Statement::Store(..) | Statement::Loop(..) | Statement::Barrier => (None, true),
                Statement::If(..) | Statement::Block(..) => (None, false),
            };
            self.effects.extend(is_effect.then_some(node));
            let slot = provided.map(|resource| self.slot(resource));
            let previous = slot.and_then(|slot| self.providers[slot].replace(node));
            self.nodes.push(StatementNode { statement, parent, previous });
            statement.blocks().for_each(|inner| self.add(inner, Some(node)));
        }
    }

    fn live_statements(mut self) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        let mut pending = std::mem::take(&mut self.effects);
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut live[node], true) {
                continue;
            }
            let StatementNode { statement, parent, previous } = self.nodes[node];
            pending.extend(parent.into_iter().chain(previous));
            let mut need = |resource| pending.extend(self.providers[self.slot(resource)]);
            statement.for_each_operand(|value| need(Resource::Value(value)));
            match (statement, statement.address()) {
                (&Statement::Let(_, Op::Get(variable)), _) => need(Resource::Variable(variable)),
                (Statement::Let(..), Some(Address::Array { array, .. })) => {
                    need(Resource::Array(array));
                }
                (&Statement::Loop(label, _) | &Statement::Block(label, _), _) => {
                    need(Resource::Label(label));
                }
                _ => {}
            }
        }
        live
    }
}

fn sweep(block: &mut Block, live: &mut impl Iterator<Item = bool>) {
    block.retain_mut(|statement| {
        let is_live = live.next().expect("there is a flag for each statement");
        statement.blocks_mut().for_each(|inner| sweep(inner, live));
        is_live
    });
}
