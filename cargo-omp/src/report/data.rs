//! The report's data transfers: what a launch copies, and why.
//!
//! This mirrors the rules of `omp_plan::footprint`.

use omp_inspect::{Access, Effect, Instance, Map, Part, Source};
use serde::Serialize;

#[derive(Serialize, PartialEq)]
pub struct DataReport {
    pub name: String,
    pub r#type: Option<String>,
    pub transfer: Transfer,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Serialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Transfer {
    In,
    Out,
    InOut,
    /// Copied out, and also in unless the launch finds that all of it is overwritten.
    OutAndMaybeIn,
    Create,
    Present,
    Value,
    None,
}

pub fn items(source: &Source, instance: Option<&Instance>) -> Vec<DataReport> {
    let parts = instance.map_or_else(|| untyped_parts(source), |instance| instance.parts.clone());
    let item = |part: &Part| {
        let (transfer, mut reason) = decide(source, part, instance.is_some());
        reason.extend(proviso(source, part, transfer));
        DataReport {
            name: part.name.clone(),
            r#type: instance.map(|_| part.ty.clone()),
            transfer,
            reason,
        }
    };
    let is_unused = |map: &&Map| {
        source.offloads && map.region.is_none() && !parts.iter().any(|part| covers(map, &part.name))
    };
    let unused = source.maps.iter().filter(is_unused).map(|map| {
        let (transfer, reason) = by_clause(map);
        let reason = format!("{reason}, though the loop doesn't use it by that name");
        DataReport { name: map.variable.clone(), r#type: None, transfer, reason }
    });
    // The macro's generated captures, which hold iterators' bounds and sizes, are not shown.
    let named = parts.iter().filter(|part| !part.name.starts_with("__omp_"));
    let mut items: Vec<_> = named.map(item).chain(unused).collect();
    items.sort_by_key(|item| item.transfer == Transfer::Value);
    items
}

fn untyped_parts(source: &Source) -> Vec<Part> {
    let parts = source.captures.iter().enumerate().map(|(number, capture)| Part {
        capture: number,
        name: capture.name.clone(),
        ty: String::new(),
        is_array: capture.is_indexed,
        is_used: !capture.accesses.is_empty(),
        is_written: capture.accesses.iter().any(|access| access.effect != Effect::Reads),
    });
    parts.collect()
}

fn decide(source: &Source, part: &Part, is_typed: bool) -> (Transfer, String) {
    let accesses = &source.captures[part.capture].accesses;
    let holds_it = |map: &Map| map.region.is_none() || map.is_whole && map.is_lasting;
    let maps: Vec<_> =
        source.maps.iter().filter(|map| holds_it(map) && covers(map, &part.name)).collect();
    // The outermost clause decides, since inner ones only raise the reference count, unless the
    // loop's own clause has `always`.
    let map = maps
        .iter()
        .find(|map| map.region.is_none() && map.clause.starts_with("map(always"))
        .or(maps.last());
    let reduction = source
        .reductions
        .iter()
        .find(|it| it.is_array && it.variable.trim_start_matches('*') == part.name);
    match (map, reduction) {
        _ if !source.offloads && part.is_written => (Transfer::None, "written in place".into()),
        _ if !source.offloads => (Transfer::None, "read in place".into()),
        _ if !part.is_array && is_typed => (Transfer::Value, "passed at each launch".into()),
        (Some(map), _) => by_clause(map),
        _ if !part.is_array => {
            (Transfer::Value, "passed at each launch, unless it holds arrays".into())
        }
        _ if !part.is_used => (Transfer::None, "the kernel needs none of its elements".into()),
        _ if !part.is_written => (Transfer::In, "only read".into()),
        (_, Some(reduction)) => (Transfer::InOut, format!("reduced with `{}`", reduction.operator)),
        _ => by_writes(accesses),
    }
}

/// A caveat to append to the reason, where the transfer depends on what is present at launch.
fn proviso(source: &Source, part: &Part, transfer: Transfer) -> Option<String> {
    use Transfer::{In, InOut, Out, OutAndMaybeIn};
    let is_section = |map: &Map| map.region.is_none() && !map.is_whole && covers(map, &part.name);
    if source.offloads && transfer != Transfer::Present && source.maps.iter().any(is_section) {
        return Some("; any other part that the loop touches follows its use".into());
    }
    let regions = || source.maps.iter().filter_map(|map| Some((map, map.region?)));
    match regions().find(|(map, _)| covers(map, &part.name)) {
        _ if ![In, Out, InOut, OutAndMaybeIn].contains(&transfer) => None,
        Some((map, line)) => {
            Some(format!("; unless it lies in what `{}` at line {line} has mapped", map.clause))
        }
        None => regions().next().map(|_| "; unless it lies in what a region has mapped".into()),
    }
}

/// Whether the clause maps `name`, or a variable that contains it.
fn covers(map: &Map, name: &str) -> bool {
    let rest = name.trim_start_matches('*').strip_prefix(&map.variable);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn by_clause(map: &Map) -> (Transfer, String) {
    let (transfer, action) = match (map.copies_in, map.copies_out) {
        _ if map.is_present => (Transfer::Present, "requires it there"),
        (true, true) => (Transfer::InOut, "copies it in and out once"),
        (true, false) => (Transfer::In, "copies it in once, and not out"),
        (false, true) => (Transfer::Out, "copies it out once, and not in"),
        (false, false) => (Transfer::Create, "creates it, and copies nothing"),
    };
    match map.region {
        Some(line) => (Transfer::Present, format!("`{}` at line {line} {action}", map.clause)),
        None => (transfer, format!("`{}` says so", map.clause)),
    }
}

fn by_writes(accesses: &[Access]) -> (Transfer, String) {
    let find = |effects: &[Effect]| accesses.iter().find(|it| effects.contains(&it.effect));
    let certain = accesses.iter().find(|it| !it.conditional && it.effect != Effect::WritesPart);
    let about =
        |access: &Access, what: &str| format!("`{}` (line {}) {what}", access.text, access.line);
    if let Some(read) = find(&[Effect::Reads]) {
        return (Transfer::InOut, about(read, "reads it, and the loop writes it"));
    }
    if let Some(update) = find(&[Effect::Updates]) {
        return (Transfer::InOut, about(update, "may read as well as write it"));
    }
    let is_alone = |write: &Access| {
        accesses.iter().all(|it| it.effect == write.effect && it.text == write.text)
    };
    match (certain, accesses.first()) {
        (Some(write), _) if write.effect == Effect::WritesRun && is_alone(write) => {
            (Transfer::Out, about(write, "overwrites it"))
        }
        (Some(write), _) => (
            Transfer::OutAndMaybeIn,
            about(write, "writes it; it goes in too if the writes leave gaps"),
        ),
        (None, Some(write)) if write.conditional => (
            Transfer::InOut,
            about(write, "may be skipped, and the other elements keep their values"),
        ),
        (None, Some(write)) => {
            (Transfer::InOut, about(write, "writes only part, and the rest keeps its value"))
        }
        (None, None) => (Transfer::InOut, "written".into()),
    }
}
