//! Items that are marked by where they stand, or by a marked `impl`.

use super::each;
use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
fn hashed(seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    enum Step {
        Shift(u32),
        Mix,
    }
    struct State(u32);
    impl State {
        fn apply(&mut self, step: Step) {
            self.0 = match step {
                Step::Shift(by) => self.0 ^ self.0 << by,
                Step::Mix => mixed(self.0),
            };
        }
    }
    fn mixed(x: u32) -> u32 {
        x.wrapping_mul(FACTOR)
    }
    const FACTOR: u32 = length_of("a text, which no kernel could hold");
    const fn length_of(text: &str) -> u32 {
        text.len() as u32
    }
    let mut state = State(seed);
    [Step::Shift(3), Step::Mix].into_iter().for_each(|step| state.apply(step));
    state.0
}

struct Stack<T, const N: usize> {
    items: [T; N],
    len: usize,
}

#[declare_target]
impl<T: Copy + Default, const N: usize> Stack<T, N> {
    fn new() -> Self {
        Self { items: [T::default(); N], len: 0 }
    }

    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }
}

#[declare_target]
impl<T: Copy, const N: usize> Stack<T, N> {
    fn top(&self) -> Option<T> {
        Some(self.items[self.len.checked_sub(1)?])
    }
}

each! {
    #[case]
    fn a_marked_function_marks_its_items(i in 9) -> u32 {
        hashed(i as u32)
    }

    #[case]
    fn a_loop_marks_its_items(i in 9) -> usize {
        struct Span {
            start: usize,
            end: usize,
        }
        fn width(span: &Span) -> usize {
            span.end - span.start
        }
        width(&Span { start: i, end: i * i })
    }

    #[case]
    fn a_marked_impl_describes_its_type(i in 9) -> Option<usize> {
        let mut stack = Stack::<_, 4>::new();
        (0..i % 4).for_each(|k| stack.push(i + k));
        stack.top()
    }
}

#[case]
fn a_function_marks_the_items_that_its_loops_use() -> Vec<String> {
    #[derive(Clone, Copy)]
    struct Point {
        x: f32,
        y: f32,
    }
    impl Point {
        fn norm(self) -> f32 {
            square(self.x) + square(self.y)
        }

        fn text(self) -> String {
            format!("{} {}", self.x, self.y)
        }
    }
    fn square(x: f32) -> f32 {
        x * x
    }
    struct Label(String);
    fn label(point: &Point) -> Label {
        Label(point.text())
    }
    let mut points = vec![Point { x: 1.0, y: 2.0 }; 3];
    #[parallel_for]
    for (i, point) in points.iter_mut().enumerate() {
        point.x = point.norm() + i as f32;
    }
    points.iter().map(|point| label(point).0).collect()
}

#[case]
fn namesakes_of_a_kernels_words_stay_on_the_host() -> (Vec<usize>, String) {
    fn median(values: &[usize]) -> usize {
        let mut sorted = values.to_vec();
        sorted.sort_unstable();
        sorted[sorted.len() / 2]
    }
    fn index(values: &[usize]) -> Vec<usize> {
        (0..values.len()).collect()
    }
    #[derive(Clone, Copy)]
    struct Gain {
        scale: usize,
    }
    impl Gain {
        fn new() -> Self {
            Self { scale: "3".parse().unwrap() }
        }

        fn scale(&self) -> String {
            self.scale.to_string()
        }
    }
    #[derive(Clone, Copy)]
    struct Twice(usize);
    impl Twice {
        fn new(value: usize) -> Self {
            Self([value; 2].iter().sum())
        }
    }
    let (mut values, gain) = (index(&[0; 5]), Gain::new());
    let median = median(&values);
    #[parallel_for]
    for i in 0..values.len() {
        let Gain { scale } = gain;
        values[i] = Twice::new(values[i] * scale).0 + median;
    }
    (values, gain.scale())
}
