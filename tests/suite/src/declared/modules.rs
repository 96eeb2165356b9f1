//! `#[declare_target]` on an inline module.

use omp_suite_macros::case;
use std::fmt::Debug;

#[omp::declare_target]
mod geometry {
    use std::fmt;
    use std::ops::Add;

    pub const UNIT: Point = Point { x: 1.0, y: 0.0 };

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Point {
        pub x: f32,
        pub y: f32,
    }

    #[derive(Clone, Copy, omp::DeviceCopy)]
    pub enum Step {
        Stay,
        Move(Point),
    }

    /// Only the host can use it, since it is not `Copy`.
    #[derive(Debug)]
    pub enum Report {
        Text(String),
    }

    pub struct Path {
        pub steps: Vec<Step>,
    }

    impl Add for Point {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y + other.y }
        }
    }

    impl fmt::Display for Report {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let Self::Text(text) = self;
            write!(f, "{text}")
        }
    }

    pub trait Length {
        fn squared(&self) -> f32;

        fn length(&self) -> f32 {
            self.squared().sqrt()
        }
    }

    impl Length for Point {
        fn squared(&self) -> f32 {
            inner::square(self.x) + inner::square(self.y)
        }
    }

    impl Path {
        pub fn end(&self, steps: usize) -> Point {
            self.steps[..steps].iter().fold(Point::default(), |at, step| match step {
                Step::Stay => at,
                Step::Move(by) => at + *by,
            })
        }

        #[omp::target]
        pub fn distances(&self, out: &mut [f32]) {
            #[parallel_for]
            for i in 0..out.len() {
                out[i] = self.end(i).length();
            }
        }
    }

    mod inner {
        pub fn square(x: f32) -> f32 {
            x * x
        }
    }
}

#[case]
fn everything_in_it_is_marked() -> impl Debug {
    use geometry::{Length, Path, Point, Report, Step, UNIT};
    let path =
        Path { steps: vec![Step::Move(UNIT), Step::Stay, Step::Move(Point { x: 2.0, y: 4.0 })] };
    let mut out = [0.0; 4];
    path.distances(&mut out);
    #[parallel_for]
    for i in 0..4 {
        out[i] += (path.end(i) + UNIT).length();
    }
    (out, Report::Text("done".into()).to_string())
}
