//! A report in Markdown.

use super::{Report, Row};
use std::fmt::{self, Display, Formatter};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut contenders = Vec::new();
        for (name, _) in self.rows.iter().flat_map(|row| &row.seconds) {
            if !contenders.contains(&name.as_str()) {
                contenders.push(name);
            }
        }
        writeln!(f, "{}. Times are in microseconds.\n", self.title)?;
        writeln!(f, "| Kernel | Size | {} | Speedup |", contenders.join(" | "))?;
        writeln!(f, "|---|---|{}", "--:|".repeat(contenders.len() + 1))?;
        for row in &self.rows {
            write!(f, "| {} | {} |", row.kernel, row.size)?;
            for contender in &contenders {
                write!(
                    f,
                    " {} |",
                    row.seconds_of(contender).map(microseconds).unwrap_or_default()
                )?;
            }
            writeln!(f, " {} |", row.speedup().map(|it| format!("{it:.2}")).unwrap_or_default())?;
        }
        self.mean_speedup().map_or(Ok(()), |mean| {
            writeln!(
                f,
                "\nThe kernels' speedup over the fastest peer, by geometric mean: {mean:.2}"
            )
        })
    }
}

/// One line, to show progress.
impl Display for Row {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:<32}", format!("{}, {}", self.kernel, self.size))?;
        for (name, seconds) in &self.seconds {
            write!(f, " {name} {:<8}", microseconds(*seconds))?;
        }
        self.speedup().map_or(Ok(()), |speedup| write!(f, " {speedup:.2}x"))
    }
}

/// With three digits or more, down to nanoseconds.
fn microseconds(seconds: f64) -> String {
    let value = seconds * 1e6;
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
