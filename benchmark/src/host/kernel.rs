//! What a kernel of the host benchmark provides, and the contest that is made of it.

use super::c_peer::CPeer;
use super::input::Input;
use crate::{Contest, Effort, Error, OURS, Outputs, Row};

/// The number that a kernel is built from, and how the table shows it.
pub type Size = (usize, &'static str);

/// The inputs of a computation, and the ways to do it. Each overwrites all of `out`.
///
/// # Safety
/// The C function, given `n` and `inputs`, stays within the inputs and `outputs` elements.
pub unsafe trait Kernel: Sized {
    type Output: Copy + Into<f64> + From<u8>;

    /// One that is small, one that fits in the caches, and one that doesn't.
    const SIZES: &[Size];
    /// How far results may differ, as a part of the largest.
    const TOLERANCE: f64 = 0.0;

    /// Also that of the C function, in lower case and with `_` between words.
    fn name() -> String;
    fn new(n: usize) -> Self;
    fn outputs(&self) -> usize;
    fn inputs(&self) -> Vec<&dyn Input>;

    fn ours(&self, out: &mut [Self::Output]);
    fn serial(&self, out: &mut [Self::Output]);
    fn rayon(&self, out: &mut [Self::Output]);
}

/// A kernel with its type erased.
pub struct Entry {
    pub name: fn() -> String,
    pub sizes: &'static [Size],
    pub measure: fn(Size, &[CPeer], Effort) -> Result<Row, Error>,
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        Self { name: K::name, sizes: K::SIZES, measure: measure::<K> }
    }
}

fn measure<K: Kernel>((n, size): Size, peers: &[CPeer], effort: Effort) -> Result<Row, Error> {
    let (name, kernel) = (K::name(), K::new(n));
    let inputs = &Vec::from_iter(kernel.inputs().iter().map(|it| it.bytes().as_ptr().cast()));
    let mut contest = Contest::new(&name, size, Compared::new(&kernel));
    contest.enter(OURS, |out| kernel.ours(&mut out.actual));
    contest.enter("serial Rust", |out| kernel.serial(&mut out.actual));
    contest.enter("rayon", |out| kernel.rayon(&mut out.actual));
    for peer in peers {
        let function = peer.function(&name.to_lowercase().replace([' ', '-'], "_"))?;
        // SAFETY: the kernel vouches for its C function, and the peer outlives the contest.
        contest.enter(peer.name, move |out| unsafe {
            function(out.actual.as_mut_ptr().cast(), n, inputs.as_ptr());
        });
    }
    omp::Device::host().install(|| contest.run(effort))
}

/// The serial contender's results.
pub struct Expected<T> {
    values: Vec<T>,
    tolerance: f64,
}

impl<T: Copy + Into<f64> + From<u8>> Expected<T> {
    pub fn of<K: Kernel<Output = T>>(kernel: &K) -> Self {
        // What the kernel fails to overwrite then differs from a spoiled output.
        let mut values = vec![T::from(0); kernel.outputs()];
        kernel.serial(&mut values);
        let largest = values.iter().map(|&value| value.into().abs()).fold(0.0, f64::max);
        Self { values, tolerance: K::TOLERANCE * largest }
    }

    pub fn compare(&self, actual: &[T]) -> Result<(), String> {
        let pairs = actual.iter().zip(&self.values).map(|(&a, &b)| (a.into(), b.into()));
        let is_close = |(actual, expected): (f64, f64)| (actual - expected).abs() <= self.tolerance;
        match pairs.enumerate().find(|&(_, pair)| !is_close(pair)) {
            Some((at, (actual, expected))) => Err(format!("[{at}] is {actual}, not {expected}")),
            None => Ok(()),
        }
    }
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

/// The same values on every run.
pub fn random<T>(len: usize, seed: u64, mut value: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    // Neighbouring seeds would give related values.
    let mut generator = fastrand::Rng::with_seed(seed).fork();
    (0..len).map(|_| value(&mut generator)).collect()
}
