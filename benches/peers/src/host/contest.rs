//! The contest between one of our loops and its peers on the host.

use super::c_peer::CPeer;
use crate::kernels::{Expected, Kernel, Size};
use crate::{Contest, Effort, Error, OURS, Outputs, Row};

/// What our loop is timed against.
#[derive(Clone, Copy)]
pub enum Peers<'c> {
    /// Tuned serial Rust, rayon, and these builds of the C.
    Tuned(&'c [CPeer]),
    /// Its own text without directives.
    Unmarked,
}

/// A kernel with its type erased.
pub struct Entry {
    pub name: fn() -> String,
    pub sizes: &'static [Size],
    pub measure: fn(Size, Peers<'_>, Effort) -> Result<Row, Error>,
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        Self { name: K::name, sizes: K::SIZES, measure: measure::<K> }
    }
}

fn measure<K: Kernel>((n, size): Size, peers: Peers<'_>, effort: Effort) -> Result<Row, Error> {
    let kernel = K::new(n);
    let inputs = &Vec::from_iter(kernel.inputs().iter().map(|it| it.bytes().as_ptr().cast()));
    let mut contest = Contest::new(&K::name(), size, Compared::new(&kernel));
    contest.enter(OURS, |out| kernel.ours(&mut out.actual));
    let Peers::Tuned(peers) = peers else {
        contest.enter("without directives", |out| kernel.unmarked(&mut out.actual));
        return omp::Device::host().install(|| contest.run(effort));
    };
    contest.enter("serial Rust", |out| kernel.serial(&mut out.actual));
    contest.enter("rayon", |out| kernel.rayon(&mut out.actual));
    for peer in peers {
        let function = peer.function(&K::symbol())?;
        // SAFETY: the kernel vouches for its C function, and the peer outlives the contest.
        contest.enter(peer.name(), move |out| unsafe {
            function(out.actual.as_mut_ptr().cast(), n, inputs.as_ptr());
        });
    }
    omp::Device::host().install(|| contest.run(effort))
}

struct Compared<T> {
    actual: Vec<T>,
    expected: Expected<T>,
}

impl<T: Copy + Into<f64> + From<u8>> Compared<T> {
    fn new<K: Kernel<Output = T>>(kernel: &K) -> Self {
        let expected = Expected::of(kernel);
        Self { actual: expected.values.clone(), expected }
    }
}

impl<T: Copy + Into<f64> + From<u8>> Outputs for Compared<T> {
    fn spoil(&mut self) {
        self.actual.fill(T::from(u8::MAX));
    }

    fn verify(&mut self) -> Result<(), String> {
        self.expected.compare(&self.actual)
    }
}
