//! Writes results to standard output, as text or JSON, and progress and errors to standard error.

use crate::error::{Error, Result};
use serde::Serialize;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

#[derive(Clone, Copy)]
pub struct OutputMode {
    pub json: bool,
    pub quiet: bool,
}

impl OutputMode {
    pub fn show(self, result: &(impl Serialize + Display)) -> Result<()> {
        let text = match self.json {
            true => {
                serde_json::to_string_pretty(result).map_err(|it| Error::Output(it.into()))? + "\n"
            }
            false => result.to_string(),
        };
        write(text.as_bytes())
    }

    /// Prints a status line in cargo's style.
    pub fn progress(self, verb: &str, subject: &str) {
        if !self.quiet {
            _ = writeln!(io::stderr(), "{verb:>12} {}", plain(subject));
        }
    }
}

/// Writes to standard output. A closed pipe, as with `head`, is not an error.
pub fn write(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}

pub fn complain(level: &str, message: &impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(plain).collect();
    _ = writeln!(io::stderr(), "{level}: {}", lines.join("\n"));
}

/// `text` with its control characters escaped, so that it is one line and safe for a terminal.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_debug().collect() } else { c.to_string() })
        .collect()
}

/// Writes `rows` in aligned columns, indented.
pub fn table<const N: usize>(f: &mut fmt::Formatter<'_>, rows: &[[String; N]]) -> fmt::Result {
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| plain(cell))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
        let line: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(f, "{}", line.trim_end())
    })
}

/// Such as `1 image` and `2 images`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `48 KiB` and `79.6 GiB`.
pub fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(4);
    let number = format!("{:.1}", bytes as f64 / (1_u64 << (10 * power)) as f64);
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB"][power as usize];
    format!("{} {unit}", number.trim_end_matches(".0"))
}

#[test]
fn sizes_and_names_read_plainly() {
    let sizes = [0, 100, 48 << 10, 3 << 29, 1 << 60].map(size);
    assert_eq!(sizes, ["0 bytes", "100 bytes", "48 KiB", "1.5 GiB", "1048576 TiB"]);
    assert_eq!(plain("é \"a\"\n\u{1b}[0m"), "é \"a\"\\n\\u{1b}[0m");
}
