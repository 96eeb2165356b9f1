//! One kernel at one size: its contenders take turns on the same data.

use crate::quiet::await_idle_threads;
use crate::{Error, Row};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The name of the contender that the others are compared with.
pub const OURS: &str = "omp-offload";
/// The name of our second contender, in a row that has elementary functions. It is not a peer.
pub const FAST_MATH: &str = "with fast_math";

/// What contenders write to.
pub trait Outputs {
    /// Fills them with something wrong, so that no contender profits from the last.
    fn spoil(&mut self);

    /// Says what is wrong with them, if anything.
    fn verify(&mut self) -> Result<(), String>;
}

/// How long to measure.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// A sample repeats the kernel for about this long.
    pub sample: Duration,
    /// Each contender gives one sample in a round.
    pub least_rounds: usize,
    /// Rounds go on up to this number, while the row has time left.
    pub most_rounds: usize,
    /// The time for a row.
    pub row: Duration,
}

impl Effort {
    /// For figures to publish.
    pub const FULL: Self = Self {
        sample: Duration::from_millis(4),
        least_rounds: 3,
        most_rounds: 15,
        row: Duration::from_millis(2500),
    };

    /// Only enough to check the results.
    pub const CHECK: Self =
        Self { sample: Duration::ZERO, least_rounds: 1, most_rounds: 1, row: Duration::ZERO };
}

/// Runs a kernel a number of times.
type Repeat<'a, O> = Box<dyn FnMut(&mut O, u64) + 'a>;

/// A row that has yet to be measured.
pub struct Contest<'a, O> {
    kernel: String,
    size: String,
    outputs: O,
    contenders: Vec<(String, Repeat<'a, O>)>,
}

impl<'a, O: Outputs> Contest<'a, O> {
    /// A contest with no contender yet.
    pub fn new(kernel: &str, size: &str, outputs: O) -> Self {
        Self { kernel: kernel.into(), size: size.into(), outputs, contenders: Vec::new() }
    }

    /// Adds a contender. `run` runs the kernel once, and returns when it is done.
    pub fn enter(&mut self, name: &str, mut run: impl FnMut(&mut O) + 'a) {
        let repeat = move |outputs: &mut O, times| (0..times).for_each(|_| run(black_box(outputs)));
        self.contenders.push((name.into(), Box::new(repeat)));
    }

    /// Gives each contender's median time. The outputs are checked after every sample.
    pub fn run(mut self, effort: Effort) -> Result<Row, Error> {
        let count = self.contenders.len();
        let mut samples = vec![Vec::new(); count];
        let start = Instant::now();
        for round in 0..effort.most_rounds {
            if round >= effort.least_rounds && start.elapsed() > effort.row {
                break;
            }
            for turn in 0..count {
                let contender = (round + turn) % count;
                samples[contender].push(self.sample(contender, effort.sample)?);
            }
        }
        let names = self.contenders.into_iter().map(|(name, _)| name);
        let seconds = names.zip(samples.into_iter().map(median)).collect();
        Ok(Row { kernel: self.kernel, size: self.size, seconds, is_transfer: false })
    }

    /// Doubles the repeats until they fill `length`. The shorter batches wake the contender's
    /// threads and warm its caches.
    fn sample(&mut self, contender: usize, length: Duration) -> Result<f64, Error> {
        let (name, repeat) = &mut self.contenders[contender];
        self.outputs.spoil();
        await_idle_threads();
        let mut time = |times: u64| {
            let start = Instant::now();
            repeat(&mut self.outputs, times);
            start.elapsed()
        };
        let (mut times, mut elapsed) = (1, time(1));
        // Only in a very long first run is the cost of starting lost.
        let mut is_warm = elapsed >= 10 * length;
        while !is_warm {
            times *= 2;
            elapsed = time(times);
            is_warm = elapsed >= length;
        }
        self.outputs.verify().map_err(|cause| Error::Wrong {
            row: format!("{}, {}", self.kernel, self.size),
            contender: name.clone(),
            cause,
        })?;
        Ok(elapsed.as_secs_f64() / times as f64)
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
