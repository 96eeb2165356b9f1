//! PTX's fundamental types.

/// A type, with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Predicate,
    Bits(u8),
    Unsigned(u8),
    Signed(u8),
    Float(u8),
}

/// Each name is both a PTX type and the Rust type that computes for it.
macro_rules! types {
    ($($name:ident $text:literal = $ptx:expr, $rust:ty;)+) => {
        $(
            pub const $name: Type = $ptx;
            pub type $name = $rust;
        )+
        const NAMED: &[(&str, Type)] = &[$(($text, $name)),+];
    };
}

types! {
    P "pred" = Type::Predicate, bool;
    B32 "b32" = Type::Bits(32), u32;
    B64 "b64" = Type::Bits(64), u64;
    U32 "u32" = Type::Unsigned(32), u32;
    U64 "u64" = Type::Unsigned(64), u64;
    S32 "s32" = Type::Signed(32), i32;
    S64 "s64" = Type::Signed(64), i64;
    F32 "f32" = Type::Float(32), f32;
    F64 "f64" = Type::Float(64), f64;
}

/// These are known only in memory and in conversions.
const NARROW: &[(&str, Type)] = &[
    ("b8", Type::Bits(8)),
    ("u8", Type::Unsigned(8)),
    ("b16", Type::Bits(16)),
    ("u16", U16),
    ("f16", F16),
];
pub const U16: Type = Type::Unsigned(16);
pub const F16: Type = Type::Float(16);

impl Type {
    /// The type called `name`, without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        NAMED.iter().chain(NARROW).find(|(text, _)| *text == name).map(|&(_, ty)| ty)
    }

    pub fn bits(self) -> u8 {
        match self {
            Self::Predicate => 1,
            Self::Bits(bits) | Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits) => {
                bits
            }
        }
    }

    /// Whether an operand of this type may be a register declared as `register`.
    pub fn accepts(self, register: Self) -> bool {
        let is_float = |ty| matches!(ty, Self::Float(_));
        let untyped = matches!(self, Self::Bits(_)) || matches!(register, Self::Bits(_));
        self.bits() == register.bits() && (untyped || is_float(self) == is_float(register))
    }
}
