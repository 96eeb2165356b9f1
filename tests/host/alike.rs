//! Compares a loop's closure with its vector code, each in a process of its own.

use crate::on_host;
use omp_test_tools as tools;
use std::any::Any;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

/// A lone lane, a short last group, and enough for a scan to have blocks.
const LENGTHS: [usize; 4] = [2, 45, 1000, 50_003];

pub fn numbers<T>(count: usize, from: impl Fn(u32) -> T) -> Vec<T> {
    let mixed = |it: u32| (it ^ it >> 7).wrapping_mul(0x9e37_79b9) >> 8;
    (1..=count as u32).map(|it| from(mixed(mixed(it)))).collect()
}

pub fn floats(count: usize) -> Vec<f32> {
    numbers(count, |it| it as f32 / 3e5 - 20.0)
}

pub fn digest(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0, |hash, word| hash.wrapping_mul(31).wrapping_add(word))
}

/// The result, or the panic with its line.
fn outcome<T: Debug>(run: impl FnOnce() -> T) -> String {
    static PANICS: Mutex<Vec<(String, Option<u32>)>> = Mutex::new(Vec::new());
    panic::set_hook(Box::new(|panic| {
        let (text, line) = (panic.payload_as_str(), panic.location().map(|it| it.line()));
        PANICS.lock().unwrap().push((text.unwrap_or_default().to_owned(), line));
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    drop(panic::take_hook());
    let panics = std::mem::take(&mut *PANICS.lock().unwrap());
    // Each thread's closure may panic, and one of the panics reaches the caller.
    let describe = |payload: Box<dyn Any + Send>| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref().copied());
        let mut lines =
            Vec::from_iter(panics.iter().filter(|it| Some(&*it.0) == text).map(|it| it.1));
        lines.sort();
        lines.dedup();
        format!("{text:?} at {lines:?}")
    };
    result.map_or_else(describe, |value| format!("{value:?}"))
}

/// Compares what `run` gives for each length, in a process for each way. Gives that as text.
pub fn is_alike<T: Debug>(run: impl Fn(usize) -> T) -> Option<String> {
    if let Some(case) = tools::in_child() {
        for length in LENGTHS {
            println!("result: {}", outcome(|| on_host(|| run(length))));
        }
        assert!(!case.ends_with("always") || omp::Device::host().stats().vector_launches > 0);
        return None;
    }
    let results = |simd: &str, threads: &str| {
        let mut child = tools::rerun(simd);
        let child = tools::vector_code(&mut child, simd)?.env("OMP_NUM_THREADS", threads);
        let printed = tools::passes(child);
        let lines = printed.lines().filter_map(|line| Some(line.split_once("result: ")?.1));
        Some(lines.take(LENGTHS.len()).collect::<Vec<_>>().join("\n"))
    };
    let expected = results("off", "2")?;
    for (simd, threads) in [("avx2,always", "1"), ("avx2,always", "3"), ("avx2", "2")] {
        assert_eq!(results(simd, threads)?, expected, "OMP_SIMD={simd} on {threads} threads");
    }
    if let Some(widest) = results("avx512,always", "2") {
        assert_eq!(widest, expected, "with AVX-512");
    }
    Some(expected)
}

#[track_caller]
pub fn succeeds<T: Debug>(run: impl Fn(usize) -> T) {
    is_alike(run).inspect(|results| assert!(!results.contains("Some(\""), "{results}"));
}
