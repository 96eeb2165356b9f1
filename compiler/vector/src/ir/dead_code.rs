//! Removes the values that no effect and no branch depends on.

use super::{Function, Handle, Node, Region, Value, visit};

impl Function {
    /// For each merge, the values that flow into it.
    pub fn merged_values(&self) -> Vec<Vec<Value>> {
        let mut merged = vec![Vec::new(); self.values.len()];
        let mut flow = |label, arguments: &[Value]| {
            for (merge, &argument) in self.merges(label).iter().zip(arguments) {
                merged[merge.index()].push(argument);
            }
        };
        visit(&self.body, &mut |node| match node {
            Node::Jump(edge) => flow(self.jumps[*edge].label, &self.jumps[*edge].arguments),
            Node::Loop(it) => it.next.iter().chain([&it.first]).for_each(|on| flow(it.label, on)),
            _ => {}
        });
        merged
    }

    pub fn remove_dead_code(&mut self) {
        let (merged, mut pending) = (self.merged_values(), Vec::new());
        visit(&self.body, &mut |node| match *node {
            Node::Let(value) => pending.extend(self.op(value).has_effect().then_some(value)),
            _ => self.for_each_operand(node, |operand| pending.push(operand)),
        });
        let mut is_live = vec![false; self.values.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_live[value.index()], true) {
                pending.extend(self.op(value).operands());
                pending.extend(&merged[value.index()]);
            }
        }
        let mut body = std::mem::take(&mut self.body);
        self.sweep(&mut body, &is_live);
        self.body = body;
        for label in (0..self.labels.len()).map(Handle::new) {
            self.labels[label].0.retain(|merge| is_live[merge.index()]);
        }
    }

    fn sweep(&mut self, region: &mut Region, is_live: &[bool]) {
        let keep_live = |merges: &[Value], arguments: &mut Vec<Value>| {
            let mut merges = merges.iter();
            arguments.retain(|_| merges.next().is_some_and(|merge| is_live[merge.index()]));
        };
        region.retain(|node| !matches!(node, Node::Let(value) if !is_live[value.index()]));
        for node in region {
            match node {
                Node::Jump(edge) => {
                    let jump = &mut self.jumps[*edge];
                    keep_live(&self.labels[jump.label].0, &mut jump.arguments);
                }
                Node::Loop(it) => {
                    for arguments in it.next.iter_mut().chain([&mut it.first]) {
                        keep_live(&self.labels[it.label].0, arguments);
                    }
                }
                _ => {}
            }
            if let Some(inner) = node.region_mut() {
                self.sweep(inner, is_live);
            }
        }
    }
}
