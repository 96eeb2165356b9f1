//! The rules of mapping, written out element by element for one array.

use super::*;
use crate::range_set::encloses;

pub(super) const LEN: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub(super) part: Range<usize>,
    pub(super) map_type: MapType,
    pub(super) always: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Presence {
    Absent,
    /// It is a whole entry.
    Whole,
    Inside,
    Overlapping,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Newer {
    #[default]
    Neither,
    /// The storage has never been written.
    Host,
    Device,
}

#[derive(Default)]
pub(super) struct Rules {
    pub(super) host: [u32; LEN],
    pub(super) traffic: (u64, u64),
    device: [u32; LEN],
    sides: [Newer; LEN],
    /// The range of each element's entry.
    entries: [Option<Range<usize>>; LEN],
    /// Each entry's reference count, at its first element.
    counts: [usize; LEN],
}

impl Rules {
    pub(super) fn presence(&self, part: &Range<usize>) -> Presence {
        match self.entry(part) {
            None => Presence::Absent,
            Some(entry) if entry == *part => Presence::Whole,
            Some(entry) if encloses(&entry, part) => Presence::Inside,
            Some(_) => Presence::Overlapping,
        }
    }

    /// The first entry that has some of `part`.
    pub(super) fn entry(&self, part: &Range<usize>) -> Option<Range<usize>> {
        self.entries[part.clone()].iter().flatten().next().cloned()
    }

    pub(super) fn upload(&mut self, part: &Range<usize>) {
        self.device[part.clone()].copy_from_slice(&self.host[part.clone()]);
        self.sides[part.clone()].fill(Newer::Neither);
        self.traffic.0 += 4 * part.len() as u64;
    }

    /// Uploads what the device lacks, but for the runs of zeros that it has already.
    fn fill(&mut self, part: &Range<usize>) {
        let lacking: Vec<_> = part.clone().filter(|&at| self.sides[at] == Newer::Host).collect();
        for run in lacking.chunk_by(|low, high| low + 1 == *high) {
            let run = run[0]..run[0] + run.len();
            match self.host[run.clone()].iter().all(|&value| value == 0) {
                true => self.sides[run].fill(Newer::Neither),
                false => self.upload(&run),
            }
        }
    }

    pub(super) fn download(&mut self, part: &Range<usize>) {
        self.download_if(part, |newer| newer != Newer::Host);
    }

    fn download_if(&mut self, part: &Range<usize>, is_wanted: fn(Newer) -> bool) {
        for at in part.clone() {
            if is_wanted(self.sides[at]) {
                (self.host[at], self.sides[at]) = (self.device[at], Newer::Neither);
                self.traffic.1 += 4;
            }
        }
    }

    /// Begins a construct, whose first clause encloses the others. It counts as one reference.
    pub(super) fn enter(&mut self, clauses: &[Clause]) {
        let part = &clauses[0].part;
        let is_new = self.entries[part.start].is_none();
        if is_new {
            self.entries[part.clone()].fill(Some(part.clone()));
            self.device[part.clone()].fill(0);
            self.sides[part.clone()].fill(Newer::Host);
        }
        self.counts[self.entry(part).unwrap().start] += 1;
        for (position, clause) in clauses.iter().enumerate() {
            match clause.map_type {
                To | ToFrom if clause.always || (is_new && position == 0) => {
                    self.upload(&clause.part)
                }
                To | ToFrom if is_new => self.fill(&clause.part),
                _ => {}
            }
        }
    }

    pub(super) fn exit(&mut self, clauses: &[Clause]) {
        let is_last = self.release(&clauses[0].part);
        let copies = |it: &&Clause| matches!(it.map_type, From | ToFrom) && (is_last || it.always);
        for clause in clauses.iter().filter(copies) {
            let has_results = self.sides[clause.part.clone()].contains(&Newer::Device);
            match clause.map_type {
                ToFrom if has_results => self.download(&clause.part),
                _ => self.download_if(&clause.part, |newer| newer == Newer::Device),
            }
        }
    }

    /// Drops a reference, and says whether it was the last.
    pub(super) fn release(&mut self, part: &Range<usize>) -> bool {
        let entry = self.entry(part).unwrap();
        self.counts[entry.start] -= 1;
        let is_last = self.counts[entry.start] == 0;
        if is_last {
            self.entries[entry].fill(None);
        }
        is_last
    }

    /// A loop that adds 1 to each element, and maps them as `tofrom`.
    pub(super) fn increment(&mut self, part: &Range<usize>) {
        let clauses = [Clause { part: part.clone(), map_type: ToFrom, always: false }];
        self.enter(&clauses);
        self.fill(part);
        self.sides[part.clone()].fill(Newer::Device);
        self.device[part.clone()].iter_mut().for_each(|value| *value += 1);
        self.exit(&clauses);
    }
}
