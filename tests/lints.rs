//! The expansion adds no warning of rustc's or clippy's, and no `unsafe` that they can see.

#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic, rust_2018_idioms, unused_qualifications, unused_results)]

use omp::prelude::*;
use std::num::ParseIntError;

struct Grid {
    cells: Vec<[u32; 4]>,
    total: u32,
}

impl Grid {
    #[target]
    fn add(&mut self, terms: &[u32]) {
        #[parallel_for(collapse(2), reduction(+: self.total), map(to: terms[..4]), if(terms.len() > 1))]
        for i in (0..self.cells.len()).rev() {
            for j in 0..4 {
                if terms[j] == 0 {
                    continue;
                }
                self.cells[i][j] += terms[j];
                self.total += self.cells[i][j];
            }
        }
    }
}

#[target]
fn fill_and_scale(mut values: Vec<u32>, texts: &[&str]) -> Result<Vec<u32>, ParseIntError> {
    let mut factors = vec![0; values.len()];
    for text in texts {
        #[target_data(map(tofrom: values), create(factors), device(omp::default_device()))]
        {
            match *text {
                "skip" => continue,
                "stop" => break,
                "return" => return Ok(values),
                _ => {}
            }
            let factor = text.parse()?;
            #[kernels]
            {
                factors.fill(factor);
                for (value, factor) in values.iter_mut().zip(&factors) {
                    *value *= factor;
                }
                factors.copy_from_slice(&values);
            }
        }
    }
    Ok(values)
}

#[parallel]
fn label(names: &mut [String]) -> usize {
    let mut longest = 0;
    #[parallel_for]
    for _ in 0..3 {}
    #[parallel_for(reduction(max: longest))]
    for (row, names) in names.chunks_mut(2).enumerate() {
        names[0] = format!("row {row}");
        longest = longest.max(names[0].len());
    }
    longest
}

#[test]
fn a_strict_crate_builds_and_runs() {
    let mut grid = Grid { cells: vec![[1; 4]; 2], total: 0 };
    grid.add(&[0, 1, 2, 3]);
    assert_eq!(grid.total, 18);
    assert_eq!(fill_and_scale(vec![1, 2], &["2", "skip", "3", "return", "4"]), Ok(vec![6, 12]));
    assert_eq!(label(&mut vec![String::new(); 30]), 6);
}
