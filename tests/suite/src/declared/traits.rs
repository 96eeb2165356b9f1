//! Methods and traits.

use super::{assert_runs_on_the_host, each};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[derive(Clone, Copy, DeviceCopy)]
struct Square(f32);

#[derive(Clone, Copy, DeviceCopy)]
struct Line;

#[declare_target]
impl Square {
    const UNIT: Self = Self(1.0);

    fn new(side: f32) -> Self {
        Self(side)
    }

    fn grow(&mut self, by: f32) -> &mut Self {
        self.0 += by;
        self
    }

    fn times<const N: u8>(mut self) -> Self {
        self.0 *= f32::from(N);
        self
    }

    /// Has the name of a built-in method.
    fn abs(self) -> f32 {
        self.0.abs() + 100.0
    }
}

#[declare_target]
trait Shape {
    fn area(&self) -> f32;

    fn cost(&self) -> f32 {
        3.0 * self.area()
    }

    fn standard() -> Self
    where
        Self: Sized;
}

#[declare_target]
impl Shape for Square {
    fn area(&self) -> f32 {
        self.0 * self.0
    }

    fn standard() -> Self {
        Self::UNIT
    }
}

#[declare_target]
impl Shape for Line {
    fn area(&self) -> f32 {
        0.0
    }

    fn cost(&self) -> f32 {
        0.25
    }

    fn standard() -> Self {
        Self
    }
}

impl Shape for u8 {
    fn area(&self) -> f32 {
        1.0
    }

    fn cost(&self) -> f32 {
        2.0
    }

    fn standard() -> Self {
        0
    }
}

/// A marked trait can still be made into an object.
const _: &dyn Shape = &Line;

#[declare_target]
fn bill<S: Shape>(first: &mut S, second: &impl Shape) -> f32 {
    first.cost() + Shape::cost(second) + S::standard().cost()
}

#[declare_target]
trait Root {
    fn sqrt(self) -> Self;
}

#[declare_target]
impl Root for f64 {
    fn sqrt(self) -> Self {
        -f64::sqrt(self)
    }
}

#[declare_target]
fn root<T: Root>(x: T) -> T {
    x.sqrt()
}

#[declare_target]
trait Measure {
    fn size(&self) -> f32;
}

#[derive(Clone, Copy, DeviceCopy)]
struct Row<T: omp::Float, const N: usize>([T; N]);

#[declare_target]
impl<T: omp::Float, const N: usize> Row<T, N> {
    fn size(&self) -> f32 {
        N as f32
    }
}

#[declare_target]
impl<T: omp::Float, const N: usize> Measure for Row<T, N> {
    fn size(&self) -> f32 {
        100.0 * self.size()
    }
}

#[declare_target]
fn measure(what: &impl Measure) -> f32 {
    what.size()
}

/// Built-in names, on types that don't have them.
#[declare_target]
trait Totals {
    fn sum(&self) -> u8;
    fn pow(&self) -> u8;
}

#[declare_target]
impl Totals for [u8; 2] {
    fn sum(&self) -> u8 {
        self[0] + self[1] + 1
    }

    fn pow(&self) -> u8 {
        self[0].pow(2)
    }
}

each! {
    #[case]
    fn a_trait_gives_an_array_the_names_of_other_built_ins(i in 15) -> (u8, u8) {
        ([i as u8, 2].sum(), [i as u8, 2].pow())
    }

    #[case]
    fn every_kind_of_receiver(i in 20) -> (f32, f32) {
        let mut square = Square::new(-(i as f32));
        let borrowed = square.grow(1.0).grow(0.5);
        (borrowed.abs() + borrowed.area(), Square::abs(square.times::<3>()))
    }

    #[case]
    fn provided_methods_and_their_overrides(i in 20) -> (f32, f32) {
        let mut square = Square(i as f32);
        (bill(&mut square, &Line), bill(&mut Line, &square))
    }

    #[case]
    fn an_inherent_method_wins_over_a_marked_trait(i in 20) -> (f64, f64) {
        ((i as f64).sqrt(), root(i as f64))
    }

    #[case]
    fn a_marked_inherent_method_wins_too(i in 4) -> (f32, f32) {
        let row = Row([i as f32; 3]);
        (row.size(), measure(&row))
    }
}

#[scenario(uses_host)]
fn an_unmarked_impl_is_never_run_as_the_provided_method() {
    let mut costs = [0.0; 4];
    #[parallel_for]
    for cost in &mut costs {
        *cost = Line.cost();
    }
    assert_eq!(costs, [0.25; 4]);
    assert_runs_on_the_host(|| {
        #[parallel_for]
        for cost in &mut costs {
            *cost = 7u8.cost();
        }
    });
    assert_eq!(costs, [2.0; 4]);
}
