//! The report's launch shape: how iterations are divided among teams and threads.

use crate::output::{count, size};
use omp_inspect::{Kernel, Source};
use serde::Serialize;

#[derive(Serialize, PartialEq)]
pub struct ShapeReport {
    pub summary: String,
    threads_per_team: Option<u32>,
    iterations_per_team: Option<u32>,
    team_memory: Option<u64>,
    kernels: usize,
}

impl ShapeReport {
    pub fn has_kernel(&self) -> bool {
        self.kernels > 0
    }
}

pub fn of(source: &Source, kernel: Option<&Kernel>) -> ShapeReport {
    let summary = match (&*source.directive, kernel) {
        ("serial", _) => "one thread".into(),
        (_, Some(kernel)) => on_device(source, kernel),
        _ if !source.offloads => "the host's threads share the iterations".into(),
        _ => "it has no kernel here".into(),
    };
    ShapeReport {
        summary,
        threads_per_team: kernel.filter(|it| !it.has_open_limit).map(|it| it.team_size),
        iterations_per_team: kernel
            .filter(|it| !it.has_open_limit)
            .map(|it| it.iterations_per_team),
        team_memory: kernel.map(|kernel| kernel.team_memory),
        kernels: kernel.map_or(0, |kernel| kernel.stages),
    }
}

fn on_device(source: &Source, kernel: &Kernel) -> String {
    if kernel.has_open_limit {
        return format!("teams of `thread_limit` threads, up to {}", kernel.team_size);
    }
    let threads = count(kernel.team_size as usize, "thread");
    let iterations = count(kernel.iterations_per_team as usize, "iteration");
    let mut text = if source.clauses.iter().any(|clause| clause.starts_with("num_teams(")) {
        format!("`num_teams` teams of {threads}, each taking {iterations} at a time")
    } else if kernel.has_few_teams {
        format!("a few teams of {threads} per compute unit, each taking {iterations} at a time")
    } else {
        format!(
            "a team of {threads} for every {}",
            iterations.strip_prefix("1 ").unwrap_or(&iterations)
        )
    };
    if kernel.team_memory > 0 {
        text += &format!("; {} of team memory", size(kernel.team_memory));
    }
    if kernel.stages > 1 {
        text += &format!("; {} kernels in turn", kernel.stages);
    }
    text
}
