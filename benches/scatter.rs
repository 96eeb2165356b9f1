//! What `independent` costs on host threads, against `unsafe(independent)`.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use omp::Device;
use omp::prelude::*;
use std::time::Duration;

const LEN: u32 = 16 << 20;

type Scatter = fn(&mut [u32], &[u32], &[u32]);

/// Defines one way to write `to[order[i]] = from[i]`.
macro_rules! scatter {
    (#[$mode:ident] $($clause:tt)*) => {
        scatter!(|place| place as usize, #[$mode] $($clause)*)
    };
    (|$place:ident| $subscript:expr, #[$mode:ident] $($clause:tt)*) => {{
        #[$mode]
        fn scatter(to: &mut [u32], from: &[u32], order: &[u32]) {
            #[parallel_for($($clause)*)]
            for (&$place, &value) in order.iter().zip(from) {
                to[$subscript] = value;
            }
        }
        scatter as Scatter
    }};
}

/// The host can't scout a subscript that comes from a call, so each access takes its claim.
#[declare_target]
fn widened(place: u32) -> usize {
    place as usize
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(400))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let ways = [
        ("target unchecked", scatter!(#[target] unsafe(independent))),
        (
            "target scouted",
            scatter!(
                #[target]
                independent
            ),
        ),
        (
            "target with claims",
            scatter!(
                |place| widened(place),
                #[target]
                independent
            ),
        ),
        ("parallel unchecked", scatter!(#[parallel] unsafe(independent))),
        (
            "parallel scouted",
            scatter!(
                #[parallel]
                independent
            ),
        ),
    ];
    let from = Vec::from_iter(0..LEN);
    let mut random = from.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut random);
    let strided = Vec::from_iter(from.iter().map(|at| at * 7 % LEN));
    let reversed = Vec::from_iter((0..LEN).rev());

    let mut group = criterion.benchmark_group("scatter");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(LEN.into()));
    for (shape, order) in [("random", random), ("strided", strided), ("reversed", reversed)] {
        for (name, scatter) in ways {
            let mut to = vec![0; from.len()];
            let run = |to: &mut [u32]| Device::host().install(|| scatter(to, &from, &order));
            run(&mut to);
            assert!(order.iter().zip(&from).all(|(&place, &value)| to[place as usize] == value));
            group
                .bench_function(BenchmarkId::new(name, shape), |timer| timer.iter(|| run(&mut to)));
        }
    }
    group.finish();
    criterion.final_summary();
}
