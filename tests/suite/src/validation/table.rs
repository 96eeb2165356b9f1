//! `table.tsv`: one status for each test of the OpenMP Validation & Verification suite.

use crate::case::Case;
use std::collections::HashSet;

pub struct Row {
    pub version: &'static str,
    pub status: Status,
}

#[derive(Clone, Copy)]
pub enum Status {
    Tested(&'static Case),
    NotSupported,
    NoMeaning,
}

/// The cases here that check a rule of ours, for which that suite has no test.
const UNLISTED: [&str; 1] = ["pointers::an_association_ends_whatever_holds_on_to_it"];

/// The rows, or how the table and the cases disagree.
pub fn rows() -> Result<Vec<Row>, String> {
    let name = |case: &Case| Some(case.to_string().strip_prefix("validation::")?.to_owned());
    let cases: Vec<_> = Case::all().into_iter().filter_map(|it| Some((name(it)?, it))).collect();
    let (mut rows, mut seen, mut used) = (Vec::new(), HashSet::new(), HashSet::from(UNLISTED));
    for line in include_str!("table.tsv").lines().filter(|line| !line.starts_with('#')).skip(1) {
        let [version, directory, test, status, detail] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            return Err(format!("this row doesn't have five columns: {line}"));
        };
        if !seen.insert((version, directory, test)) {
            return Err(format!("this row's test has a status already: {line}"));
        }
        let status = match status {
            "tested" => {
                let case = cases.iter().find(|(name, _)| name == detail);
                used.insert(detail);
                Status::Tested(case.ok_or_else(|| format!("there is no case {detail}"))?.1)
            }
            "not supported" if !detail.is_empty() => Status::NotSupported,
            "no meaning in Rust" if !detail.is_empty() => Status::NoMeaning,
            _ => return Err(format!("this row needs a status and its reason: {line}")),
        };
        rows.push(Row { version, status });
    }
    match cases.iter().find(|(name, _)| !used.contains(name.as_str())) {
        Some((name, _)) => Err(format!("no row names the case {name}")),
        None => Ok(rows),
    }
}
