use omp::prelude::*;

#[target]
fn atomics(a: &mut [u32], mut count: u32) {
    #[parallel_for]
    for i in 0..100 {
        #[atomic]
        a[i % 7] += 1;
        let _ = a[0];
    }
    #[parallel_for]
    for i in 0..100 {
        #[atomic]
        if count < i {
            count += 1;
        }
    }
    #[atomic]
    count += 1;
}

#[target]
fn teams(a: &mut [u32]) {
    #[teams_distribute]
    for row in a.chunks_mut(64) {
        let mut last = 0;
        #[parallel_for]
        for t in 1..64 {
            last = row[t];
        }
        #[parallel_for]
        for t in 1..64 {
            row[t] = row[t - 1] + last;
        }
        #[parallel_for(num_teams(2))]
        for _ in 0..2 {}
    }
}

#[target]
fn serial_and_lastprivate(a: &mut [u32], mut x: u32) {
    #[parallel_for(lastprivate(x))]
    for i in 0..a.len() {
        a[i] = x;
        x = 1;
    }
}

#[target]
fn leaves(a: &mut [u32]) {
    #[serial]
    {
        if a[0] == 0 {
            return;
        }
        a[1] = 2;
    }
}

struct Ring(Vec<u32>);

impl std::ops::Deref for Ring {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl std::ops::DerefMut for Ring {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

#[parallel]
fn a_wrapper_may_index_in_its_own_way(ring: &mut Ring) {
    #[parallel_for]
    for i in 0..4 {
        ring[i] = 1;
    }
}

fn main() {}
