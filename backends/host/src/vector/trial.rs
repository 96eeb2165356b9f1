//! A contest by whole launches, for a short loop that runs often and whose two ways are close.
//!
//! Single pieces favour the way that has been running, since the branch predictors and the caches
//! have learned it. They also miss what it costs to hand a way to other threads.

use super::contest::Way;
use crate::threads::clock::Ticks;

/// The launches that each way gets in a row.
const STREAK: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct Trial {
    launches: u32,
    /// The least time for an iteration, in the vector code's launches and in the closure's.
    least: [f32; 2],
}

impl Default for Trial {
    fn default() -> Self {
        Self { launches: 0, least: [f32::INFINITY; 2] }
    }
}

impl Trial {
    /// The way of the next launch.
    pub fn way(&self) -> Way {
        if self.launches < STREAK { Way::Vector } else { Way::Closure }
    }

    /// Notes that launch, and after the last one gives the vector code's speedup.
    pub fn note(&mut self, iterations: u64, time: Ticks) -> Option<f32> {
        let least = &mut self.least[usize::from(self.way() == Way::Closure)];
        *least = least.min(time.max(1) as f32 / iterations as f32);
        self.launches += 1;
        (self.launches == 2 * STREAK).then(|| self.least[1] / self.least[0])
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
