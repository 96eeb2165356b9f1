//! A report in Markdown.

use super::{Report, Row, Summary};
use crate::{FAST_MATH, OURS};
use std::fmt::{self, Display, Formatter};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut contenders = Vec::new();
        for (name, _) in self.rows.iter().flat_map(|row| &row.seconds) {
            if !contenders.contains(&name.as_str()) {
                contenders.push(name);
            }
        }
        contenders.sort_by_key(|&name| name != OURS && name != FAST_MATH);
        let has_fast_math = contenders.contains(&FAST_MATH);
        let last = if has_fast_math { " Speedup with fast_math |" } else { "" };
        writeln!(f, "{}. Times are in microseconds.\n", self.title)?;
        writeln!(f, "| Kernel | Size | {} | Speedup |{last}", contenders.join(" | "))?;
        writeln!(
            f,
            "|---|---|{}",
            "--:|".repeat(contenders.len() + 1 + usize::from(has_fast_math))
        )?;
        for row in &self.rows {
            write!(f, "| {} | {} |", row.kernel, row.size)?;
            for contender in &contenders {
                let time = row.seconds_of(contender).map(microseconds);
                write!(f, " {} |", time.unwrap_or_default())?;
            }
            write!(f, " {} |", ratio(row.speedup()))?;
            if has_fast_math {
                write!(f, " {} |", ratio(row.speedup_of(FAST_MATH)))?;
            }
            writeln!(f)?;
        }
        if let Some(summary) = self.summary(Row::speedup) {
            writeln!(f, "\nThe kernels' speedup over the fastest peer, {summary}")?;
        }
        if has_fast_math && let Some(summary) = self.summary(Row::fast_math_speedup) {
            writeln!(f, "With fast_math where there is math, {summary}")?;
        }
        Ok(())
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { mean, worst: Row { kernel, size, .. }, least } = self;
        write!(f, "by geometric mean: {mean:.2}. The worst is {least:.2} ({kernel}, {size}).")
    }
}

/// One line, to show progress.
impl Display for Row {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:<32}", format!("{}, {}", self.kernel, self.size))?;
        for (name, seconds) in &self.seconds {
            write!(f, " {name} {:<8}", microseconds(*seconds))?;
        }
        let mut speedups = [OURS, FAST_MATH].into_iter().filter_map(|name| self.speedup_of(name));
        speedups.try_for_each(|speedup| write!(f, " {speedup:.2}x"))
    }
}

fn ratio(speedup: Option<f64>) -> String {
    speedup.map(|speedup| format!("{speedup:.2}")).unwrap_or_default()
}

/// With three digits or more, down to nanoseconds.
fn microseconds(seconds: f64) -> String {
    let value = seconds * 1e6;
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
