//! Finds arrays that are copied repeatedly, and suggests a data region that would keep them
//! present.

use super::event::{Construct, Direction, ObservedArray, SourceLine, Trigger};
use crate::data::ArrayName;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

/// A region is suggested once it would have saved this many copies in one direction.
const LEAST_REPEATS: u64 = 2;
/// How many addresses are remembered for each name, since swapping gives a name several arrays.
const REMEMBERED: usize = 4;
/// A copy of at most this size is taken for a scalar that a loop assigns, and is ignored.
const SCALAR_BYTES: usize = 8;

/// The copies of each variable, keyed by its name because a `map` clause needs that.
#[derive(Default)]
pub(super) struct Repeats(BTreeMap<&'static str, VariableCopies>);

#[derive(Default)]
struct VariableCopies {
    /// Indexed by `Direction`.
    traffic: [Traffic; 2],
    places: BTreeSet<SourceLine>,
}

#[derive(Default)]
struct Traffic {
    count: u64,
    bytes: u64,
    /// How many copies started at one of the `latest` addresses.
    repeats: u64,
    latest: VecDeque<usize>,
}

impl Repeats {
    pub(super) fn add(&mut self, cause: Trigger, array: ObservedArray, direction: Direction) {
        // Ignore updates, which the user asked for, and a `Mapped`, which is present already.
        let (Construct::Loop(_) | Construct::Region, ArrayName::Variable(name), true) =
            (cause.construct, array.name, array.bytes > SCALAR_BYTES)
        else {
            return;
        };
        let copies = self.0.entry(name).or_default();
        copies.places.insert(cause.place);
        let traffic = &mut copies.traffic[direction as usize];
        traffic.count += 1;
        traffic.bytes += array.bytes as u64;
        if traffic.latest.contains(&array.address) {
            traffic.repeats += 1;
        } else {
            traffic.latest.push_front(array.address);
            traffic.latest.truncate(REMEMBERED);
        }
    }
}

impl VariableCopies {
    fn map_type(&self) -> &'static str {
        match self.traffic.each_ref().map(|traffic| traffic.count > 0) {
            [true, true] => "tofrom",
            [true, false] => "to",
            [false, _] => "from",
        }
    }
}

impl fmt::Display for Repeats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, copies) in &self.0 {
            if copies.traffic.iter().any(|traffic| traffic.repeats >= LEAST_REPEATS) {
                groups.entry(&copies.places).or_default().push((*name, copies));
            }
        }
        for (places, arrays) in groups {
            let places: Vec<_> = places.iter().map(SourceLine::to_string).collect();
            writeln!(f, "omp: profile: copied again and again at {}:", places.join(", "))?;
            let mut clauses = BTreeMap::<_, Vec<_>>::new();
            for (name, copies) in arrays {
                let [to, from] = &copies.traffic;
                let (ins, outs, bytes) = (to.count, from.count, to.bytes + from.bytes);
                writeln!(f, "  `{name}`: {ins} copies in and {outs} out, {bytes} bytes")?;
                clauses.entry(copies.map_type()).or_default().push(name);
            }
            let clause =
                |(map_type, names): (_, Vec<_>)| format!("map({map_type}: {})", names.join(", "));
            let clauses = clauses.into_iter().map(clause).collect::<Vec<_>>().join(", ");
            writeln!(
                f,
                "  If the host leaves them alone in between, put a data region around the repetition:"
            )?;
            writeln!(f, "  #[target_data({clauses})]")?;
        }
        Ok(())
    }
}
