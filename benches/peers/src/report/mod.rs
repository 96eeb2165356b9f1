//! Measured rows, as a table and as a chart.

mod chart;
mod table;

use crate::{Error, OURS};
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
        let peers = self.seconds.iter().filter(|(name, _)| name != OURS);
        Some(peers.map(|&(_, seconds)| seconds).reduce(f64::min)? / self.seconds_of(OURS)?)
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

impl Report {
    /// The geometric mean of the kernels' speedups. Where memory is unified, those of transfers
    /// would swamp them.
    pub fn mean_speedup(&self) -> Option<f64> {
        let kernels = self.rows.iter().filter(|row| !row.is_transfer);
        let logarithms: Vec<_> = kernels.filter_map(Row::speedup).map(f64::ln).collect();
        let count = logarithms.len() as f64;
        (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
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
