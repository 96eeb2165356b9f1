//! Times plain loops, as a newcomer writes them, beside ISPC, C with OpenMP, rayon and serial Rust,
//! or on a device beside CUDA.
//!
//! The README says how to run it, and how to add a loop.

mod bench;
mod contenders;
mod device;
mod group;
mod held_out;
mod host;
mod options;
mod parts;
mod peers;
mod prelude;
mod tuning;

use bench::{Bench, Place};
use device::Offload;
use group::{Group, Loop};
use omp_harness::native::is_limited_to_avx2;
use omp_harness::{Error, Report};
use options::Options;
use peers::Peers;
use std::process::ExitCode;
use std::{env, thread};

const GROUPS: [Group; 2] = [tuning::GROUP, held_out::GROUP];

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<(), Error> {
    let options = Options::parse(env::args_os().skip(1))?;
    if options.is_one_thread {
        // SAFETY: no other thread has started yet.
        unsafe { env::set_var("OMP_NUM_THREADS", "1") };
    }
    let selected = GROUPS.map(|group| group.select(&options.selection));
    let all: Vec<&Loop> = selected.concat();
    if all.is_empty() {
        let words = &options.selection.0;
        return Err(Error::Usage(format!("no loop's name or group contains any of {words:?}")));
    }
    let (conditions, place) = if options.is_on_device {
        let offload = Offload::prepare(&all)?;
        (offload.conditions(), Place::Device(offload))
    } else {
        let threads = threads();
        let peers = Peers::prepare(options.peers.as_deref(), &all, threads)?;
        (conditions(threads, &peers), Place::Host(peers))
    };
    let mut wrong = Vec::new();
    for (group, loops) in GROUPS.iter().zip(selected).filter(|(_, loops)| !loops.is_empty()) {
        let mut report =
            Report { title: format!("{}, {conditions}", group.title), rows: Vec::new() };
        for Loop { name, measure, .. } in loops {
            let (is_small, effort) = (options.is_small, options.effort);
            match measure(&Bench { name, place: &place, is_small, effort }) {
                Ok(row) => eprintln!("{}", report.rows.push_mut(row)),
                // The other rows are still worth having.
                Err(error @ Error::Wrong { .. }) => {
                    eprintln!("{error}");
                    wrong.push(name.to_string());
                }
                Err(error) => return Err(error),
            }
        }
        println!("{report}");
        if let Some(folder) = &options.folder {
            let suffix = if options.is_on_device { "_device" } else { "" };
            report.write(folder, &format!("{}{suffix}", group.name))?;
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(Error::WrongRows(wrong)) }
}

/// The size of every team. Our runtime and those of C read the variable themselves.
fn threads() -> usize {
    let setting = env::var("OMP_NUM_THREADS").unwrap_or_default();
    let outermost = setting.split(',').next().and_then(|count| count.trim().parse().ok());
    outermost.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// What a reader of the table must know about a run on the host.
fn conditions(threads: usize, peers: &Peers) -> String {
    let mut conditions =
        vec![format!("on {threads} thread{}", if threads == 1 { "" } else { "s" })];
    conditions.extend(is_limited_to_avx2().then(|| "limited to AVX2".to_owned()));
    conditions.extend(peers.missing.iter().map(|peer| format!("without {}", peer.word())));
    conditions.join(", ")
}
