//! Decides whether a group may run iterations again that have already finished.
//!
//! Such a group can be abandoned at any guard, and nothing then completes those iterations a second
//! time. So each of its stores must write what the finished iteration has left there.

use crate::import::may_overlap;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The most stores on the way to one node, which keeps the walk linear.
const MOST_STORES: usize = 64;

/// `body` must be the whole of it, with its rare code.
pub fn may_repeat(function: &Function, body: &[Node]) -> bool {
    let mut walk = Walk { function, arrivals: FxHashMap::default() };
    walk.stores_once(body, &mut Vec::new(), false)
}

struct Walk<'a> {
    function: &'a Function,
    /// The stores that may come before a jump to each label.
    arrivals: FxHashMap<Label, Vec<Location>>,
}

impl Walk<'_> {
    /// Whether `region` has no commit, and no path through it stores to a byte twice.
    fn stores_once(&mut self, region: &[Node], earlier: &mut Vec<Location>, repeats: bool) -> bool {
        region.iter().all(|node| match node {
            Node::Commit => false,
            &Node::Write(to @ Location { memory: Memory::Buffer(_), .. }, _) => {
                let is_first = !earlier.iter().any(|&it| may_overlap(self.function, it, to));
                earlier.push(to);
                is_first && !repeats && earlier.len() <= MOST_STORES
            }
            Node::If(_, then) => self.stores_once(then, &mut earlier.clone(), repeats),
            Node::Loop(it) => self.stores_once(&it.body, earlier, true),
            Node::Block(label, body) => {
                let is_fit = self.stores_once(body, earlier, repeats);
                *earlier = self.arrivals.remove(label).unwrap_or_default();
                is_fit
            }
            Node::Jump(edge) => {
                let all = self.arrivals.entry(self.function.jumps[*edge].label).or_default();
                earlier.retain(|it| !all.contains(it));
                all.append(earlier);
                all.len() <= MOST_STORES
            }
            _ => true,
        })
    }
}
