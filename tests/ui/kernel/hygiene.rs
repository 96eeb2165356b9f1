use omp::prelude::*;

// The caller's `x` is the parameter, though the macro's `x` stands between them.
macro_rules! function {
    ($x:ident) => {
        #[declare_target]
        fn add_one($x: f32) -> f32 {
            let x = 1.0;
            $x + x
        }
    };
}
function!(x);

// Both are captured, under one name.
macro_rules! shift {
    ($x:ident) => {
        #[target]
        fn shift(out: &mut [f32], $x: f32) {
            let x = 1.0;
            #[parallel_for]
            for i in 0..out.len() {
                out[i] = $x + x;
            }
        }
    };
}
shift!(x);

macro_rules! search {
    ($label:lifetime) => {
        #[declare_target]
        #[allow(unused_labels)]
        fn first() {
            $label: loop {
                'scan: loop {
                    break $label;
                }
            }
        }
    };
}
search!('scan);

fn main() {}
