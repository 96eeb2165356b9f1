//! One array twice: ours and the peer's, each with a copy on the host and one on the device.

use super::peer::{Direction, Peer};
use bytemuck::Pod;
use omp::prelude::*;

pub struct Copies<'p, T: DeviceCopy> {
    ours: Mapped<T>,
    /// With the address of its copy.
    peer: Option<(&'p mut dyn Peer, u64)>,
    /// Whose array the methods mean. It stays that of the contender that ran last.
    is_peers: bool,
}

impl<'p, T: DeviceCopy + Pod> Copies<'p, T> {
    /// `len` elements, though the peer's allocation has at least `room`.
    pub fn new(len: usize, room: usize, peer: Option<&'p mut dyn Peer>) -> Self {
        let peer = peer.map(|peer| {
            let bytes = len.max(room) * size_of::<T>();
            peer.pinned(bytes);
            let address = peer.allocate(bytes);
            (peer, address)
        });
        Self { ours: Mapped::to(vec![T::zeroed(); len]), peer, is_peers: false }
    }

    pub fn ours(&mut self) -> &mut Self {
        self.is_peers = false;
        self
    }

    pub fn peers(&mut self) -> &mut Self {
        self.is_peers = true;
        self
    }

    pub fn peer(&mut self) -> Option<(&mut dyn Peer, u64)> {
        let (peer, address) = self.peer.as_mut().filter(|_| self.is_peers)?;
        Some((*peer, *address))
    }

    pub fn for_each(&mut self, mut change: impl FnMut(&mut Self)) {
        change(self.ours());
        change(self.peers());
    }

    /// The host's copy, as it is.
    pub fn host(&mut self) -> &mut [T] {
        match &mut self.peer {
            Some((peer, _)) if self.is_peers => {
                bytemuck::cast_slice_mut(peer.pinned(size_of_val(self.ours.device())))
            }
            _ => self.ours.device_mut(),
        }
    }

    /// Copies all of it, and waits.
    pub fn copy(&mut self, direction: Direction) {
        let bytes = size_of_val(self.ours.device());
        match (self.peer(), direction) {
            // SAFETY: `new` made room on both sides.
            (Some((peer, address)), _) => unsafe { peer.copy(direction, address, bytes) },
            (None, Direction::ToHost) => update_host(self.ours.device_mut()),
            (None, Direction::ToDevice) => {
                update_device(self.ours.device());
                taskwait();
            }
        }
    }
}
