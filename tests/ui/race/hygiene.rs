//! The two `i`s look alike, but only the macro's own is the loop variable.

macro_rules! fill_at {
    ($name:ident, $at:ident) => {
        #[omp::parallel]
        fn $name(a: &mut [usize], $at: usize) {
            #[parallel_for]
            for i in 0..9 {
                a[$at] += i;
            }
        }
    };
}

fill_at!(fill, i);

fn main() {}
