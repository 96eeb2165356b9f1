//! Solves the Laplace equation, keeping both grids on the device from sweep to sweep.

use omp::prelude::*;

/// One sweep over the interior. Returns the largest change.
#[target]
fn sweep(next: &mut [f64], grid: &[f64], n: usize) -> f64 {
    let mut change = 0.0f64;
    #[parallel_for(collapse(2), reduction(max: change))]
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            let at = i * n + j;
            let mean = 0.25 * (grid[at - n] + grid[at + n] + grid[at - 1] + grid[at + 1]);
            next[at] = mean;
            change = change.max((mean - grid[at]).abs());
        }
    }
    change
}

#[target]
fn solve(grid: &mut Vec<f64>, n: usize) -> Result<u32, &'static str> {
    let mut next = grid.clone();
    #[target_data(map(tofrom: grid), map(to: next))]
    {
        for step in 1..=5000 {
            let change = sweep(&mut next, grid, n);
            std::mem::swap(grid, &mut next);
            if change < 1e-5 {
                return Ok(step);
            }
        }
    }
    Err("no convergence")
}

fn main() {
    let n = 33;
    let mut grid = vec![0.0; n * n];
    grid[..n].fill(1.0);
    let steps = solve(&mut grid, n).unwrap();
    let centre = grid[n * n / 2];
    assert!((centre - 0.25).abs() < 0.005, "{centre}");

    let device = omp::default_device();
    if !device.is_host() {
        let bytes = (n * n * 8) as u64;
        assert_eq!(device.stats().launches, u64::from(steps));
        assert_eq!(device.stats().bytes_to_device, 2 * bytes);
        assert_eq!(device.stats().bytes_to_host, bytes);
    }
    println!("{steps} steps, centre {centre}");
}
