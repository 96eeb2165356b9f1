use omp::prelude::*;

#[target]
fn leaves_the_loop(a: &[u32]) -> Option<u32> {
    #[parallel_for]
    for i in 0..a.len() {
        match a[i] {
            0 => break,
            1 => return None,
            other => other.checked_sub(9)?,
        };
    }
    None
}

#[target]
async fn waits(a: &[u32]) {
    #[target_data(map(to: a))]
    {
        async {}.await;
    }
    #[parallel_for]
    for _ in a {
        async {}.await;
    }
}

macro_rules! leave {
    () => {
        return
    };
}

#[parallel]
fn leaves_through_a_macro(a: &[u32]) {
    #[parallel_for]
    for i in 0..a.len() {
        if a[i] == 0 {
            leave!();
        }
    }
}

fn main() {}
