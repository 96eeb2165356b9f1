//! The operators of the `reduction` and `scan` clauses.

/// The operator of a reduction or a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Combiner {
    Sum,
    Product,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    All,
    Any,
    /// The type's own `Reduce::combine`.
    User,
}

impl Combiner {
    /// Every operator. Stored syntax names one by its position here.
    pub const ALL: [Self; 10] = {
        use Combiner::*;
        [Sum, Product, Min, Max, BitAnd, BitOr, BitXor, All, Any, User]
    };

    /// Its position in [`Self::ALL`].
    pub fn number(self) -> usize {
        Self::ALL.iter().position(|&combiner| combiner == self).expect("all are listed")
    }

    /// How a clause spells it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Sum => "+",
            Self::Product => "*",
            Self::Min => "min",
            Self::Max => "max",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::All => "&&",
            Self::Any => "||",
            Self::User => "combine",
        }
    }

    /// Whether an update calls it as a method.
    pub fn is_method(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::User)
    }
}
