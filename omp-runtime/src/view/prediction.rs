//! What the access table predicts of a subscript, compared with the subscript that really runs.
//!
//! The table is read from tokens, which macros, `cfg` and shadowing can make misleading. So a bounds
//! check is skipped, and iterations count as apart, only where the two agree. If they are the same
//! expression, the optimizer removes the comparison.

use omp_plan::{IntType, Operator};

/// The value of a node of the access table in one iteration.
#[derive(Clone, Copy)]
pub enum Predicted {
    /// Extended to 64 bits as its type is.
    Value(u64),
    /// An operand is not an integer, so the plan assumed nothing.
    Unknown,
    /// The plan assumed that a division by zero stops the iteration first.
    Unreachable,
}

macro_rules! arithmetic {
    ($($name:ident: $ty:ty),*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name(operator: Operator, left: u64, right: u64) -> Predicted {
            let (left, count, right) = (left as $ty, right as u32, right as $ty);
            let value = match operator {
                Operator::Div | Operator::Rem if right == 0 => return Predicted::Unreachable,
                Operator::Add => left.wrapping_add(right),
                Operator::Sub => left.wrapping_sub(right),
                Operator::Mul => left.wrapping_mul(right),
                Operator::Div => left.wrapping_div(right),
                Operator::Rem => left.wrapping_rem(right),
                Operator::Shl => left.wrapping_shl(count),
                Operator::Shr => left.wrapping_shr(count),
                Operator::Min => left.min(right),
                Operator::Max => left.max(right),
            };
            Predicted::Value(value as u64)
        }
    )*};
}

arithmetic!(in_u8: u8, in_u16: u16, in_u32: u32, in_u64: u64, in_usize: usize);
arithmetic!(in_i8: i8, in_i16: i16, in_i32: i32, in_i64: i64);

impl Predicted {
    #[inline(always)]
    pub fn of(value: Option<i128>) -> Self {
        match value {
            Some(value) => Self::Value(value as u64),
            None => Self::Unknown,
        }
    }

    /// `self operator right`, in `usize`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        match (self, right) {
            (Self::Value(left), Self::Value(right)) => in_usize(operator, left, right),
            (Self::Unreachable, _) | (_, Self::Unreachable) => Self::Unreachable,
            _ => Self::Unknown,
        }
    }

    /// The same in `ty`, which is `None` if it is not an integer type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply_in(self, ty: Option<IntType>, operator: Operator, right: Self) -> Self {
        let (left, right, ty) = match (self, right, ty) {
            (Self::Value(left), Self::Value(right), Some(ty)) => (left, right, ty),
            (Self::Unreachable, ..) | (_, Self::Unreachable, _) => return Self::Unreachable,
            _ => return Self::Unknown,
        };
        match (ty.bits, ty.signed) {
            (8, false) => in_u8(operator, left, right),
            (16, false) => in_u16(operator, left, right),
            (32, false) => in_u32(operator, left, right),
            (_, false) => in_u64(operator, left, right),
            (8, true) => in_i8(operator, left, right),
            (16, true) => in_i16(operator, left, right),
            (32, true) => in_i32(operator, left, right),
            (_, true) => in_i64(operator, left, right),
        }
    }

    /// `self as target`, from the type `source`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cast(self, source: Option<IntType>, target: Option<IntType>) -> Self {
        match source {
            Some(_) => self.apply_in(target, Operator::Add, Self::Value(0)),
            None => Self::Unknown,
        }
    }

    /// Panics if a bound of an inner loop, whose variable a subscript uses, is not this value.
    #[inline(always)]
    #[track_caller]
    pub fn confirm_bound(self, bound: Option<i128>) {
        if let Some(bound) = bound
            && let Agreement::Contradicted = self.compare(bound as u64)
        {
            misread();
        }
    }

    #[inline(always)]
    fn compare(self, actual: u64) -> Agreement {
        match self {
            Self::Value(value) if value == actual => Agreement::Confirmed,
            Self::Value(_) | Self::Unreachable => Agreement::Contradicted,
            Self::Unknown => Agreement::Unknown,
        }
    }
}

/// A step of an access's path in one iteration.
#[derive(Clone, Copy)]
pub enum Prediction {
    Index(Predicted),
    /// With the end, unless it is open.
    Range(Predicted, Option<Predicted>),
    /// The macro wrote both the subscript and the table, from names that only it can see.
    Generated,
    Unknown,
}

/// The elements that a subscript names.
#[derive(Clone, Copy)]
pub enum Span {
    Index(usize),
    /// The end of an inclusive range wraps, as it does in the table.
    Range(usize, Option<usize>),
}

#[derive(Clone, Copy)]
pub(super) enum Agreement {
    /// What the plan has proven holds for this subscript.
    Confirmed,
    /// The plan has proven nothing from it.
    Unknown,
    Contradicted,
}

impl Prediction {
    #[inline(always)]
    pub(super) fn compare(self, actual: Span) -> Agreement {
        use Agreement::{Confirmed, Contradicted, Unknown};
        match (self, actual) {
            (Self::Generated, _) => Confirmed,
            (Self::Unknown | Self::Index(Predicted::Unknown), _) => Unknown,
            (Self::Index(first), Span::Index(actual))
            | (Self::Range(first, None), Span::Range(actual, None)) => first.compare(actual as u64),
            (Self::Range(start, Some(end)), Span::Range(actual_start, Some(actual_end))) => {
                match (start.compare(actual_start as u64), end.compare(actual_end as u64)) {
                    (Contradicted, _) | (_, Contradicted) => Contradicted,
                    (Confirmed, Confirmed) => Confirmed,
                    _ => Unknown,
                }
            }
            _ => Contradicted,
        }
    }
}

#[cold]
#[track_caller]
pub(super) fn misread() -> ! {
    panic!(
        "omp: this is not the value that the loop's race check assumed, since a macro or an item in \
         the body changes what one of its names means; rename that, or declare it before the loop"
    )
}
