//! Types as programs first write them: numbered enums, derived orders, ranges and host-only fields.

use omp::prelude::*;
use omp_suite_macros::case;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceCopy)]
enum Frequency {
    Annual = 1,
    #[default]
    Semiannual = 2,
    Quarterly = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Level {
    Low = 5,
    High = 6,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
enum Event {
    Paid(Level, u16),
    #[default]
    Idle,
    Reset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeviceCopy)]
struct Bond {
    years: u32,
    frequency: Frequency,
}

const FREQUENCIES: [Frequency; 3] =
    [Frequency::Annual, Frequency::Semiannual, Frequency::Quarterly];

fn bonds() -> Vec<Bond> {
    (0..20).map(|i| Bond { years: i * 7 % 5, frequency: FREQUENCIES[i as usize % 3] }).collect()
}

#[case]
fn enums_without_a_zero() -> impl PartialEq + std::fmt::Debug {
    let (bonds, fallback) = (bonds(), Some(Level::High));
    let (mut levels, mut events) = ([None; 20], [Event::Reset; 20]);
    let mut results = [Err::<Frequency, Level>(Level::Low); 20];
    let mut sparse = vec![[Frequency::Annual; 2]; 20];
    #[target_data(map(from: sparse))]
    {
        #[parallel_for]
        for i in 0..bonds.len() {
            let Bond { years, frequency } = bonds[i];
            levels[i] = [None, Some(Level::Low), fallback][i % 3];
            events[i] = levels[i].map(|it| Event::Paid(it, frequency as u16)).unwrap_or_default();
            results[i] = (years > 1).then_some(frequency).ok_or(Level::High);
            if years == 2 {
                sparse[i][1] = bonds.get(i + 9).map(|it| it.frequency).unwrap_or_default();
            }
        }
    }
    (levels, events, results, sparse)
}

#[case]
fn an_absent_enum_without_a_zero_is_printed() -> String {
    let (levels, mut out) = ([Level::Low], [0; 2]);
    crate::case::panic_of(|| {
        #[parallel_for]
        for i in 0..out.len() {
            assert_eq!(levels.get(i), Some(&Level::Low));
            out[i] = 1;
        }
    })
}

#[case]
fn extremes_by_a_derived_order() -> impl PartialEq + std::fmt::Debug {
    let bonds = bonds();
    let mut out = vec![(bonds[0], bonds[0], Frequency::Annual); 18];
    #[parallel_for]
    for i in 0..out.len() {
        let (a, b) = (bonds[i], &bonds[i + 1]);
        let frequency = a.frequency.clamp(Frequency::Annual, b.frequency);
        out[i] = (a.max(*b), *b.min(&bonds[i + 2]), frequency.max(Frequency::Semiannual));
    }
    out
}

struct Source {
    path: std::path::PathBuf,
}

#[derive(DeviceView)]
struct Curve<'a, T> {
    name: String,
    rates: Vec<T>,
    note: Option<String>,
    label: &'a str,
    cache: HashMap<u32, T>,
    started: Instant,
    source: Source,
    log: Box<dyn Fn(&str) -> usize + Sync>,
    shifts: &'a [T],
    fallbacks: Vec<Curve<'a, T>>,
}

#[declare_target]
impl<T: omp::Float> Curve<'_, T> {
    fn rate(&self, at: usize) -> T {
        self.rates[at] + self.shifts[at % 2]
    }
}

#[case]
fn fields_that_only_the_host_uses() -> (Vec<f32>, usize) {
    let curve = Curve {
        name: "swap".into(),
        rates: vec![1.0, 2.0, 4.0],
        note: None,
        label: "usd",
        cache: HashMap::new(),
        started: Instant::now(),
        source: Source { path: "curve".into() },
        log: Box::new(str::len),
        shifts: &[0.5, 0.25],
        fallbacks: Vec::new(),
    };
    let mut out = vec![0.0; 3];
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = curve.rate(i);
    }
    assert!(curve.started <= Instant::now() && curve.source.path.is_relative());
    assert!(curve.note.is_none() && curve.cache.is_empty() && curve.fallbacks.is_empty());
    (out, (curve.log)(&curve.name) + curve.label.len())
}

#[derive(DeviceView)]
struct Note {
    title: String,
    span: Range<usize>,
    pitches: RangeInclusive<u32>,
}

#[declare_target]
impl Note {
    fn loudness(&self, samples: &[u32]) -> u32 {
        samples[self.span.clone()].iter().filter(|it| self.pitches.contains(it)).sum()
    }
}

#[case]
fn captured_ranges() -> Vec<u32> {
    let samples: Vec<u32> = (0..12).map(|it| it * 5 % 7).collect();
    let note = |it: usize| Note { title: it.to_string(), span: it..it * 2, pitches: 1..=it as u32 };
    let (notes, spans): (Vec<_>, Vec<_>) = (0..6).map(|it| (note(it), it..9)).unzip();
    let (window, unit, mut spent) = (2..5, 0.0..1.0, 3..=3);
    assert_eq!((spent.next(), notes[1].title.len()), (Some(3), 1));
    let mut out = vec![0; 6];
    #[parallel_for]
    for i in 0..out.len() {
        let mut total = notes[i].loudness(&samples) + spans[i].len() as u32;
        for j in spans[i].clone().chain(window.clone()) {
            total = total * 2 + samples[j];
        }
        let local = [0..i, window.start..window.end + i];
        total += (local[i % 2].len() + window.len()) as u32;
        let tests = [window.contains(&i), unit.contains(&(i as f32 / 4.0)), spent.contains(&i)];
        out[i] = tests.into_iter().fold(total, |total, holds| total * 2 + u32::from(holds));
    }
    out
}

#[case]
fn affine_transforms_from_their_parts() -> [[glam::Affine2; 3]; 2] {
    use glam::{Affine2, Mat2, Vec2};
    let mut out = [[Affine2::ZERO; 3]; 2];
    #[parallel_for]
    for i in 0..out.len() {
        let offset = Vec2::new(i as f32, 5.0);
        let linear = Mat2::from_cols(Vec2::new(2.0, 3.0), offset);
        out[i] = [
            Affine2::from_mat2(linear),
            Affine2::from_mat2_translation(linear, offset),
            Affine2::from_angle_translation(0.0, offset),
        ];
    }
    out
}
