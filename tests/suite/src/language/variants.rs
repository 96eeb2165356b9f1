//! Enums with data, options and results, as values and as elements.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::cmp::{Ordering, Reverse};
use std::fmt::Debug;

macro_rules! plain {
    ($($item:item)*) => {$(
        #[derive(DeviceCopy)]
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        $item
    )*};
}

plain! {
    enum Sign { Minus = -1, Zero = 0, Plus = 1 }
    enum Shape { Point, Circle(f32), Box { size: [u16; 3], filled: bool }, Far(f64, i8) }
    enum Flags { Two(bool, bool), One(u8), Neither, Unknown }
    enum Around { Nothing, Inner(Shape), Small(u8, u16) }
    enum Single { Only(bool, u32) }
    enum Either<L, R> { Left(L), Right(R), Neither }
    #[repr(u8)]
    enum Tagged { Byte(u8), Word(u64), Empty }
    #[repr(C)]
    enum Foreign { Byte(u8), Word(u64), Empty }
    #[repr(align(32))]
    enum Aligned { Byte(u8), Empty }
    enum Large { Row([f32; 40]), Number(u32) }
    struct Cell { shape: Shape, owner: Option<u32>, sign: Sign }
}

const SHAPES: [Shape; 5] = [
    Shape::Point,
    Shape::Circle(2.5),
    Shape::Box { size: [1, 0xffff, 3], filled: true },
    Shape::Far(-1e300, -7),
    Shape::Circle(f32::NAN),
];

/// Stores each value over each other, as an element, from a capture and through a local array.
#[target]
fn survive<T: DeviceCopy + Debug>(values: &[T]) {
    let n = values.len();
    let mut out: Vec<_> = (0..n * n).map(|i| (values[i / n], [values[i / n]; 2])).collect();
    let last = values[n - 1];
    #[parallel_for]
    for i in 0..n * n {
        let mut local = [last, last, out[i].0];
        local[i % 2] = values[i % n];
        out[i] = (values[i % n], [local[i % 3], last]);
    }
    let expected = |i: usize| {
        let mut local = [last, last, values[i / n]];
        local[i % 2] = values[i % n];
        (values[i % n], [local[i % 3], last])
    };
    assert_eq!(format!("{out:?}"), format!("{:?}", Vec::from_iter((0..n * n).map(expected))));
}

fn options<T: Copy>(values: &[T]) -> Vec<Option<T>> {
    [None].into_iter().chain(values.iter().copied().map(Some)).collect()
}

#[scenario]
fn each_layout_with_a_tag() {
    survive(&SHAPES);
    survive(&options(&[0, u128::MAX, 1 << 64]));
    survive(&[Ok(7u8), Err(-1.5f64)]);
    survive(&[Ok(()), Err(())]);
    survive(&[Single::Only(true, 9), Single::Only(false, !0)]);
    survive(&options(&[Tagged::Byte(255), Tagged::Word(!0), Tagged::Empty]));
    survive(&options(&[Foreign::Byte(255), Foreign::Word(!0), Foreign::Empty]));
    survive(&options(&[Aligned::Byte(255), Aligned::Empty]));
    survive(&[Large::Number(3), Large::Row(std::array::from_fn(|i| i as f32))]);
}

#[scenario]
fn each_layout_with_a_niche() {
    survive(&options(&options(&[true, false])));
    survive(&options(&options(&[0u32, !0])));
    survive(&options(&[Sign::Minus, Sign::Zero, Sign::Plus]));
    survive(&options(&[Ordering::Less, Ordering::Greater]));
    survive(&options(&[(7u32, true, false), (!0, false, true)]));
    survive(&options(&[[true, false, true], [false; 3]]));
    survive(&options(&[Flags::Two(true, false), Flags::One(2), Flags::Neither, Flags::Unknown]));
    survive(&options(&[Single::Only(true, 9), Single::Only(false, !0)]));
    let inner = SHAPES.map(Around::Inner);
    survive(&options(&[&inner[..], &[Around::Nothing, Around::Small(255, 0xffff)]].concat()));
    survive(&[Ok(SHAPES[2]), Err(Sign::Minus), Ok(SHAPES[3])]);
    survive(&[
        Either::Left(Some(1.5f32)),
        Either::Left(None),
        Either::Right(true),
        Either::Neither,
    ]);
    survive(&options(&SHAPES.map(|shape| Cell { shape, owner: Some(4), sign: Sign::Minus })));
}

#[declare_target]
impl Shape {
    fn area(&self) -> f64 {
        match *self {
            Self::Point => 0.0,
            Self::Circle(radius) if radius > 2.0 => f64::from(radius * radius),
            Self::Box { size: [a, .., b], filled: true } => f64::from(a + b),
            Self::Far(distance, ..=-1) => distance,
            _ => -1.0,
        }
    }

    fn grow(&mut self) {
        match self {
            Self::Point => *self = Self::Box { filled: false, size: [1; 3] },
            Self::Circle(radius) => *radius *= 2.0,
            Self::Box { size, filled } => (size[2], *filled) = (size[1], !*filled),
            &mut Self::Far(_, sign) => *self = Self::Circle(sign.into()),
        }
    }
}

