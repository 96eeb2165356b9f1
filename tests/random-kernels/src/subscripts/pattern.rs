//! The numbers and the tables from which a kernel computes its subscripts.

use fastrand::Rng;
use omp::prelude::*;

/// The numbers of a [`Pattern`].
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Sizes {
    /// The places in a row.
    pub width: usize,
    /// The rows.
    pub height: usize,
    /// The cells from one row to the next, which is soundly at least `width`.
    pub across: usize,
    /// The cells from one column to the next, which is soundly at least `height`.
    pub down: usize,
    /// How far from its own cell an iteration reads, which is soundly 0.
    pub shift: usize,
    /// A cell that all iterations may read, which `order` soundly lacks.
    pub shared: usize,
}

/// With a *sound* pattern no kernel has a conflict. With a *twisted* one, some have.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// How many cells there are.
    pub len: usize,
    /// The numbers.
    pub sizes: Sizes,
    /// The bounds of each row's segment, which soundly ascend.
    pub starts: Vec<usize>,
    /// For each place, what it adds to a scan, which is soundly not 0.
    pub counts: Vec<usize>,
    /// For each place two cells, which soundly all differ.
    pub order: Vec<usize>,
}

impl Pattern {
    /// It has more cells than any kernel touches.
    pub(super) fn sound(rng: &mut Rng, width: usize, height: usize) -> Self {
        let places = width * height;
        let mut order: Vec<_> = (0..=2 * places).collect();
        rng.shuffle(&mut order);
        let shared = order.pop().expect("there is one more than the places need");
        let (across, down) = (width + rng.usize(..4) / 3, height + rng.usize(..4) / 3);
        let mut starts: Vec<_> = (0..=height).map(|_| rng.usize(..=places)).collect();
        starts.sort_unstable();
        Self {
            len: 4 * (width.max(height) + 4).pow(2),
            sizes: Sizes { width, height, across, down, shift: 0, shared },
            starts,
            counts: (0..places).map(|_| rng.usize(1..4)).collect(),
            order,
        }
    }

    /// Makes a small change to each table, and to the strides or the shift.
    pub(super) fn twisted(mut self, rng: &mut Rng) -> Self {
        let sizes = &mut self.sizes;
        if rng.bool() {
            sizes.shift = rng.usize(1..3);
        } else {
            sizes.across = sizes.across.saturating_sub(rng.usize(1..3));
            sizes.down = sizes.down.saturating_sub(rng.usize(1..3));
        }
        let row = rng.usize(..sizes.height);
        self.starts.swap(row, row + 1);
        for _ in 0..rng.u8(1..4) {
            let [place, to, from] =
                [&self.counts, &self.order, &self.order].map(|table| rng.usize(..table.len()));
            self.counts[place] = 0;
            self.order[to] = if rng.u8(..4) == 0 { sizes.shared } else { self.order[from] };
        }
        self
    }
}
