//! `cargo omp report`: describes each marked loop's transfers, reductions, shape and checks.
//!
//! No launch's numbers are known here, so it reports what holds for every launch.

mod checks;
mod data;
mod shape;
mod text;

use crate::error::Result;
use crate::inspection::{InspectedLoop, Inspector};
use crate::output::OutputMode;
use crate::selection::Selection;
use omp_inspect::{Instance, Source};
use serde::Serialize;
use std::path::Path;

const UNCALLED: &str = "nothing that was built calls it, so this is what its source alone shows";

#[derive(Serialize)]
pub struct Report {
    loops: Vec<LoopReport>,
}

/// The report on one instantiation of a loop.
#[derive(Serialize, PartialEq)]
struct LoopReport {
    file: String,
    line: u32,
    function: String,
    directive: String,
    host_only: bool,
    over: Vec<String>,
    clauses: Vec<String>,
    note: Option<String>,
    data: Vec<data::DataReport>,
    reductions: Vec<ReductionReport>,
    shape: shape::ShapeReport,
    host: Vec<String>,
    checks: checks::ChecksReport,
}

#[derive(Serialize, PartialEq)]
struct ReductionReport {
    variable: String,
    r#type: Option<String>,
    operator: String,
    scan: bool,
    array: bool,
}

pub fn make(selection: &Selection, output: OutputMode) -> Result<Report> {
    let inspector = Inspector::new(selection, output)?;
    let mut programs = inspector.executables(&[])?;
    if selection.lib || programs.is_empty() {
        programs.extend(inspector.libraries()?);
    }
    let all: Vec<InspectedLoop> = programs.into_iter().flat_map(|program| program.loops).collect();
    let root = inspector.metadata.workspace_root.as_std_path();
    let mut loops = Vec::new();
    for InspectedLoop { source, instances } in &all {
        let is_called =
            all.iter().any(|other| other.source == *source && !other.instances.is_empty());
        for instance in instances.iter().map(Some).chain((!is_called).then_some(None)) {
            let entry = entry(source, instance, root);
            if !loops.contains(&entry) {
                loops.push(entry);
            }
        }
    }
    loops.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Ok(Report { loops })
}

fn entry(source: &Source, instance: Option<&Instance>, root: &Path) -> LoopReport {
    let note = match instance {
        Some(instance) => {
            instance.refusal.as_ref().map(|why| format!("it runs on the host: {why}"))
        }
        None => source.offloads.then(|| UNCALLED.into()),
    };
    let reductions =
        source.reductions.iter().enumerate().map(|(number, reduction)| ReductionReport {
            variable: reduction.variable.clone(),
            r#type: instance.and_then(|instance| instance.accumulators.get(number).cloned()),
            operator: reduction.operator.clone(),
            scan: reduction.scanned,
            array: reduction.is_array,
        });
    // A `#[serial]` block becomes a loop with these clauses, which the user didn't write.
    let is_serial = source.directive == "serial";
    let is_implied = |clause: &&String| {
        is_serial && ["num_teams(1)", "thread_limit(1)"].contains(&clause.as_str())
    };
    LoopReport {
        file: source.file.clone(),
        line: source.line,
        function: source.function.clone(),
        directive: source.directive.clone(),
        host_only: !source.offloads,
        over: if is_serial { Vec::new() } else { source.axes.clone() },
        clauses: source.clauses.iter().filter(|it| !is_implied(it)).cloned().collect(),
        note,
        data: data::items(source, instance),
        reductions: reductions.collect(),
        shape: shape::of(source, instance.and_then(|instance| instance.kernel.as_ref())),
        host: instance.map(|instance| instance.host.clone()).unwrap_or_default(),
        checks: checks::of(source, instance, root),
    }
}
