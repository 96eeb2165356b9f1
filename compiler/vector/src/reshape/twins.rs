//! Derives a loop's other counters, such as that of `enumerate` or `position`, from the one that
//! ends the loop. They then share its range, and so may fit narrow lanes.

use crate::ir::*;
use omp_ir::Binary;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    visit_regions(&mut body, &mut |region| {
        if let Some(Node::Loop(it)) = region.last_mut() {
            while let Some((twin, leader)) = find(function, it) {
                derive(function, it, twin, leader);
            }
        }
    });
    function.body = body;
    function.remove_dead_code();
}

/// The position of a parameter that no test bounds, and a tested one that always equals it.
fn find(function: &Function, it: &Loop) -> Option<(usize, Value)> {
    let (parameters, next) = (function.merges(it.label), it.next.as_ref()?);
    let course = |position: usize| {
        let Op::Binary(Binary::Add, old, step) = function.op(next[position]) else { return None };
        let numbers = (function.constant(it.first[position])?, function.constant(step)?);
        (old == parameters[position]).then_some(numbers)
    };
    let is_tested = |position: &usize| {
        it.body.iter().any(|node| {
            matches!(*node, Node::Let(value) if matches!(function.op(value),
                Op::Compare(_, a, b) if [a, b].contains(&parameters[*position])))
        })
    };
    let counters = (0..parameters.len()).filter(|&position| course(position).is_some());
    let (tested, others): (Vec<_>, Vec<_>) = counters.partition(is_tested);
    others.into_iter().find_map(|twin| {
        let leader = tested.iter().find(|&&leader| course(leader) == course(twin))?;
        Some((twin, parameters[*leader]))
    })
}

fn derive(function: &mut Function, it: &mut Loop, position: usize, leader: Value) {
    let twin = function.labels[it.label].0.remove(position);
    it.first.remove(position);
    it.next.iter_mut().for_each(|next| _ = next.remove(position));
    let zero = function.add(function.element(twin), Op::Constant(0));
    function.values[twin].op = Op::Binary(Binary::Add, leader, zero);
    it.body.insert(0, Node::Let(twin));
}
