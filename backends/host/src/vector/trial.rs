//! A contest by whole launches, for a loop whose two ways are close.
//!
//! Single pieces favour the way that has been running, since the branch predictors and the caches
//! have learned it. They miss what it costs to hand a way to other threads. And against a closure
//! that streams, they favour the vector code, which leaves its writes to memory to later pieces.

use super::contest::Way;
use crate::threads::clock::Ticks;

/// The launches that each way gets in a row, if they are short and if they stream.
const STREAK: u32 = 32;
const STREAMING_STREAK: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Trial {
    streak: u32,
    launches: u32,
    /// The least time for an iteration, in the vector code's launches and in the closure's.
    least: [f32; 2],
}

impl Default for Trial {
    fn default() -> Self {
        Self { streak: STREAK, launches: 0, least: [f32::INFINITY; 2] }
    }
}

impl Trial {
    pub fn of_streams() -> Self {
        Self { streak: STREAMING_STREAK, ..Self::default() }
    }

    /// The way of the next launch.
    pub fn way(&self) -> Way {
        if self.launches < self.streak { Way::Vector } else { Way::Closure }
    }

    /// Notes that launch, and after the last one gives the vector code's speedup.
    pub fn note(&mut self, iterations: u64, time: Ticks) -> Option<f32> {
        let least = &mut self.least[usize::from(self.way() == Way::Closure)];
        *least = least.min(time.max(1) as f32 / iterations as f32);
        self.launches += 1;
        (self.launches == 2 * self.streak).then(|| self.least[1] / self.least[0])
    }
}

#[test]
fn each_way_is_judged_by_its_best_launch() {
    let mut trial = Trial::default();
    let verdicts = Vec::from_iter((0..2 * STREAK).map(|launch| {
        let learning = if launch % STREAK < 20 { 5000 } else { 0 };
        trial.note(100, learning + if trial.way() == Way::Vector { 1000 } else { 1500 })
    }));
    assert_eq!(verdicts.iter().position(Option::is_some), Some(verdicts.len() - 1));
    assert_eq!(verdicts.last(), Some(&Some(1.5)));
}
