//! The contest between one of our loops and its hand-written kernels.

use super::copies::Copies;
use super::peer::{Direction, Parameters, Peer};
use crate::kernels::{Expected, Input, Kernel, Size};
use crate::{Contest, Effort, Error, OURS, Outputs, Row};
use bytemuck::Pod;
use omp::Device;
use omp::prelude::*;
use std::iter::Sum;

/// A kernel's result.
pub trait Element: DeviceCopy + Pod + Sum + Into<f64> + From<u8> {}

impl<T: DeviceCopy + Pod + Sum + Into<f64> + From<u8>> Element for T {}

/// How the hand-written kernels of a row are launched.
#[derive(Clone, Copy)]
pub struct Grid {
    /// A kernel that runs before the main one.
    pub prelude: Option<Prelude>,
    /// The number of groups, given `n` and the device's compute units.
    pub groups: fn(usize, usize) -> usize,
    pub result: ResultHome,
}

#[derive(Clone, Copy)]
pub enum Prelude {
    /// One group of `<name>_clear`.
    Clear,
    /// As many groups of `<name>_totals` as of the main kernel, each with a word of scratch.
    Totals,
}

/// Where a run leaves its result.
#[derive(Clone, Copy, PartialEq)]
pub enum ResultHome {
    Device,
    Host,
    /// On the host, which adds up a number from each of the peer's groups.
    HostSum,
}

/// # Safety
/// The hand-written kernels of `K`'s name, launched as `grid` says at this size, stay within the
/// inputs and the result.
pub unsafe fn measure<K: Kernel<Output: Element>>(
    ours: fn(&K, &mut [K::Output]),
    grid: Grid,
    (n, size): Size,
    mut peer: Option<&mut dyn Peer>,
    effort: Effort,
) -> Result<Row, Error> {
    let (name, kernel) = (K::name(), K::new(n));
    let (inputs, len) = (kernel.inputs(), kernel.outputs());
    let groups = peer.as_ref().map_or(0, |peer| (grid.groups)(n, peer.compute_units()));
    let by_hand = peer.as_deref_mut().map(|peer| {
        let symbol = K::symbol();
        let prelude = grid.prelude.map(|prelude| match prelude {
            Prelude::Clear => (peer.load(&format!("{symbol}_clear")), 1),
            Prelude::Totals => (peer.load(&format!("{symbol}_totals")), groups as u32),
        });
        let dispatches =
            Vec::from_iter(prelude.into_iter().chain([(peer.load(&symbol), groups as u32)]));
        (peer.name(), dispatches, parameters(peer, &inputs, groups, n))
    });
    let fetched = match grid.result {
        ResultHome::Device => 0,
        ResultHome::Host => len,
        ResultHome::HostSum => groups,
    };
    let mut results = Results {
        copies: Copies::new(len, fetched, peer),
        expected: Expected::of(&kernel),
        place: grid.result,
        host_launches: Device::host().stats().launches,
    };
    let run_ours = |results: &mut Results<'_, _>| ours(&kernel, results.copies.ours().host());
    let run_peer = |results: &mut Results<'_, K::Output>| {
        let Some(((peer, result), (_, dispatches, mut parameters))) =
            results.copies.peers().peer().zip(by_hand.as_ref().map(|it| (it.0, &it.1, it.2)))
        else {
            return;
        };
        let bytes = fetched * size_of::<K::Output>();
        parameters[0] = result;
        // SAFETY: the caller vouches for the kernels, and the copies have room for what is fetched.
        unsafe { peer.run(dispatches, &parameters, bytes) };
        if grid.result == ResultHome::HostSum {
            let shares: &mut [K::Output] = bytemuck::cast_slice_mut(peer.pinned(bytes));
            shares[0] = shares.iter().copied().sum();
        }
    };
    with_present(&inputs, || {
        // Drivers compile at the first launch.
        run_ours(&mut results);
        run_peer(&mut results);
        let mut contest = Contest::new(&name, size, results);
        contest.enter(OURS, run_ours);
        if let Some((name, ..)) = by_hand {
            contest.enter(name, run_peer);
        }
        contest.run(effort)
    })
}

/// Uploads the inputs. The result's address is left out.
fn parameters(peer: &mut dyn Peer, inputs: &[&dyn Input], groups: usize, n: usize) -> Parameters {
    let mut parameters = [0, 0, 0, 0, 0, peer.allocate(groups * size_of::<u32>()), n as u64];
    for (address, bytes) in parameters[1..5].iter_mut().zip(inputs.iter().map(|it| it.bytes())) {
        *address = peer.allocate(bytes.len());
        peer.pinned(bytes.len()).copy_from_slice(bytes);
        // SAFETY: both sides have just been given that much.
        unsafe { peer.copy(Direction::ToDevice, *address, bytes.len()) };
    }
    parameters
}

fn with_present<R>(inputs: &[&dyn Input], work: impl FnOnce() -> R) -> R {
    fn nest(inputs: &[&dyn Input], work: &mut dyn FnMut()) {
        match inputs {
            [first, rest @ ..] => first.with_present(&mut || nest(rest, work)),
            [] => work(),
        }
    }

    let (mut work, mut result) = (Some(work), None);
    nest(inputs, &mut || result = work.take().map(|work| work()));
    result.expect("the work ran once")
}

struct Results<'p, T: Element> {
    copies: Copies<'p, T>,
    expected: Expected<T>,
    place: ResultHome,
    host_launches: u64,
}

impl<T: Element> Outputs for Results<'_, T> {
    fn spoil(&mut self) {
        self.copies.for_each(|copies| {
            copies.host().fill(T::from(u8::MAX));
            copies.copy(Direction::ToDevice);
        });
    }

    fn verify(&mut self) -> Result<(), String> {
        let has_used_host = Device::host().stats().launches != self.host_launches;
        if has_used_host && !omp::default_device().is_host() {
            return Err("it fell back to the host".into());
        }
        if self.place == ResultHome::Device {
            self.copies.copy(Direction::ToHost);
        }
        self.expected.compare(self.copies.host())
    }
}
