//! Seeded inputs.

/// The same values on every run.
pub fn random<T>(len: usize, seed: u64, mut value: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    // Neighbouring seeds would give related values.
    let mut generator = fastrand::Rng::with_seed(seed).fork();
    (0..len).map(|_| value(&mut generator)).collect()
}
