//! Random programs, against the [`Rules`].

use super::rules::{Clause, LEN, Presence, Rules};
use super::*;
use crate::data::residence::Residence;
use crate::error::OrPanic;
use crate::mock::random_range;
use fastrand::Rng;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Statement {
    Assign,
    UpdateHost,
    UpdateDevice,
    Loop,
    /// OpenMP's `enter data`, whose references don't nest.
    EnterData,
    Region,
    /// A region that a panic leaves.
    Abandoned,
}

const STATEMENTS: [Statement; 7] = {
    use Statement::*;
    [Assign, UpdateHost, UpdateDevice, Loop, EnterData, Region, Abandoned]
};
const MAP_TYPES: [MapType; 5] = [To, From, ToFrom, Alloc, Present];

struct Program<'a> {
    machine: Machine,
    rules: Rules,
    values: [u32; LEN],
    entered: Vec<(Range<usize>, Residence)>,
    rng: Rng,
    /// The statements that have run, with their first clause and its data's presence.
    seen: &'a mut HashSet<(Statement, u8, bool, Presence)>,
}

impl Program<'_> {
    fn block(&mut self, depth: u32) {
        for _ in 0..6 {
            let part = random_range(&mut self.rng, LEN);
            // Chance alone would seldom name exactly what is present.
            let part = self.rules.entry(&part).filter(|_| self.rng.u8(..4) == 0).unwrap_or(part);
            if !part.is_empty() && depth < 5 {
                self.statement(part, depth);
            }
            if !self.entered.is_empty() && self.rng.u8(..3) == 0 {
                let (part, _) = self.entered.swap_remove(self.rng.usize(..self.entered.len()));
                self.rules.release(&part);
            }
            let expected = (self.rules.host, self.rules.traffic);
            assert_eq!((self.values, self.machine.traffic()), expected);
        }
    }

    fn clause(&mut self, part: Range<usize>) -> Clause {
        let map_type = self.rng.choice(MAP_TYPES).unwrap();
        Clause { part, map_type, always: self.rng.u8(..4) == 0 }
    }

    fn statement(&mut self, part: Range<usize>, depth: u32) {
        let (statement, clause) = (self.rng.choice(STATEMENTS).unwrap(), self.clause(part.clone()));
        let presence = self.rules.presence(&part);
        self.seen.insert((statement, clause.map_type as u8, clause.always, presence));
        let is_present = matches!(presence, Presence::Whole | Presence::Inside);
        assert_eq!(self.machine.device.is_present(&self.values[part.clone()]), is_present);

        let maps =
            matches!(statement, Statement::EnterData | Statement::Region | Statement::Abandoned);
        let refusal = match presence {
            Presence::Overlapping if statement != Statement::Assign => Some("partly overlaps"),
            Presence::Absent if maps && clause.map_type == Present => Some("is not present"),
            _ => None,
        };
        // The rules are not told of a statement that is refused, so it must change nothing.
        match (crate::catch(|| self.run(statement, clause, is_present, depth)), refusal) {
            (Ok(()), None) => {}
            (Err(error), Some(refusal)) => assert_mentions(&error.to_string(), &[refusal]),
            (outcome, _) => panic!("{outcome:?}, where {refusal:?} was expected"),
        }
    }

    fn run(&mut self, statement: Statement, clause: Clause, is_present: bool, depth: u32) {
        let part = clause.part.clone();
        let slice = &mut self.values[part.clone()];
        match statement {
            Statement::Assign => {
                slice.fill(self.rng.u32(..1000));
                self.rules.host[part].copy_from_slice(slice);
            }
            Statement::UpdateHost => {
                update_host(slice);
                is_present.then(|| self.rules.download(&part));
            }
            Statement::UpdateDevice => {
                update_device(slice);
                is_present.then(|| self.rules.upload(&part));
            }
            Statement::Loop if self.rules.presence(&part) == Presence::Overlapping => {
                self.machine.refusal(reads(&self.values, part)).raise()
            }
            Statement::Loop => {
                self.machine.increment_array(updates(&mut self.values, part.clone()));
                self.rules.increment(&part);
            }
            Statement::EnterData => {
                let (device, name) = (self.machine.device, ArrayName::Variable("a"));
                let entered = Residence::enter(
                    device,
                    name,
                    clause.map_type,
                    clause.always,
                    (&*slice).into(),
                );
                self.entered.push((part, entered.or_panic()));
                self.rules.enter(&[clause]);
            }
            Statement::Region | Statement::Abandoned => {
                self.region(clause, statement == Statement::Abandoned, depth);
            }
        }
    }

    fn region(&mut self, first: Clause, is_abandoned: bool, depth: u32) {
        let inner = random_range(&mut self.rng, first.part.len());
        let inner = first.part.start + inner.start..first.part.start + inner.end;
        let second = (!inner.is_empty() && self.rng.bool()).then(|| self.clause(inner));
        let clauses: Vec<_> = [first].into_iter().chain(second).collect();
        let mut region = Region::new(None, true);
        for Clause { part, map_type, always } in &clauses {
            region.enter("a", *map_type, *always, self.values[part.clone()].into());
        }
        self.rules.enter(&clauses);
        self.block(depth + 1);
        if is_abandoned {
            self.rules.release(&clauses[0].part);
            return assert_panics(&[], move || {
                let _region = region;
                std::panic::resume_unwind(Box::new("abandoned"))
            });
        }
        for Clause { part, map_type, always } in &clauses {
            region.exit_mut("a", *map_type, *always, (&mut self.values[part.clone()]).into());
        }
        region.finish();
        self.rules.exit(&clauses);
    }
}

#[test]
fn regions_loops_updates_and_mistakes_follow_the_rules() {
    let seen = &mut HashSet::new();
    for seed in 0..600 {
        let machine = Machine::with(&[], |info| info.max_allocation = 4096);
        let (rules, values, entered) = Default::default();
        Program { machine, rules, values, entered, rng: Rng::with_seed(seed), seen }.block(0);
    }
    assert_eq!(seen.len(), STATEMENTS.len() * MAP_TYPES.len() * 2 * 4, "some case never ran");
}
