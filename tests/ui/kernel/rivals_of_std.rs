use omp::prelude::*;
use std::ops::Index;

#[derive(Clone, Copy, DeviceCopy)]
struct Key(usize);

mod cloning {
    use super::*;

    trait Consume {
        fn clone(self) -> Key;
    }

    impl Consume for Key {
        fn clone(self) -> Key {
            Key(0)
        }
    }

    #[target]
    fn by_value(out: &mut [usize]) {
        #[parallel_for]
        for i in 0..out.len() {
            out[i] = Key(i).clone().0;
        }
    }
}

mod measuring {
    use super::*;

    trait Used {
        fn len(&self) -> usize;
    }

    impl Used for [usize; 4] {
        fn len(&self) -> usize {
            2
        }
    }

    #[parallel]
    fn of_a_written_array(out: &mut [usize; 4]) {
        #[parallel_for]
        for i in 0..4 {
            out[i] = out.len();
        }
    }
}

mod importing {
    use super::*;

    mod spare {
        pub trait Spare {
            fn len(&self) -> usize;
        }

        impl Spare for [usize; 4] {
            fn len(&self) -> usize {
                2
            }
        }
    }

    #[parallel]
    fn in_the_body(out: &mut [usize; 4]) {
        #[parallel_for]
        for i in 0..4 {
            use spare::Spare;
            out[i] = out.len();
        }
    }
}

impl Index<Key> for Box<[usize]> {
    type Output = usize;

    fn index(&self, _: Key) -> &usize {
        &0
    }
}

#[declare_target]
impl Index<Key> for [usize] {
    type Output = usize;

    fn index(&self, key: Key) -> &usize {
        &self[key.0]
    }
}

#[target]
fn subscript_of_a_box(out: &mut [usize], table: Box<[usize]>) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = table[Key(i)];
    }
}

fn main() {}
