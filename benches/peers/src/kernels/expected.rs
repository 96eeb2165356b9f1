//! What every contender's results are compared with.

use super::Kernel;

/// The serial contender's results.
pub struct Expected<T> {
    pub values: Vec<T>,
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