#[case]
fn elements_are_matched_and_changed_in_place() -> impl Debug {
    let cell =
        |i: usize| Cell { shape: SHAPES[i % 5], owner: (i % 3 < 2).then_some(5), sign: Sign::Zero };
    let (mut cells, mut areas) = (Vec::from_iter((0..45).map(cell)), [0.0; 45]);
    #[parallel_for]
    for i in 0..45 {
        areas[i] = cells[i].shape.area() + SHAPES[i % 4].area();
        cells[i].shape.grow();
        if let Shape::Circle(ref mut radius) = cells[i].shape {
            *radius += 1.0;
        }
        match i % 4 {
            0 => *cells[i].owner.get_or_insert(9) += 1,
            1 => areas[i] += f64::from(cells[i].owner.take().unwrap_or(1)),
            2 => _ = cells[i].owner.replace(i as u32),
            _ => _ = cells[i].owner.take_if(|owner| *owner > i as u32 % 8),
        }
    }
    (cells, areas)
}

#[scenario]
fn patterns_and_constructors() {
    use Shape::*;
    type Alias = Either<u8, u8>;
    const ROUND: Shape = Circle(2.5);
    each_agrees!(SHAPES, |shape: Shape| -> u32 {
        [
            matches!(shape, Point | Far(..)) as u32,
            matches!(shape, ROUND) as u32,
            {
                let Box { size, .. } = shape else { return 9 };
                size[1].into()
            },
            match &shape {
                whole @ Circle(_) => whole.area() as u32,
                Box { .. } => 1,
                _ => 2,
            },
            (shape != Point).then_some(3.0).map(Circle).is_some_and(|it| it > shape) as u32,
            {
                let Single::Only(_, x) = Single::Only(true, shape.area() as u32);
                x
            },
            match if shape == Point { Alias::Left(3) } else { Alias::Right(4) } {
                Either::Left(x) | Either::Right(x) => x.into(),
                Either::Neither => 0,
            },
            match if shape == Point { Either::Neither } else { Either::<u8, bool>::Left(1) } {
                Either::Neither => 5,
                _ => 6,
            },
            {
                assert!(shape != ROUND, "{shape:?} and {:?}", Some(Around::Inner(shape)));
                0
            },
            {
                let mut it = shape;
                for _ in 0..3 {
                    it.grow()
                }
                it.area() as u32
            },
        ]
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceCopy)]
enum Rank {
    Low(i8),
    #[default]
    Middle,
    High(u8, Option<i16>),
}

#[scenario]
fn derived_comparisons() {
    use super::compare::pairs;
    each_agrees!(pairs(&SHAPES, &SHAPES), |(a, b): (Shape, Shape)| -> Option<Ordering> {
        [
            a.partial_cmp(&b),
            (a < b).partial_cmp(&(a >= b)),
            (a == b).partial_cmp(&(a <= b)),
            (Some(a), 1).partial_cmp(&(Some(b), 0)),
            [a, b].partial_cmp(&[b, a]),
            [a, b][..1].partial_cmp(&[b, a][..]),
            Sign::Minus.partial_cmp(&if a < b { Sign::Plus } else { Sign::Minus }),
        ]
    });
    let ranks =
        [Rank::Low(-1), Rank::Low(1), Rank::Middle, Rank::High(1, None), Rank::High(1, Some(-2))];
    each_agrees!(pairs(&ranks, &ranks), |(a, b): (Rank, Rank)| -> (Rank, i8) {
        [
            (Ord::max(a, b), a.cmp(&b) as i8),
            (std::cmp::min(a, b), Reverse(a).cmp(&Reverse(b)) as i8),
            (
                Ord::clamp(a, b, Rank::High(0, None)),
                a.cmp(&b).reverse().then(b.cmp(&Rank::default())) as i8,
            ),
            ((a, 1).max((b, 0)).0, a.cmp(&b).then_with(|| 1.cmp(&2)) as i8),
            (Some(a).min(Some(b)).unwrap(), Ok::<Rank, Rank>(a).cmp(&Err(b)) as i8),
            (*[a, b, Rank::Middle].iter().max().unwrap(), 0),
            (std::cmp::min_by_key(a, b, |&it| Reverse(it)), 0),
            (std::cmp::max_by(a, b, |_, _| Ordering::Equal), 0),
            {
                let mut all = [a, Rank::Middle, b];
                all.sort_by(|a, b| b.cmp(a));
                (all[1], all.is_sorted() as i8)
            },
            {
                let mut it = Some(a);
                (std::mem::take(&mut it).unwrap(), it.is_none().into())
            },
        ]
    });
}

#[case]
fn a_team_shares_enums() -> impl Debug {
    let mut out = [None; 24];
    #[teams_distribute]
    for (team, part) in out.chunks_mut(8).enumerate() {
        let mut tile = [None; 8];
        let chosen = SHAPES[team + 1];
        #[parallel_for]
        for i in 0..8 {
            if i % 3 > 0 {
                tile[i] = Some(if i < 4 { chosen } else { SHAPES[i % 4] });
            }
        }
        #[parallel_for]
        for i in 0..8 {
            part[i] = tile[7 - i];
        }
    }
    out
}

#[case]
fn present_enums_stay_valid() -> impl Debug {
    let (mut shapes, mut seen) = (SHAPES.repeat(4), Vec::new());
    let mut marks = vec![Some(true); 20];
    #[target_data(map(tofrom: shapes), map(from: marks))]
    for round in 0..3 {
        #[parallel_for]
        for i in round..15 {
            shapes[i].grow();
            marks[i] = (i % 3 != round).then_some(i > 8);
        }
        seen.push((shapes[7], marks[round + 3]));
        shapes[round + 5] = Shape::Far(1.0, 2);
    }
    (shapes, marks, seen)
}
