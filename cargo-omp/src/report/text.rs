//! Formats the report as text.

use super::checks::CheckSite;
use super::data::{DataReport, Transfer};
use super::{LoopReport, ReductionReport, Report};
use crate::output::{plain, table};
use std::fmt;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.loops.is_empty() {
            return writeln!(f, "The selected targets have no marked loop.");
        }
        let entries: Vec<_> = self.loops.iter().map(LoopReport::to_string).collect();
        f.write_str(&entries.join("\n"))
    }
}

impl fmt::Display for LoopReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, function, directive, checks, .. } = self;
        let over = if self.over.is_empty() {
            String::new()
        } else {
            format!(" over {}", self.over.join(" and "))
        };
        let place = if self.host_only { ", on the host only" } else { "" };
        writeln!(
            f,
            "{}",
            plain(&format!("{file}:{line}: {directive}{over} in `{function}`{place}"))
        )?;

        let mut rows: Vec<_> = self.note.iter().map(|note| ("note", note.clone())).collect();
        rows.extend(self.data.iter().map(data));
        rows.extend(self.reductions.iter().map(reduction));
        if !self.clauses.is_empty() {
            rows.push(("clauses", self.clauses.join(", ")));
        }
        rows.push(("shape", self.shape.summary.clone()));
        rows.extend(self.host.iter().map(|line| ("host", line.clone())));
        if !checks.hoisted.is_empty() {
            rows.push((
                "bounds",
                format!("checked once, at launch: {}", self.list(&checks.hoisted, "`")),
            ));
        }
        if !checks.remaining.is_empty() {
            let code = if self.shape.has_kernel() { "kernel" } else { "body" };
            rows.push((
                "bounds",
                format!("checked in the {code}: {}", self.list(&checks.remaining, "`")),
            ));
        } else if self.shape.has_kernel() {
            rows.push(("bounds", "none is checked in the kernel".into()));
        }
        if !checks.others.is_empty() {
            rows.push(("may panic", self.list(&checks.others, "")));
        }
        table(
            f,
            &rows.into_iter().map(|(name, text)| [format!("{name:12}"), text]).collect::<Vec<_>>(),
        )
    }
}

impl LoopReport {
    /// Lists `sites`, giving the line number once for each group that shares a line.
    fn list(&self, sites: &[CheckSite], quote: &str) -> String {
        let group = |group: &[CheckSite]| {
            let texts: Vec<_> =
                group.iter().map(|it| format!("{quote}{}{quote}", it.text)).collect();
            let CheckSite { file, line, .. } = &group[0];
            let at =
                if *file == self.file { format!("line {line}") } else { format!("{file}:{line}") };
            format!("{} ({at})", texts.join(", "))
        };
        let groups = sites.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        groups.map(group).collect::<Vec<_>>().join(", ")
    }
}

fn typed(name: &str, ty: Option<&String>) -> String {
    ty.map_or_else(|| name.into(), |ty| format!("{name}: {ty}"))
}

fn data(DataReport { name, r#type, transfer, reason }: &DataReport) -> (&'static str, String) {
    let label = match transfer {
        Transfer::In => "copy in",
        Transfer::Out | Transfer::OutAndMaybeIn => "copy out",
        Transfer::InOut => "copy in, out",
        Transfer::Create => "create",
        Transfer::Present => "present",
        Transfer::Value => return ("by value", typed(name, r#type.as_ref())),
        Transfer::None => "no copy",
    };
    (label, format!("{} - {reason}", typed(name, r#type.as_ref())))
}

fn reduction(
    ReductionReport { variable, r#type, operator, scan, array }: &ReductionReport,
) -> (&'static str, String) {
    let each = if *array { ", for each element" } else { "" };
    let text = format!("{} - with `{operator}`{each}", typed(variable, r#type.as_ref()));
    (if *scan { "scan" } else { "reduction" }, text)
}
