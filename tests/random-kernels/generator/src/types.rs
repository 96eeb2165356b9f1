//! The types of the generated code.

use crate::library::{LIBRARY_TYPES, LibraryType};
use fastrand::Rng;
use std::fmt;
use std::rc::Rc;

pub const SIGNED: [&str; 5] = ["i8", "i16", "i32", "i64", "isize"];
pub const UNSIGNED: [&str; 5] = ["u8", "u16", "u32", "u64", "usize"];
pub const FLOATS: [&str; 2] = ["f32", "f64"];
pub const WIDE: [&str; 2] = ["i128", "u128"];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Primitive(&'static str),
    Tuple(Vec<Type>),
    Array(Rc<Type>, usize),
    /// An integer of 128 bits, which no effect takes.
    Wide(&'static str),
    Option(Rc<Type>),
    /// Its error is a `Shape`.
    Result(Rc<Type>),
    Struct(String, Vec<(String, Type)>),
    /// The enum of the same name, like the next.
    Suit,
    Shape,
    Library(&'static LibraryType),
}

impl Type {
    /// A primitive, or a library's type.
    pub fn named(name: &str) -> Self {
        let library = LIBRARY_TYPES.iter().find(|ty| ty.name == name).map(Self::Library);
        library.or_else(|| Self::primitives().find(|ty| ty.is_among(&[name]))).expect(name)
    }
    pub fn primitives() -> impl Iterator<Item = Self> {
        SIGNED.into_iter().chain(UNSIGNED).chain(FLOATS).chain(["bool"]).map(Self::Primitive)
    }

    pub fn array(&self, len: usize) -> Self {
        Self::Array(self.clone().into(), len)
    }

    /// The struct of the same name.
    pub fn padded() -> Self {
        let fields = [("tag", "u8"), ("wide", "i64"), ("flag", "bool"), ("real", "f32")];
        let fields = fields.map(|(name, ty)| (name.into(), Self::Primitive(ty)));
        Self::Struct("Padded".into(), fields.into())
    }

    /// The struct of the same name, without its notes.
    pub fn row() -> Self {
        let others = [
            ("suit".into(), Self::Suit),
            ("padded".into(), Self::padded()),
            ("pair".into(), Self::Tuple(["i16", "f64"].map(Self::Primitive).into())),
            ("grid".into(), Self::Primitive("u16").array(3).array(2)),
            ("shapes".into(), Self::Shape.array(2)),
            ("maybe".into(), Self::Option(Self::Suit.into())),
            ("outcome".into(), Self::Result(Self::Primitive("u16").into())),
            ("signed".into(), Self::Wide("i128")),
            ("unsigned".into(), Self::Wide("u128")),
            ("point".into(), Self::named("Vec3A")),
            ("halves".into(), Self::Tuple(["f16", "bf16"].map(Self::named).into())),
            ("letter".into(), Self::named("char")),
            ("wrapped".into(), Self::named("Wrapping::<i32>")),
        ];
        let numbers = Self::primitives().map(|ty| (format!("{ty}s"), ty.array(2)));
        Self::Struct("Row".into(), numbers.chain(others).collect())
    }

    /// A type that can be in a derived struct.
    pub fn random_plain(rng: &mut Rng, depth: u32) -> Self {
        let part = |rng: &mut Rng| Self::random_plain(rng, depth - 1);
        match rng.u8(..if depth == 0 { 18 } else { 27 }) {
            0 => Self::Suit,
            1 => Self::Shape,
            2 | 3 => Self::Wide(WIDE[rng.usize(..2)]),
            4..7 => Self::Library(&LIBRARY_TYPES[rng.usize(..LIBRARY_TYPES.len())]),
            18 => Self::padded(),
            19 | 20 => Self::Tuple((0..rng.u8(2..4)).map(|_| part(rng)).collect()),
            21 => Self::Option(part(rng).into()),
            22 | 23 => Self::Result(part(rng).into()),
            24.. => part(rng).array(rng.usize(1..5)),
            _ => rng.choice(Self::primitives().collect::<Vec<_>>()).expect("there are some"),
        }
    }

    pub fn is_among(&self, names: &[&str]) -> bool {
        matches!(self, Self::Primitive(name) if names.contains(name))
    }

    /// Whether the letter that stands for a type in a rule can stand for this one.
    pub fn fits(&self, letter: char) -> bool {
        match letter {
            'A' | 'B' => !matches!(self, Self::Struct(name, _) if name == "Row"),
            'P' => matches!(self, Self::Primitive(_)),
            'N' => self.fits('I') || self.fits('F'),
            'I' | 'J' => self.fits('S') || self.fits('U'),
            'S' => self.is_among(&SIGNED),
            'U' => self.is_among(&UNSIGNED),
            'W' => matches!(self, Self::Wide(_)),
            'F' => self.is_among(&FLOATS),
            'V' | 'K' | 'Q' | 'M' | 'H' | 'C' | 'R' => {
                matches!(self, Self::Library(ty) if ty.letter == letter)
            }
            'O' => "IWCR".chars().any(|it| self.fits(it)),
            'X' => "IWKR".chars().any(|it| self.fits(it)) || *self == Self::padded(),
            _ => unreachable!("no type is called {letter}"),
        }
    }

    /// The bits of a number.
    pub fn width(&self) -> u32 {
        self.to_string()[1..].parse().unwrap_or(64)
    }

    /// The number of the same width in `family`.
    pub fn twin(&self, family: &[&'static str]) -> Option<Self> {
        let named = family.iter().find(|name| name[1..] == self.to_string()[1..]);
        named.map(|name| Self::Primitive(name))
    }

    /// Each part that a place has, and how it is selected. An array's index is left as `[]`.
    pub fn parts(&self) -> Vec<(String, Self)> {
        match self {
            Self::Tuple(parts) => parts
                .iter()
                .enumerate()
                .map(|(at, part)| (format!(".{at}"), part.clone()))
                .collect(),
            Self::Struct(_, fields) => {
                fields.iter().map(|(name, ty)| (format!(".{name}"), ty.clone())).collect()
            }
            Self::Array(element, _) => vec![("[]".into(), Self::clone(element))],
            Self::Library(ty) => ty.parts(),
            _ => Vec::new(),
        }
    }

    /// Whether this type or a part of it is `wanted`.
    pub fn holds(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|(_, part)| part.holds(wanted))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(name) | Self::Wide(name) => f.write_str(name),
            Self::Tuple(parts) => {
                write!(f, "({})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Option(payload) => write!(f, "Option<{payload}>"),
            Self::Result(payload) => write!(f, "Result<{payload}, Shape>"),
            Self::Library(ty) => f.write_str(ty.name),
            Self::Shape => f.write_str("Shape"),
            Self::Struct(name, _) => f.write_str(name),
            Self::Suit => f.write_str("Suit"),
        }
    }
}
