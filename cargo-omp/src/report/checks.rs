//! The report's checks: which bounds checks a launch hoists, and which remain in each iteration.

use omp_inspect::{Access, Check, Instance, Source};
use serde::Serialize;
use std::fs;
use std::path::Path;

/// The prefixes of std's out-of-bounds messages.
const BOUNDS_MESSAGES: [&str; 3] = ["index out of bounds", "range ", "slice index"];

#[derive(Default, Serialize, PartialEq)]
pub struct ChecksReport {
    /// Subscripts that the launch checks for all iterations at once.
    pub hoisted: Vec<CheckSite>,
    /// Subscripts that are checked in the body.
    pub remaining: Vec<CheckSite>,
    /// The kernel's other panics from std, each as its message.
    pub others: Vec<CheckSite>,
}

#[derive(Serialize, PartialEq)]
pub struct CheckSite {
    pub text: String,
    pub file: String,
    pub line: u32,
}

/// The checks of one loop. Source files are read relative to `root`.
pub fn of(source: &Source, instance: Option<&Instance>, root: &Path) -> ChecksReport {
    let kernel = instance.and_then(|instance| instance.kernel.as_ref());
    let is_planned = kernel.is_none_or(|kernel| kernel.is_planned);
    let left = kernel.map_or(&[][..], |kernel| &kernel.checks);
    let (bounds, others): (Vec<_>, Vec<_>) = left
        .iter()
        .partition(|check| BOUNDS_MESSAGES.iter().any(|start| check.message.starts_with(start)));
    let is_left = |access: &Access| {
        bounds.iter().any(|it| (&it.file, it.line) == (&source.file, access.line))
    };

    let mut checks = ChecksReport::default();
    for (number, capture) in source.captures.iter().enumerate() {
        // A capture that is not a plain array checks its subscripts in its own code, on other
        // lines.
        let is_plain = instance.is_some_and(|instance| {
            instance.parts.iter().any(|part| part.capture == number && part.name == capture.name)
        });
        for access in &capture.accesses {
            let site = || CheckSite {
                text: access.text.clone(),
                file: source.file.clone(),
                line: access.line,
            };
            if access.planned && is_planned {
                add(&mut checks.hoisted, site());
            }
            let is_checked = access.unplanned || (access.planned && !is_planned);
            if is_checked && (kernel.is_none() || !is_plain || is_left(access)) {
                add(&mut checks.remaining, site());
            }
        }
    }
    // The remaining bounds checks are in called functions, or on the loop's local arrays and
    // slices.
    for Check { file, line, .. } in bounds {
        if !checks.remaining.iter().any(|known| (&known.file, known.line) == (file, *line)) {
            let text = quote(&root.join(file), *line).unwrap_or_else(|| "a subscript".into());
            checks.remaining.push(CheckSite { text, file: file.clone(), line: *line });
        }
    }
    for Check { file, line, message } in others {
        checks.others.push(CheckSite {
            text: message.replace("{}", "_"),
            file: file.clone(),
            line: *line,
        });
    }
    checks.hoisted.sort_by_key(|site| site.line);
    checks.remaining.sort_by_key(|site| (site.file != source.file, site.line));
    checks
}

fn add(sites: &mut Vec<CheckSite>, site: CheckSite) {
    if !sites.contains(&site) {
        sites.push(site);
    }
}

fn quote(file: &Path, line: u32) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().nth(line.checked_sub(1)? as usize)?.trim().into())
}
