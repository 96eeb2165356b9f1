//! Prints of teams, scans and `nowait` loops. `tests/constructs.rs` checks what comes out.

use omp::prelude::*;
use omp_suite_macros::scenario;

#[declare_target]
fn announced(number: u32) -> u32 {
    println!(">> contribution {number}");
    number
}

#[scenario]
fn each_line_comes_once_and_in_the_serial_order() {
    #[teams_distribute]
    for team in 0..2 {
        println!(">> team {team}");
        #[parallel_for]
        for i in 0..600 {
            if i % 250 == 10 {
                println!(">> inner {i}");
            }
        }
    }
    let mut total = 0;
    #[parallel_for(scan(+: total))]
    for i in 1..3 {
        total += announced(i);
    }
    #[parallel_for(nowait)]
    for i in 0..2 {
        println!(">> nowait {i}");
    }
    taskwait();
    println!(">> total {total}");
}
