use omp::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[declare_target]
fn is_limit(x: u32) -> bool {
    match x {
        limit => true,
        _ => false,
    }
}

fn main() {}
