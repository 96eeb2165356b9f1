//! The command line.

use crate::peers::Peer;
use omp_harness::{Effort, Error, Selection};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const USAGE: &str = "usage: omp-loops [OPTION]... [WORD]...
Runs the loops whose name or group (tuning, held_out) contains one of the words, or all.
  --device      on the default device, or else the first that there is; the only peer is CUDA
  --peers LIST  only these peers, separated by commas: serial, rayon, gcc, clang, ispc, or none
  --one-thread  all on one thread; the only peer is serial, unless --peers is given
  --small       small inputs of uneven sizes
  --check       small inputs, and only one run of each contender
  --out FOLDER  also write each group's table and chart there";

/// It keeps the whole table to about half a minute.
const BRISK: Effort = Effort { row: Duration::from_millis(800), ..Effort::FULL };

/// A GPU's times are steady, and checking its large outputs takes longer than a sample.
const ON_DEVICE: Effort =
    Effort { sample: Duration::from_millis(2), row: Duration::from_millis(200), ..Effort::FULL };

pub struct Options {
    pub selection: Selection,
    /// `None` asks for all that are installed.
    pub peers: Option<Vec<Peer>>,
    pub is_on_device: bool,
    pub is_one_thread: bool,
    pub is_small: bool,
    pub effort: Effort,
    pub folder: Option<PathBuf>,
}

impl Options {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, Error> {
        Self::read(arguments).ok_or_else(|| Error::Usage(USAGE.into()))
    }

    fn read(mut arguments: impl Iterator<Item = OsString>) -> Option<Self> {
        let mut options = Self {
            selection: Selection::default(),
            peers: None,
            is_on_device: false,
            is_one_thread: false,
            is_small: false,
            effort: BRISK,
            folder: None,
        };
        let mut is_check = false;
        while let Some(argument) = arguments.next() {
            match argument.to_str()? {
                "--device" => options.is_on_device = true,
                "--peers" => options.peers = Some(peers(arguments.next()?.to_str()?)?),
                "--one-thread" => options.is_one_thread = true,
                "--small" => options.is_small = true,
                "--check" => (options.is_small, is_check) = (true, true),
                "--out" => options.folder = Some(arguments.next()?.into()),
                option if option.starts_with('-') => return None,
                word => options.selection.0.push(word.to_owned()),
            }
        }
        if options.is_one_thread {
            options.peers.get_or_insert(vec![Peer::Serial]);
        }
        if is_check {
            options.effort = Effort::CHECK;
        } else if options.is_on_device {
            options.effort = ON_DEVICE;
        }
        // The peers that can be chosen are the host's.
        (!options.is_on_device || options.peers.is_none()).then_some(options)
    }
}

fn peers(list: &str) -> Option<Vec<Peer>> {
    let words = list.split(',').filter(|&word| word != "none");
    words.map(|word| Peer::ALL.into_iter().find(|peer| peer.word() == word)).collect()
}
