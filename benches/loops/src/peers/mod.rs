//! Finds the peers, and compiles those in C and ISPC.

mod compile;
mod team;

pub use compile::joined;
pub use team::Team;

use crate::group::Loop;
use omp_harness::Error;
use omp_harness::native::{Compiler, Library};

/// A peer as the command line names it.
#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Serial,
    Rayon,
    Gcc,
    Clang,
    Ispc,
}

impl Peer {
    pub const ALL: [Self; 5] = [Self::Serial, Self::Rayon, Self::Gcc, Self::Clang, Self::Ispc];

    pub fn word(self) -> &'static str {
        match self {
            Self::Serial => "serial",
            Self::Rayon => "rayon",
            Self::Gcc => "gcc",
            Self::Clang => "clang",
            Self::Ispc => "ispc",
        }
    }

    fn compilers(self) -> Vec<Compiler> {
        match self {
            Self::Serial | Self::Rayon => Vec::new(),
            Self::Gcc => vec![Compiler::GCC],
            Self::Clang => vec![Compiler::CLANG],
            Self::Ispc => vec![Compiler::ISPC, compile::team_compiler()],
        }
    }

    /// Says what this machine lacks for it, if anything.
    fn require(self) -> Result<(), Error> {
        let cause = match self.compilers().iter().find(|compiler| !compiler.is_installed()) {
            Some(Compiler { program, origin }) => {
                format!("{program} is not on PATH; install {origin}")
            }
            None if self == Self::Ispc && compile::ispc_targets().is_empty() => {
                "it is only set up for CPUs with AVX2".into()
            }
            None => return Ok(()),
        };
        Err(Error::Peer { peer: self.word().into(), cause })
    }
}

/// The peers of a run, ready to be called.
#[derive(Default)]
pub struct Peers {
    pub has_serial: bool,
    pub has_rayon: bool,
    pub c: Vec<Library>,
    /// One for each width.
    pub ispc: Vec<Library>,
    pub missing: Vec<Peer>,
}

impl Peers {
    /// A peer that was `chosen` must be there. With no choice, those that are missing are left out,
    /// with a message.
    pub fn prepare(
        chosen: Option<&[Peer]>,
        loops: &[&Loop],
        threads: usize,
    ) -> Result<Self, Error> {
        let mut peers = Self::default();
        for peer in Peer::ALL.into_iter().filter(|it| chosen.is_none_or(|all| all.contains(it))) {
            match peer.require() {
                Ok(()) => peers.add(peer, loops, threads)?,
                Err(error) if chosen.is_some() => return Err(error),
                Err(error) => {
                    eprintln!("{error}");
                    peers.missing.push(peer);
                }
            }
        }
        Ok(peers)
    }

    fn add(&mut self, peer: Peer, loops: &[&Loop], threads: usize) -> Result<(), Error> {
        match peer {
            Peer::Serial => self.has_serial = true,
            Peer::Rayon => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
                pool.map_err(|it| Error::Peer { peer: peer.word().into(), cause: it.to_string() })?;
                self.has_rayon = true;
            }
            Peer::Gcc => self.c.push(compile::c(Compiler::GCC, loops)?),
            Peer::Clang => self.c.push(compile::c(Compiler::CLANG, loops)?),
            Peer::Ispc => self.ispc = compile::ispc(loops)?,
        }
        Ok(())
    }
}
