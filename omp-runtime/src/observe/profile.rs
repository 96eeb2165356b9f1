//! `OMP_PROFILE=1`: the totals of each loop, region and update.

use super::event::{Construct, Event, EventKind, SourceLine};
use super::repeats::Repeats;
use crate::device::Device;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

const HEADINGS: [&str; 9] = [
    "where",
    "what",
    "calls",
    "device time",
    "transfer time",
    "bytes in",
    "bytes out",
    "GB/s",
    "compile time",
];
/// The columns that hold text come first.
const TEXT_COLUMNS: usize = 2;

#[derive(Default)]
pub(super) struct Profile {
    /// The devices in the order of their first use.
    tables: Vec<(Device, HashMap<SourceLine, ProfileRow>)>,
    repeats: Repeats,
}

struct ProfileRow {
    construct: Construct,
    calls: u64,
    running: Duration,
    copying: Duration,
    compiling: Duration,
    /// The bytes copied, indexed by `Direction`.
    bytes: [u64; 2],
}

impl Profile {
    pub(super) fn add(&mut self, event: &Event) {
        match event.kind {
            EventKind::Ran { time: Some(time), .. } => {
                let row = self.row(event);
                row.construct = event.cause.construct;
                row.calls += 1;
                row.running += time.length;
            }
            EventKind::Copied { array, direction, time: Some(time) } => {
                let row = self.row(event);
                row.copying += time.length;
                row.bytes[direction as usize] += array.bytes as u64;
                self.repeats.add(event.cause, array, direction);
            }
            EventKind::Compiled { time: Some(time), .. } => {
                self.row(event).compiling += time.length
            }
            _ => {}
        }
    }

    fn row(&mut self, Event { cause, device, .. }: &Event) -> &mut ProfileRow {
        let known = self.tables.iter().position(|(known, _)| known == device);
        let table = known.unwrap_or_else(|| {
            self.tables.push((*device, HashMap::new()));
            self.tables.len() - 1
        });
        self.tables[table].1.entry(cause.place).or_insert(ProfileRow {
            construct: cause.construct,
            calls: 0,
            running: Duration::ZERO,
            copying: Duration::ZERO,
            compiling: Duration::ZERO,
            bytes: [0; 2],
        })
    }
}

impl ProfileRow {
    fn cells(&self, place: SourceLine) -> [String; HEADINGS.len()] {
        let shown = |is_some: bool, text: String| if is_some { text } else { "-".into() };
        let time = |it: Duration| shown(!it.is_zero(), format!("{:.3} ms", it.as_secs_f64() * 1e3));
        let count = |count: u64| shown(count > 0, count.to_string());
        let [bytes_in, bytes_out] = self.bytes;
        let rate = (bytes_in + bytes_out) as f64 / self.copying.as_nanos() as f64;
        [
            place.to_string(),
            self.construct.to_string(),
            count(self.calls),
            time(self.running),
            time(self.copying),
            count(bytes_in),
            count(bytes_out),
            shown(rate.is_finite(), format!("{rate:.2}")),
            time(self.compiling),
        ]
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.tables.is_empty() {
            return writeln!(f, "omp: profile: no loop ran, and nothing was copied");
        }
        for (device, rows) in &self.tables {
            let mut rows: Vec<_> = rows.iter().collect();
            rows.sort_by_key(|&(place, row)| (Reverse(row.running + row.copying), place));
            let mut lines = vec![HEADINGS.map(String::from)];
            lines.extend(rows.iter().map(|(place, row)| row.cells(**place)));
            writeln!(f, "omp: profile of {device}:")?;
            write_aligned(f, &lines)?;
        }
        self.repeats.fmt(f)
    }
}

fn write_aligned<const N: usize>(f: &mut fmt::Formatter<'_>, lines: &[[String; N]]) -> fmt::Result {
    let widest = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    for line in lines {
        for (column, (cell, width)) in line.iter().zip(widths).enumerate() {
            match column < TEXT_COLUMNS {
                true => write!(f, "  {cell:<width$}")?,
                false => write!(f, "  {cell:>width$}")?,
            }
        }
        writeln!(f)?;
    }
    Ok(())
}
