//! Random programs, against OpenMP's rules written out element by element.

use super::*;
use crate::mock::random_range;
use crate::range_set::encloses;
use fastrand::Rng;

const LEN: usize = 16;

#[derive(Default)]
struct Model {
    host: [u32; LEN],
    device: [u32; LEN],
    /// The range of each element's entry.
    entries: [Option<Range<usize>>; LEN],
    /// Each entry's reference count, at its first element.
    counts: [usize; LEN],
    traffic: (u64, u64),
}

impl Model {
    /// `None` for a partial overlap.
    fn presence(&self, part: &Range<usize>) -> Option<bool> {
        match self.entries[part.clone()].iter().flatten().next() {
            None => Some(false),
            Some(entry) => encloses(entry, part).then_some(true),
        }
    }

    fn upload(&mut self, part: &Range<usize>) {
        self.device[part.clone()].copy_from_slice(&self.host[part.clone()]);
        self.traffic.0 += 4 * part.len() as u64;
    }

    fn download(&mut self, part: &Range<usize>) {
        self.host[part.clone()].copy_from_slice(&self.device[part.clone()]);
        self.traffic.1 += 4 * part.len() as u64;
    }

    fn enter(&mut self, part: &Range<usize>, map_type: MapType, always: bool) {
        if self.entries[part.start].is_none() {
            self.entries[part.clone()].fill(Some(part.clone()));
            self.device[part.clone()].fill(0);
        }
        let first = self.entries[part.start].as_ref().unwrap().start;
        self.counts[first] += 1;
        if matches!(map_type, To | ToFrom) && (always || self.counts[first] == 1) {
            self.upload(part);
        }
    }

    fn exit(&mut self, part: &Range<usize>, map_type: MapType, always: bool) {
        let entry = self.entries[part.start].clone().unwrap();
        self.counts[entry.start] -= 1;
        if matches!(map_type, From | ToFrom) && (always || self.counts[entry.start] == 0) {
            self.download(part);
        }
        if self.counts[entry.start] == 0 {
            self.entries[entry].fill(None);
        }
    }

    fn increment(&mut self, part: &Range<usize>) {
        self.enter(part, ToFrom, false);
        self.device[part.clone()].iter_mut().for_each(|value| *value += 1);
        self.exit(part, ToFrom, false);
    }
}

struct Program {
    machine: Machine,
    model: Model,
    values: [u32; LEN],
    rng: Rng,
}

impl Program {
    fn block(&mut self, depth: u32) {
        for _ in 0..6 {
            let part = random_range(&mut self.rng, LEN);
            if !part.is_empty() {
                self.statement(part, depth);
            }
            assert_eq!(
                (self.values, self.machine.traffic()),
                (self.model.host, self.model.traffic)
            );
        }
    }

    fn statement(&mut self, part: Range<usize>, depth: u32) {
        let (machine, presence) = (self.machine, self.model.presence(&part));
        assert_eq!(machine.device.is_present(&self.values[part.clone()]), presence == Some(true));
        let Some(present) = presence else {
            let error = machine.refusal(reads(&self.values, part));
            return assert!(matches!(error, crate::error::Error::PartialOverlap { .. }));
        };
        let map_type =
            [To, From, ToFrom, Alloc, Present][self.rng.usize(..4 + usize::from(present))];
        let always = self.rng.u8(..4) == 0;
        match self.rng.u8(..9) {
            0 => {
                let value = self.rng.u32(..1000);
                self.values[part.clone()].fill(value);
                self.model.host[part].fill(value);
            }
            1 => {
                update_host(&mut self.values[part.clone()]);
                present.then(|| self.model.download(&part));
            }
            2 => {
                update_device(&self.values[part.clone()]);
                present.then(|| self.model.upload(&part));
            }
            3 | 4 => {
                machine.increment_array(updates(&mut self.values, part.clone()));
                self.model.increment(&part);
            }
            _ if depth < 4 => {
                let mut region = Region::new(None, true);
                region.enter("a", map_type, always, self.values[part.clone()].into());
                self.model.enter(&part, map_type, always);
                self.block(depth + 1);
                region.exit_mut("a", map_type, always, (&mut self.values[part.clone()]).into());
                region.finish();
                self.model.exit(&part, map_type, always);
            }
            _ => {}
        }
    }
}

#[test]
fn nested_regions_loops_and_updates_follow_openmp() {
    for seed in 0..300 {
        let machine = Machine::with(&[], |info| info.max_allocation = 4096);
        Program { machine, model: Model::default(), values: [0; LEN], rng: Rng::with_seed(seed) }
            .block(0);
    }
}
