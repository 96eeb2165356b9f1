//! Follows a rehearsal's accesses to one array, by leaf: each scalar of each element.

use crate::check::{Element, Mapping};
use crate::data::{Audit, LoopArray};
use crate::error::Result;
use omp_ir::{Access, Effect};
use std::ops::Range;

/// The copy is aligned as the host's array is, and has whole words at its ends.
const ALIGNMENT: usize = 8;
const NOBODY: u32 = u32::MAX;

pub(super) enum Finding {
    Read {
        element: Element,
        mapping: Mapping,
    },
    /// A conflict between two teams, each given with whether it writes.
    Conflict {
        element: Element,
        touches: [(u32, bool); 2],
    },
}

/// An array that a rehearsal watches.
pub(super) struct Suspect<'a> {
    array: &'a LoopArray<'a>,
    audit: &'a Audit,
    /// The host addresses that the rehearsal's copy stands for.
    copied: Range<usize>,
    /// Whether each leaf has been written. Empty unless some leaf may be stale.
    written: Vec<bool>,
    /// Which teams have touched each leaf. Empty unless conflicts are possible.
    visitors: Vec<Visitors>,
    /// The first finding of each kind.
    findings: Vec<Finding>,
    pub(super) touches_doubts: bool,
}

/// The first teams that read and that wrote a leaf. Teams run one after another.
#[derive(Clone, Copy)]
struct Visitors {
    reader: u32,
    writer: u32,
}

impl<'a> Suspect<'a> {
    pub(super) fn new(array: &'a LoopArray<'a>, audit: &'a Audit, may_conflict: bool) -> Self {
        let Range { start, end } = array.touched().addresses();
        let count = |is_needed: bool| if is_needed { audit.leaves.len() } else { 0 };
        let nobody = Visitors { reader: NOBODY, writer: NOBODY };
        Self {
            array,
            audit,
            copied: start / ALIGNMENT * ALIGNMENT..end.next_multiple_of(ALIGNMENT),
            written: vec![false; count(audit.has_doubts())],
            visitors: vec![nobody; count(may_conflict && !array.written().is_empty())],
            findings: Vec::new(),
            touches_doubts: false,
        }
    }

    /// Where element 0 would be in the copy.
    pub(super) fn base(&self) -> i64 {
        (self.array.extent().address as i64).wrapping_sub(self.copied.start as i64)
    }

    pub(super) fn contents(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.copied.len()];
        self.audit.copy_to(self.array.host.as_shared(), &mut bytes, self.copied.start)?;
        Ok(bytes)
    }

    pub(super) fn watch(&mut self, Access { team, position, len, effect, .. }: Access) {
        if self.written.is_empty() && self.visitors.is_empty() {
            return;
        }
        let address = self.copied.start + position;
        let numbers = self.audit.leaves.numbers(&(address..address + len));
        let reads = match effect {
            Effect::Load => true,
            // An atomic on a narrow scalar updates the whole word around it, which doesn't show
            // which scalar it reads.
            Effect::AtomicUpdate => {
                self.audit.leaves.at(&(address..address + len)).any(|it| it.size == len)
            }
            Effect::Store | Effect::AtomicStore => false,
        };
        for number in numbers {
            if let Some(written) = self.written.get_mut(number) {
                let is_first_read = reads && !*written;
                *written |= effect != Effect::Load;
                let doubt = self.audit.doubt(number);
                self.touches_doubts |= doubt.is_some();
                if is_first_read && let Some(mapping) = doubt {
                    self.note(Finding::Read { element: self.element(address), mapping });
                }
            }
            if let (Some(visitors), Effect::Load | Effect::Store) =
                (self.visitors.get_mut(number), effect)
                && let Some(earlier) = visitors.admit(team, !reads)
            {
                let touches = [earlier, (team, !reads)];
                self.note(Finding::Conflict { element: self.element(address), touches });
            }
        }
    }

    /// Tells the audit what was written, and gives the findings.
    pub(super) fn finish(self) -> Vec<Finding> {
        let mut run = 0..0;
        let leaves = self.audit.leaves.at(&self.copied).zip(&self.written);
        for (leaf, _) in leaves.filter(|(_, written)| **written) {
            if leaf.at != run.end {
                self.audit.note_write(&run);
                run.start = leaf.at;
            }
            run.end = leaf.at + leaf.size;
        }
        self.audit.note_write(&run);
        self.findings
    }

    fn element(&self, address: usize) -> Element {
        let extent = self.array.extent();
        Element { array: self.array.name, index: (address - extent.address) / extent.element_size }
    }

    fn note(&mut self, finding: Finding) {
        let sort = std::mem::discriminant;
        if self.findings.iter().all(|known| sort(known) != sort(&finding)) {
            self.findings.push(finding);
        }
    }
}

impl Visitors {
    /// Records an access. Gives an earlier team that it conflicts with, and whether that team
    /// wrote.
    fn admit(&mut self, team: u32, writes: bool) -> Option<(u32, bool)> {
        let earlier = [(self.writer, true), (self.reader, false)];
        let own = if writes { &mut self.writer } else { &mut self.reader };
        *own = team.min(*own);
        earlier.into_iter().find(|&(other, wrote)| other < team && (wrote || writes))
    }
}
