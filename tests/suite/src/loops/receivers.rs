//! Calls of methods that only read their receivers, or that write them although they look like values.

use omp::prelude::*;
use omp_suite_macros::case;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Particle {
    position: f64,
    force: f64,
    hits: u32,
}

#[declare_target]
impl Particle {
    fn pull_on(&self, other: &Self) -> f64 {
        self.position - other.position
    }

    fn record_hit(&mut self) {
        self.hits += 1;
    }

    fn next_ticket(&mut self) -> u32 {
        self.hits += 3;
        self.hits
    }
}

fn particles() -> Vec<Particle> {
    (0..40).map(|it| Particle { position: f64::from(it * it), force: 0.0, hits: 0 }).collect()
}

#[derive(DeviceView)]
struct Basket {
    weights: Vec<f64>,
}

#[declare_target]
impl Basket {
    fn net_weight(&self) -> f64 {
        self.weights.iter().sum()
    }
}

#[case]
fn reading_methods_of_mutable_nested_data() -> Vec<f64> {
    let (mut baskets, mut out) = (Vec::new(), vec![0.0; 5]);
    for len in 0..5 {
        baskets.push(Basket { weights: vec![1.5; len] });
    }
    #[parallel_for]
    for i in 0..baskets.len() {
        out[i] = baskets[i].net_weight();
    }
    out
}

#[case]
fn writing_methods_without_a_semicolon() -> (Vec<Particle>, [[u8; 3]; 4]) {
    let (mut particles, mut rows, order) = (particles(), [[1, 2, 3]; 4], [7, 2, 30]);
    #[parallel_for]
    for i in 0..rows.len() {
        match i % 3 {
            0 => rows[i].rotate_left(1),
            1 => rows[i].reverse(),
            _ => {}
        }
    }
    #[parallel_for(independent)]
    for i in 0..order.len() {
        particles[order[i]].record_hit()
    }
    (particles, rows)
}

#[target]
fn issue_tickets(source: &mut Particle, tickets: &mut [u32]) {
    let mut origin = particles()[2];
    #[serial]
    {
        source.force = source.pull_on(&origin);
    }
    #[serial]
    {
        for i in 0..tickets.len() {
            tickets[i] = source.next_ticket() + origin.next_ticket();
        }
    }
    source.hits += origin.hits;
}

#[omp_suite_macros::scenario]
fn methods_of_a_variable_in_serial_code() {
    let (mut source, mut tickets) = (particles()[3], [0; 3]);
    issue_tickets(&mut source, &mut tickets);
    assert_eq!((source.force, source.hits, tickets), (5.0, 18, [6, 12, 18]));
}

#[case]
fn pairs_that_read_other_fields_than_they_write() -> Vec<Particle> {
    let mut particles = particles();
    #[parallel_for]
    for i in 0..particles.len() {
        let mut force = 0.0;
        for j in 0..particles.len() {
            force += particles[j].pull_on(&particles[i]);
        }
        particles[i].force = force;
    }
    particles
}

#[case(panics)]
fn pairs_whose_iterations_panic() -> Vec<Particle> {
    let (mut particles, weights) = (particles(), vec![1.0; 25]);
    #[parallel_for]
    for i in 0..particles.len() {
        particles[i].force = particles[39 - i].pull_on(&particles[i]) * weights[i];
    }
    particles
}

macro_rules! unseen_method {
    ($name:ident) => {
        #[declare_target]
        impl Particle {
            fn $name(&mut self) {
                self.force += 1.0;
            }
        }
    };
}

unseen_method!(net_weight);

#[case]
fn a_reading_namesake_does_not_hide_a_write() -> Vec<Particle> {
    let mut particles = particles();
    #[parallel_for]
    for i in 0..particles.len() {
        particles[i].net_weight();
    }
    particles
}
