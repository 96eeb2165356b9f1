//! Runs a decoded kernel, one block after another.

mod storage;
mod warp;

use crate::ptx::{Entry, WARP_SIZE};
use omp_stand_in::Memory;
use storage::Storage;
use warp::{Stop, Warp};

/// The shape of a launch.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
}

/// Why a kernel was stopped.
#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    IllegalAddress,
    MisalignedAddress,
    Divergence,
}

impl FaultKind {
    #[cold]
    fn because(self, what: impl ToString) -> Fault {
        Fault { kind: self, what: what.to_string() }
    }
}

/// Runs `entry` with the bytes of its parameter space.
pub fn run(entry: &Entry, grid: Grid, parameters: Vec<u8>, global: &Memory) -> Result<(), Fault> {
    let mut storage = Storage::new(entry, parameters, global);
    // A warp that has exited hands its registers on, so without barriers one file serves them all.
    let mut idle = Vec::new();
    let mut waiting: Vec<Warp> = Vec::new();
    for block in (0..grid.blocks).rev() {
        let within = |fault: Fault| {
            fault.kind.because(format_args!("{}, block {block}: {}", entry.name, fault.what))
        };
        storage.start_block();
        let mut expected = None;
        for first_thread in (0..grid.threads).step_by(WARP_SIZE) {
            let mut warp = idle.pop().unwrap_or_else(|| Warp::new(entry));
            warp.start(entry, grid, block, first_thread);
            match advance(&mut warp, entry, &mut storage, &mut expected).map_err(within)? {
                Stop::Exit => idle.push(warp),
                Stop::Barrier { .. } => waiting.push(warp),
            }
        }
        while expected.take() != Some(Stop::Exit) {
            for warp in &mut waiting {
                advance(warp, entry, &mut storage, &mut expected).map_err(within)?;
            }
        }
        idle.append(&mut waiting);
    }
    Ok(())
}

/// Runs a warp to its next stop, which must be the same as that of the warps before it.
fn advance(
    warp: &mut Warp,
    entry: &Entry,
    storage: &mut Storage<'_>,
    expected: &mut Option<Stop>,
) -> Result<Stop, Fault> {
    let stop = warp.run(&entry.code, storage)?;
    match *expected.get_or_insert(stop) {
        other if other == stop => Ok(stop),
        other => Err(FaultKind::Divergence
            .because(format_args!("one warp reaches {other:?}, and another {stop:?}"))),
    }
}
