//! Finds how long a group can still start over.
//!
//! Repeating a store changes nothing, unless the iteration may load what it stored.

use crate::ir::*;
use rustc_hash::FxHashSet;

/// Puts a [`Node::Commit`] in each lane loop that needs one, in place of any that it has.
pub fn mark(function: &mut Function) {
    mark_with(function, false);
}

fn mark_with(function: &mut Function, reports_commit: bool) {
    let mut loaded = FxHashSet::default();
    visit(&function.body, &mut |node| {
        if let Node::Let(value) = *node
            && let Some(Location { memory: memory @ Memory::Buffer(_), .. }) =
                function.op(value).location()
        {
            loaded.insert(memory);
        }
    });
    let mut body = std::mem::take(&mut function.body);
    let commits = |node: &Node| match *node {
        Node::Write(location, _) => loaded.contains(&location.memory),
        Node::Let(value) => function.op(value).has_effect(),
        Node::Report(_) => reports_commit,
        _ => false,
    };
    visit_regions(&mut body, &mut |region| region.retain(|node| !matches!(node, Node::Commit)));
    visit_regions(&mut body, &mut |region| {
        for node in region {
            if let Node::Lanes(lanes) = node {
                mark_first(&mut lanes.body, &commits);
            }
        }
    });
    function.body = body;
}

/// Marks the first node that commits, or the loop around it, and gives whether there is one.
fn mark_first(region: &mut Region, commits: &impl Fn(&Node) -> bool) -> bool {
    for position in 0..region.len() {
        let mut found = false;
        match &mut region[position] {
            Node::If(_, inner) | Node::Block(_, inner) => match mark_first(inner, commits) {
                true => return true,
                false => continue,
            },
            node => visit(std::slice::from_ref(node), &mut |it| found |= commits(it)),
        }
        if found {
            region.insert(position, Node::Commit);
            return true;
        }
    }
    false
}

/// The function of the fast version: before its commit, a group leaves faults and rare code to the
/// masked version.
pub fn with_restarts(mut function: Function) -> Function {
    fn cut(region: &mut Region, may_restart: &mut bool) {
        for position in 0..region.len() {
            match &mut region[position] {
                Node::Commit => *may_restart = false,
                Node::Report(_) | Node::Rare if *may_restart => {
                    // Later code may count on a commit in what is cut.
                    visit(&region[position..], &mut |it| {
                        *may_restart &= !matches!(it, Node::Commit)
                    });
                    region.truncate(position);
                    return region.push(Node::Replay);
                }
                Node::Lanes(lanes) => cut(&mut lanes.body, &mut true),
                node => node.region_mut().into_iter().for_each(|inner| cut(inner, may_restart)),
            }
        }
    }
    let mut body = std::mem::take(&mut function.body);
    cut(&mut body, &mut false);
    visit_regions(&mut body, &mut |region| {
        if let Some(Node::Loop(it)) = region.last_mut() {
            it.next.take_if(|_| it.body.last().is_some_and(Node::ends_region));
        }
    });
    function.body = body;
    function.remove_dead_code();
    // A report that is left ends the call after the next group, which must then be this whole one.
    mark_with(&mut function, true);
    function
}
