//! Tells a derived `==` from a written one by trying it, since stable Rust can't ask.

use omp_front::{Primitive, RecordKind, Type};

/// About how many words the trials of one type may pass in all.
const BUDGET: usize = 1 << 18;
/// The trials that each primitive gets in any case.
const LEAST_TRIALS: usize = 16;

/// A primitive or an enum inside a type.
#[derive(Clone, Copy)]
enum Leaf<'t> {
    Primitive(Primitive),
    Enum(&'t [u64]),
}

/// Whether `equal` compares each primitive, judging by values that differ in one of them.
pub fn is_fieldwise(ty: &Type, equal: fn(&[u64], &[u64]) -> bool) -> bool {
    let mut leaves = Vec::new();
    gather(ty, &mut leaves);
    let trials = (BUDGET / leaves.len().pow(2).max(1)).max(LEAST_TRIALS);
    // Zero is a valid word of every leaf.
    let (mut first, mut second) = (vec![0; leaves.len()], vec![0; leaves.len()]);
    equal(&first, &second)
        && leaves.iter().enumerate().all(|(position, leaf)| {
            leaf.pairs().take(trials).chain([(0, 0)]).all(|(a, b)| {
                (first[position], second[position]) = (a, b);
                equal(&first, &second) == leaf.equal(a, b)
            })
        })
}

fn gather<'t>(ty: &'t Type, leaves: &mut Vec<Leaf<'t>>) {
    match ty {
        Type::Primitive(primitive) => leaves.push(Leaf::Primitive(*primitive)),
        Type::Record(record) => match &record.kind {
            RecordKind::Enum(variants) => leaves.push(Leaf::Enum(variants)),
            _ => record.fields.iter().for_each(|field| gather(&field.ty, leaves)),
        },
        Type::Array(element, len) => (0..*len).for_each(|_| gather(element, leaves)),
        _ => {}
    }
}

impl<'t> Leaf<'t> {
    fn equal(self, a: u64, b: u64) -> bool {
        match self {
            Self::Primitive(Primitive::F32) => f32::from_bits(a as u32) == f32::from_bits(b as u32),
            Self::Primitive(Primitive::F64) => f64::from_bits(a) == f64::from_bits(b),
            Self::Primitive(Primitive::Bool) => a & 1 == b & 1,
            Self::Primitive(Primitive::Int { bits, .. }) => (a ^ b) << (64 - bits) == 0,
            Self::Enum(_) => a == b,
        }
    }

    /// Pairs that a tolerance, a sign, a mask, a clamp or a modulus would confuse, the most telling
    /// first.
    fn pairs(self) -> Box<dyn Iterator<Item = (u64, u64)> + 't> {
        let primitive = match self {
            Self::Primitive(primitive) => primitive,
            Self::Enum(all) => {
                return Box::new(all.iter().flat_map(move |&a| all.iter().map(move |&b| (a, b))));
            }
        };
        let word = move |number: f64| match primitive {
            Primitive::F32 => (number as f32).to_bits().into(),
            Primitive::F64 => number.to_bits(),
            _ => number as i64 as u64,
        };
        let edges = [(0.0, 1.0), (1.0, 1.0), (1.0, -1.0), (0.0, -0.0), (f64::NAN, f64::NAN)];
        let flips = [word(1.0), 0, u64::MAX, b'a'.into()].into_iter().flat_map(move |start| {
            (0..8 * primitive.bytes()).map(move |bit| (start, start ^ 1 << bit))
        });
        let multiples = (2..=4096).map(move |modulus| (0, word(modulus.into())));
        Box::new(edges.map(|(a, b)| (word(a), word(b))).into_iter().chain(flips).chain(multiples))
    }
}
