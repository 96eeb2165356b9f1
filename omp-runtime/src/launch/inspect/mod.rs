//! Has a program describe and compile its kernels for `cargo omp`, in place of running `main`.
//!
//! Only the copy of the program that the tool builds for itself refers to any of this.

mod images;
mod kernel;
mod parts;
mod record;

pub use record::{Describer, LoopConstants, ThreadLimit, erase, record};

use crate::settings::Architecture;
use omp_backend::Mutex;
use omp_inspect::{Answer, FILE_VARIABLE, Instance, Request};
use record::Recorded;
use std::error::Error;
use std::path::Path;
use std::{env, fs, mem, process};

static RECORDED: Mutex<Vec<Recorded>> = Mutex::new(Vec::new());

/// Answers the tool and exits, once all instances have registered. A process that the tool didn't
/// start, such as a build script, goes on to `main`.
pub extern "C" fn answer() {
    if let Some(file) = env::var_os(FILE_VARIABLE) {
        let result = exchange(file.as_ref()).inspect_err(|error| eprintln!("omp: {error}"));
        process::exit(result.is_err().into());
    }
}

fn exchange(file: &Path) -> Result<(), Box<dyn Error>> {
    let request: Request = omp_inspect::decode(&mut &fs::read(file)?[..])?;
    let answer = match Architecture::of_this_program(&request.architectures) {
        Ok(architectures) => {
            Answer { error: None, instances: instances(&architectures, request.shows_progress) }
        }
        Err(error) => Answer { error: Some(error), instances: Vec::new() },
    };
    Ok(fs::write(file, omp_inspect::encode(&answer))?)
}

fn instances(architectures: &[Architecture], shows_progress: bool) -> Vec<Instance> {
    // One instantiation may register from several crates or codegen units. Sorting makes the
    // kernels' names reproducible.
    let mut recorded = mem::take(&mut *RECORDED.lock());
    recorded.sort_by_cached_key(|each| {
        let LoopConstants { site, source, .. } = each.constants;
        (site.file, site.line, source, each.types())
    });
    let mut distinct: Vec<(_, &Recorded)> = Vec::new();
    for each in &recorded {
        let code = each.code();
        let is_same = |(known, other): &(_, &Recorded)| {
            *known == code && other.constants.source == each.constants.source
        };
        if !distinct.iter().any(is_same) {
            distinct.push((code, each));
        }
    }
    let distinct: Vec<_> = distinct.into_iter().map(|(_, each)| each).collect();
    let mut instances: Vec<_> = distinct.iter().map(|each| each.describe()).collect();
    images::compile(&distinct, &mut instances, architectures, shows_progress);
    instances
}
