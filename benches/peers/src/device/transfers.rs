//! `update_device` and `update_host` on a vector, against the driver's copy of pinned memory.

use super::Entry;
use super::copies::Copies;
use super::peer::{Direction, Peer};
use crate::kernels::{Size, random};
use crate::{Contest, Effort, Error, OURS, Outputs, Row};

const SIZES: &[Size] =
    &[(4 << 10, "4 KiB"), (1 << 20, "1 MiB"), (64 << 20, "64 MiB"), (256 << 20, "256 MiB")];

pub fn entries() -> [Entry; 2] {
    [("upload", Direction::ToDevice), ("download", Direction::ToHost)].map(|(name, direction)| {
        Entry {
            name: name.into(),
            sizes: SIZES,
            measure: Box::new(move |size, peer, effort| {
                measure(name, direction, size, peer, effort)
            }),
        }
    })
}

fn measure(
    name: &str,
    direction: Direction,
    (bytes, size): Size,
    peer: Option<&mut dyn Peer>,
    effort: Effort,
) -> Result<Row, Error> {
    let peer_name = peer.as_ref().map(|peer| peer.name());
    let words = random(bytes / 8, 1, |random| random.u64(1..));
    let copies = Copies::new(words.len(), 0, peer);
    let mut contest = Contest::new(name, size, Transfer { copies, words, direction });
    contest.enter(OURS, |it| it.copies.ours().copy(direction));
    if let Some(name) = peer_name {
        contest.enter(name, |it| it.copies.peers().copy(direction));
    }
    contest.run(effort).map(|row| Row { is_transfer: true, ..row })
}

struct Transfer<'p> {
    copies: Copies<'p, u64>,
    words: Vec<u64>,
    direction: Direction,
}

impl Outputs for Transfer<'_> {
    /// Leaves the words at the source, and zeros at the destination.
    fn spoil(&mut self) {
        let set = |host: &mut [u64], is_source| match is_source {
            true => host.copy_from_slice(&self.words),
            false => host.fill(0),
        };
        self.copies.for_each(|copies| {
            set(copies.host(), self.direction == Direction::ToHost);
            copies.copy(Direction::ToDevice);
            set(copies.host(), self.direction == Direction::ToDevice);
        });
    }

    fn verify(&mut self) -> Result<(), String> {
        if self.direction == Direction::ToDevice {
            self.copies.host().fill(0);
            self.copies.copy(Direction::ToHost);
        }
        (*self.copies.host() == self.words).then_some(()).ok_or("the bytes differ".into())
    }
}
