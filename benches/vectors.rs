//! Three loops over vectors, written plainly: serial, with rayon, on host threads and on each device.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, Throughput};
use omp::Device;
use omp::prelude::*;
use rayon::prelude::*;
use std::hint::black_box;
use std::time::Duration;

const SIZES: [(usize, &str); 3] = [(1 << 10, "1Ki"), (64 << 10, "64Ki"), (32 << 20, "32Mi")];

/// Takes the output and two inputs, and gives the sum if it is a reduction.
type Loop = fn(&mut [f32], &[f32], &[f32]) -> f32;

struct Kernel {
    name: &'static str,
    /// How many arrays it reads or writes.
    arrays: usize,
    serial: Loop,
    rayon: Loop,
    marked: Loop,
}

const KERNELS: [Kernel; 3] = [
    Kernel {
        name: "vec_mult",
        arrays: 3,
        serial: |p, a, b| {
            p.iter_mut().zip(a.iter().zip(b)).for_each(|(p, (a, b))| *p = a * b);
            0.0
        },
        rayon: |p, a, b| {
            (p, a, b).into_par_iter().for_each(|(p, a, b)| *p = a * b);
            0.0
        },
        marked: vec_mult,
    },
    Kernel {
        name: "veccopy",
        arrays: 2,
        serial: |p, a, _| {
            p.copy_from_slice(a);
            0.0
        },
        rayon: |p, a, _| {
            (p, a).into_par_iter().for_each(|(p, a)| *p = *a);
            0.0
        },
        marked: veccopy,
    },
    Kernel {
        name: "dot",
        arrays: 2,
        serial: |_, a, b| a.iter().zip(b).map(|(a, b)| a * b).sum(),
        rayon: |_, a, b| (a, b).into_par_iter().map(|(a, b)| a * b).sum(),
        marked: dot,
    },
];

#[target]
fn vec_mult(p: &mut [f32], a: &[f32], b: &[f32]) -> f32 {
    #[parallel_for]
    for i in 0..p.len() {
        p[i] = a[i] * b[i];
    }
    0.0
}

#[target]
fn veccopy(p: &mut [f32], a: &[f32], _: &[f32]) -> f32 {
    #[parallel_for]
    for i in 0..p.len() {
        p[i] = a[i];
    }
    0.0
}

#[target]
fn dot(_: &mut [f32], a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    #[parallel_for(reduction(+: sum))]
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

fn compare(group: &mut BenchmarkGroup<'_, WallTime>, kernel: &Kernel, (n, size): (usize, &str)) {
    // Small integers around zero have an exact dot product, in any order.
    let [a, b] =
        [5, 7].map(|k| (0..n).map(|i| (i % k) as f32 - (k / 2) as f32).collect::<Vec<_>>());
    let mut expected = vec![0.0; n];
    let sum = (kernel.serial)(&mut expected, &a, &b);
    let mut time = |name: &str, run: Loop, p: &mut [f32], a: &[f32], b: &[f32]| {
        assert_eq!(run(p, a, b), sum, "{name}");
        group.bench_function(BenchmarkId::new(name, size), |timer| {
            timer.iter(|| run(black_box(p), a, b));
        });
    };
    let mut time_on_vectors = |name: &str, run: Loop| {
        let mut p = vec![0.0; n];
        time(name, run, &mut p, &a, &b);
        assert!(p == expected, "{name}");
    };
    time_on_vectors("serial", kernel.serial);
    time_on_vectors("rayon", kernel.rayon);
    Device::host().install(|| time_on_vectors("host threads", kernel.marked));
    let devices = || omp::devices().iter().enumerate();
    let name =
        |number, device: &Device, data| format!("device {number} {} {data}", device.backend());
    for (number, device) in devices() {
        let name = name(number, device, "with transfers");
        on_device(*device, || time_on_vectors(&name, kernel.marked));
    }
    for (number, device) in devices() {
        on_device(*device, || {
            let [mut p, a, b] = [vec![0.0; n], a.clone(), b.clone()].map(Mapped::to);
            time(
                &name(number, device, "data present"),
                kernel.marked,
                p.device_mut(),
                a.device(),
                b.device(),
            );
            assert!(p.host() == expected, "{device}");
        });
    }
}

fn on_device(device: Device, run: impl FnOnce()) {
    let on_host = Device::host().stats().launches;
    device.install(run);
    assert_eq!(Device::host().stats().launches, on_host, "a loop fell back from {device}");
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .configure_from_args();
    for (number, device) in omp::devices().iter().enumerate() {
        eprintln!("device {number} is {device}");
    }
    for kernel in &KERNELS {
        let mut group = criterion.benchmark_group(kernel.name);
        group.sampling_mode(SamplingMode::Flat);
        for size in SIZES {
            group.throughput(Throughput::Bytes((kernel.arrays * size.0 * size_of::<f32>()) as u64));
            compare(&mut group, kernel, size);
        }
    }
    criterion.final_summary();
}
