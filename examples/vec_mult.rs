//! Multiplies two vectors on host threads and on each device, and times that beside a serial loop.

#![forbid(unsafe_code)]

use omp::Device;
use omp::prelude::*;
use std::time::{Duration, Instant};

#[target]
fn vec_mult(p: &mut [f32], v1: &[f32], v2: &[f32]) {
    #[parallel_for]
    for i in 0..p.len() {
        p[i] = v1[i] * v2[i];
    }
}

fn serial(p: &mut [f32], v1: &[f32], v2: &[f32]) {
    for (p, (a, b)) in p.iter_mut().zip(v1.iter().zip(v2)) {
        *p = a * b;
    }
}

const N: usize = 1 << 23;

/// Prints the best of a few runs. The first also compiles the kernel.
fn time(label: &str, mut run: impl FnMut()) {
    let timed = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let seconds = (0..5).map(timed).min().unwrap_or(Duration::MAX).as_secs_f64();
    let gigabytes = (3 * N * size_of::<f32>()) as f64 / 1e9;
    println!("{:9.3} ms {:8.1} GB/s   {label}", seconds * 1e3, gigabytes / seconds);
}

fn main() {
    let v1: Vec<f32> = (0..N).map(|i| i as f32 * 0.37).collect();
    let v2: Vec<f32> = (0..N).map(|i| 1.0 / (i + 1) as f32).collect();
    let mut expected = vec![f32::NAN; N];
    println!("{N} products of f32; the default device is {}", omp::default_device());
    time("serial loop", || serial(&mut expected, &v1, &v2));

    let check = |label: &str| {
        let mut p = vec![f32::NAN; N];
        time(label, || vec_mult(&mut p, &v1, &v2));
        assert!(p == expected, "wrong product: {label}");
    };
    Device::host().install(|| check("host threads"));
    for device in omp::devices() {
        device.install(|| {
            check(&format!("{device}, with transfers"));
            let (v1, v2) = (Mapped::to(v1.clone()), Mapped::to(v2.clone()));
            let mut p = Mapped::create(vec![f32::NAN; N]);
            time(&format!("{device}, data present"), || {
                vec_mult(p.device_mut(), v1.device(), v2.device())
            });
            assert!(p.host() == expected, "wrong product on {device}");
        });
    }
    println!("All products are right.");
}
