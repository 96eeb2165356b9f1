//! Functions and methods of the user's that have the names of built-in ones.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Dial(u32);

#[derive(Clone, Copy, DeviceCopy)]
enum Token {
    Comma,
    Stop,
}

macro_rules! methods {
    ($($reader:ident)*; $($writer:ident)*) => {
        #[declare_target]
        impl Dial {
            $(fn $reader(&self, x: u32) -> u32 { self.0 + x })*
            $(fn $writer(&mut self, x: u32) -> u32 { self.0 += x; self.0 })*
        }

        #[case]
        fn methods_that_read_or_write() -> impl Debug {
            let (mut own, mut shared, mut out) = ([Dial(1); 9], [Dial(2); 3], [0; 9]);
            shared[1].0 = 7;
            #[parallel_for]
            for i in 0..9 {
                $(out[i] += shared[i % 3].$reader(i as u32);)*
                $(out[i] += own[i].$writer(i as u32);)*
                out[i] += own[i].expect(Token::Comma) + own[i].expect(Token::Stop);
            }
            (own, out)
        }
    };
}

methods!(next sort insert replace rfind rposition get_or_insert get_or_insert_with ilog starts_with;
    nth ok start inspect and unzip try_fold as_ref then_with);

#[declare_target]
impl Dial {
    fn expect(&mut self, token: Token) -> u32 {
        self.0 + token as u32
    }
}

#[declare_target]
trait Digits {
    fn remainder(self) -> u32;
    fn partition_point(self) -> u32;
}

#[declare_target]
impl Digits for u32 {
    fn remainder(self) -> u32 {
        self % 10
    }

    fn partition_point(self) -> u32 {
        self / 10
    }
}

#[declare_target]
fn take(x: u32) -> u32 {
    x + 1
}

#[declare_target]
fn repeat<const N: u32>(x: u32) -> u32 {
    N * x
}

#[declare_target]
fn parts(x: u32) -> [u32; 2] {
    [x.remainder(), x.partition_point()]
}

#[declare_target]
fn successors(x: u32, step: u32) -> u32 {
    x + step
}

#[case]
fn functions_and_methods_of_traits() -> impl Debug {
    const STEP: u32 = 4;
    let mut out = [[0; 2]; 9];
    #[parallel_for]
    for i in 0..9 {
        out[i] = parts(successors(repeat::<7>(take(i as u32)), STEP));
    }
    out
}

#[case(parallel)]
fn methods_of_strings() -> impl Debug {
    let (mut text, mut out) = (String::from("abca"), [None; 4]);
    text.push('b');
    #[parallel_for]
    for i in 0..4 {
        out[i] = text.rfind(char::from(b'a' + i as u8));
    }
    out
}

/// Its two subscripts reach different rows, so that a call of the wrong one shows.
#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Buffers<T>([T; 2]);

#[declare_target]
impl<T: DeviceCopy> Index<usize> for Buffers<T> {
    type Output = T;

    fn index(&self, _: usize) -> &T {
        &self.0[0]
    }
}

#[declare_target]
impl<T: DeviceCopy> IndexMut<usize> for Buffers<T> {
    fn index_mut(&mut self, _: usize) -> &mut T {
        &mut self.0[1]
    }
}

#[case]
fn a_method_borrows_its_receiver_as_std_does() -> impl Debug {
    use std::cmp::Ordering;
    let mut out = [(Buffers([[0; 3]; 2]), Buffers([None; 2]), 0); 3];
    #[parallel_for]
    for i in 0..3 {
        let mut rows = Buffers([[1, 2, 3], [6, 5, 4]]);
        let mut options = Buffers([Some(1), Some(2)]);
        let orders = Buffers([Ordering::Less, Ordering::Equal]);
        rows[0].sort();
        rows[0].rotate_left(i);
        options[0].replace(7);
        out[i] = (rows, options, options[0].expect("it is set") + orders[0].reverse() as i32);
    }
    out
}
