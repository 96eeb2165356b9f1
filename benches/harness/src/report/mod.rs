//! Measured rows, as a table and as a chart.

mod chart;
mod table;

use crate::{Error, FAST_MATH, OURS};
use std::fs;
use std::path::Path;

/// The result of one contest.
#[derive(Clone, Debug)]
pub struct Row {
    /// What was computed.
    pub kernel: String,
    /// On how much data.
    pub size: String,
    /// Each contender's name, and the time of one run.
    pub seconds: Vec<(String, f64)>,
    /// Whether it times a copy between the host and a device, and not a kernel.
    pub is_transfer: bool,
}

impl Row {
    /// The time of a contender, if it took part.
    pub fn seconds_of(&self, contender: &str) -> Option<f64> {
        self.seconds.iter().find(|(name, _)| name == contender).map(|&(_, seconds)| seconds)
    }

    /// The fastest peer's time over ours, so above 1 when we win.
    pub fn speedup(&self) -> Option<f64> {
        self.speedup_of(OURS)
    }

    /// The speedup with `fast_math` if the row has that contender, and otherwise the plain one.
    pub fn fast_math_speedup(&self) -> Option<f64> {
        self.speedup_of(FAST_MATH).or_else(|| self.speedup())
    }

    fn speedup_of(&self, contender: &str) -> Option<f64> {
        let peers = self.seconds.iter().filter(|(name, _)| name != OURS && name != FAST_MATH);
        Some(peers.map(|&(_, seconds)| seconds).reduce(f64::min)? / self.seconds_of(contender)?)
    }
}

/// Rows that share a table. It displays as Markdown.
#[derive(Clone, Debug)]
pub struct Report {
    /// What ran where.
    pub title: String,
    /// In the order of the table.
    pub rows: Vec<Row>,
}

/// The speedups of a report in brief.
struct Summary<'a> {
    mean: f64,
    worst: &'a Row,
    least: f64,
}

impl Report {
    /// The geometric mean of the kernels' speedups, and the row with the least. Transfers don't
    /// count: where memory is unified, they would swamp the mean.
    fn summary(&self, speedup: fn(&Row) -> Option<f64>) -> Option<Summary<'_>> {
        let kernels = self.rows.iter().filter(|row| !row.is_transfer);
        let speedups: Vec<_> = kernels.filter_map(|row| Some((row, speedup(row)?))).collect();
        let &(worst, least) = speedups.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let logarithms = speedups.iter().map(|(_, speedup)| speedup.ln());
        let mean = (logarithms.sum::<f64>() / speedups.len() as f64).exp();
        Some(Summary { mean, worst, least })
    }

    /// Writes `<name>.md` and `<name>.svg` in `folder`.
    pub fn write(&self, folder: &Path, name: &str) -> Result<(), Error> {
        for (extension, text) in [("md", self.to_string()), ("svg", chart::svg(self))] {
            let path = folder.join(format!("{name}.{extension}"));
            let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text));
            written.map_err(|cause| Error::Write { path: path.display().to_string(), cause })?;
        }
        Ok(())
    }
}
