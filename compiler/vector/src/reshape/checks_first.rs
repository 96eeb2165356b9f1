//! Puts arithmetic after the checks that don't need it, where the checks bound its operands.

use crate::ir::*;
use rustc_hash::FxHashSet;

/// The most operations that are held back, which keeps the pass linear.
const MOST_HELD: usize = 32;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    visit_regions(&mut body, &mut |region| {
        let mut held: Vec<Value> = Vec::new();
        for node in std::mem::take(region) {
            let is_check = matches!(&node, Node::If(_, then) if matches!(then[..], [.., Node::Replay] | [.., Node::Report(_), _]));
            match node {
                Node::Let(value) if function.op(value).is_pure() && held.len() < MOST_HELD => {
                    held.push(value);
                    continue;
                }
                _ if is_check => {
                    let needed = needed_by(function, &node, &held);
                    region.extend(held.extract_if(.., |it| needed.contains(it)).map(Node::Let));
                }
                _ => region.extend(held.drain(..).map(Node::Let)),
            }
            region.push(node);
        }
        region.extend(held.into_iter().map(Node::Let));
    });
    function.body = body;
}

/// The values that `check` reads, directly or through those of `held`.
fn needed_by(function: &Function, check: &Node, held: &[Value]) -> FxHashSet<Value> {
    let mut needed = FxHashSet::default();
    visit(std::slice::from_ref(check), &mut |node| {
        function.for_each_operand(node, |operand| _ = needed.insert(operand));
        match node {
            Node::Jump(edge) => needed.extend(&function.jumps[*edge].arguments),
            Node::Loop(it) => needed.extend(it.next.iter().flatten().chain(&it.first)),
            _ => {}
        }
    });
    for &value in held.iter().rev() {
        if needed.contains(&value) {
            needed.extend(function.op(value).operands());
        }
    }
    needed
}
