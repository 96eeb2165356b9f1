//! Runs the 32 lanes of a warp together.
//!
//! Lanes that branch apart form groups. The group that is furthest behind in the code runs first,
//! and joins another when it catches up with it.

use super::storage::Storage;
use super::{Fault, FaultKind, Grid};
use crate::ptx::{
    Access, Action, Entry, Instruction, Row, RowIndex, Space, Special, WARP_SIZE, each_lane,
};
use omp_stand_in::GARBAGE;
use std::array;

pub struct Warp {
    file: Vec<Row>,
    local: Vec<u8>,
    /// The lanes that have a thread.
    present: u32,
    /// From the furthest ahead to the furthest behind.
    groups: Vec<Group>,
}

#[derive(Clone, Copy)]
struct Group {
    next: u32,
    lanes: u32,
}

/// Where a warp has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Barrier { line: u32, next: u32 },
    Exit,
}

impl Warp {
    pub fn new(entry: &Entry) -> Self {
        let mut file = vec![[u64::from_ne_bytes([GARBAGE; 8]); WARP_SIZE]; entry.rows];
        for &(row, bits) in &entry.literals {
            file[row as usize].fill(bits);
        }
        let local = vec![0; WARP_SIZE * entry.bytes_in(Space::Local)];
        Self { file, local, present: 0, groups: Vec::new() }
    }

    /// Begins as another warp. The registers keep whatever they held.
    pub fn start(&mut self, entry: &Entry, grid: Grid, block: u32, first_thread: u32) {
        for &(row, special) in &entry.specials {
            let (first, step) = match special {
                Special::Thread => (first_thread, 1),
                Special::Threads => (grid.threads, 0),
                Special::Block => (block, 0),
                Special::Blocks => (grid.blocks, 0),
                Special::Lane => (0, 1),
            };
            self.file[row as usize] = array::from_fn(|lane| u64::from(first) + step * lane as u64);
        }
        self.local.fill(GARBAGE);
        self.present = !u32::MAX.unbounded_shl(grid.threads - first_thread);
        self.schedule(Group { next: 0, lanes: self.present });
    }

    pub fn run(&mut self, code: &[Instruction], storage: &mut Storage<'_>) -> Result<Stop, Fault> {
        while let Some(Group { mut next, mut lanes }) = self.groups.pop() {
            let meeting = self.groups.last().map_or(u32::MAX, |group| group.next);
            while next < meeting {
                let &Instruction { guard, ref action, line } = &code[next as usize];
                next += 1;
                let active = guard.map_or(lanes, |guard| self.passing(guard, lanes));
                match *action {
                    _ if active == 0 => {}
                    Action::Compute(compute, ref rows) => compute(&mut self.file, rows, active),
                    Action::Branch(target) if active == lanes => next = target,
                    Action::Branch(target) => {
                        self.schedule(Group { next: target, lanes: active });
                        lanes &= !active;
                        break;
                    }
                    Action::Exit => {
                        lanes &= !active;
                        break;
                    }
                    Action::Barrier if active == self.present => {
                        self.schedule(Group { next, lanes });
                        return Ok(Stop::Barrier { line, next });
                    }
                    _ => self.communicate(action, active, storage).map_err(|fault| {
                        fault.kind.because(format_args!("line {line}: {}", fault.what))
                    })?,
                }
            }
            self.schedule(Group { next, lanes });
        }
        Ok(Stop::Exit)
    }

    fn schedule(&mut self, group: Group) {
        if group.lanes != 0 {
            match self.groups.binary_search_by(|other| group.next.cmp(&other.next)) {
                Ok(index) => self.groups[index].lanes |= group.lanes,
                Err(index) => self.groups.insert(index, group),
            }
        }
    }

    /// Those of `lanes` whose predicate is as wanted.
    fn passing(&self, (row, wanted): (RowIndex, bool), lanes: u32) -> u32 {
        let row = &self.file[row as usize];
        let add = |set, lane: usize| set | (row[lane] as u32 & 1) << lane;
        let set = match lanes {
            u32::MAX => (0..WARP_SIZE).fold(0, add),
            _ => each_lane(lanes).fold(0, add),
        };
        lanes & if wanted { set } else { !set }
    }

    /// The instructions that can fault.
    fn communicate(
        &mut self,
        action: &Action,
        active: u32,
        storage: &mut Storage<'_>,
    ) -> Result<(), Fault> {
        match *action {
            Action::Load(_, access) | Action::Store(access, _) | Action::Atomic(_, access, _) => {
                match access.bytes {
                    1 => self.transfer::<1>(action, access, active, storage),
                    2 => self.transfer::<2>(action, access, active, storage),
                    4 => self.transfer::<4>(action, access, active, storage),
                    _ => self.transfer::<8>(action, access, active, storage),
                }
            }
            Action::Butterfly(rows) => self.butterfly(rows, active),
            _ => Err(FaultKind::Divergence
                .because(format_args!("only the lanes {active:#010x} reach the barrier"))),
        }
    }

    fn transfer<const N: usize>(
        &mut self,
        action: &Action,
        access: Access,
        active: u32,
        storage: &mut Storage<'_>,
    ) -> Result<(), Fault> {
        for lane in each_lane(active) {
            let read = |row: RowIndex| self.file[row as usize][lane];
            let cell = storage.cell::<N>(access, read(access.base), &mut self.local, lane)?;
            let mut old = [0; 8];
            old[..N].copy_from_slice(cell);
            let old = u64::from_le_bytes(old);
            let mut write = |bits: u64| cell.copy_from_slice(&bits.to_le_bytes()[..N]);
            match *action {
                Action::Load(d, _) => self.file[d as usize][lane] = old,
                Action::Store(_, a) => write(read(a)),
                Action::Atomic(update, _, [d, b, c]) => {
                    write(update(old, read(b), read(c)));
                    self.file[d as usize][lane] = old;
                }
                _ => unreachable!("only these have an address"),
            }
        }
        Ok(())
    }

    fn butterfly(&mut self, rows: [RowIndex; 5], active: u32) -> Result<(), Fault> {
        let [_, a, b, c, members] = rows.map(|row| self.file[row as usize]);
        for lane in each_lane(active) {
            let (clamp, segment) = (c[lane] as usize & 31, c[lane] as usize >> 8 & 31);
            let partner = lane ^ (b[lane] as usize & 31);
            let source =
                if partner <= (lane & segment | clamp & !segment) { partner } else { lane };
            if members[lane] as u32 & self.present != active || active >> source & 1 == 0 {
                return Err(FaultKind::Divergence
                    .because(format_args!("only the lanes {active:#010x} reach the shuffle")));
            }
            self.file[rows[0] as usize][lane] = a[source];
        }
        Ok(())
    }
}
