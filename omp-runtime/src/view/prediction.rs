//! Compares each subscript that really runs with the form that the access table predicts for it.
//!
//! The table is read from tokens, which macros, `cfg` and shadowing can make misleading. So the
//! plan's proofs about bounds and races are used only where the two agree. If they are the same
//! expression, LLVM removes the comparison.

use omp_plan::{IntType, Operator};

/// The value of a node of the access table in one iteration.
///
/// It is not an enum, because a `match` would hide the value from LLVM until after its loop passes.
#[derive(Clone, Copy)]
pub struct Predicted {
    /// Sign-extended or zero-extended to 64 bits, according to its type.
    value: u64,
    /// False if an operand is not an integer, so that the plan assumed nothing.
    is_known: bool,
    /// False if the plan assumed that this value is never used: it follows a division by zero, or
    /// the plan had the wrong type for it.
    is_reached: bool,
}

macro_rules! arithmetic {
    ($($name:ident: $ty:ty),*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name(operator: Operator, left: u64, right: u64) -> u64 {
            let (left, count, right) = (left as $ty, right as u32, right as $ty);
            let value = match operator {
                Operator::Add => left.wrapping_add(right),
                Operator::Sub => left.wrapping_sub(right),
                Operator::Mul => left.wrapping_mul(right),
                Operator::Div => left.wrapping_div(right | <$ty>::from(right == 0)),
                Operator::Rem => left.wrapping_rem(right | <$ty>::from(right == 0)),
                Operator::Shl => left.wrapping_shl(count),
                Operator::Shr => left.wrapping_shr(count),
                Operator::Min => left.min(right),
                Operator::Max => left.max(right),
            };
            value as u64
        }
    )*};
}

arithmetic!(in_u8: u8, in_u16: u16, in_u32: u32, in_u64: u64, in_usize: usize);
arithmetic!(in_i8: i8, in_i16: i16, in_i32: i32, in_i64: i64);

impl Predicted {
    #[inline(always)]
    pub fn literal(value: u64) -> Self {
        Self { value, is_known: true, is_reached: true }
    }

    #[inline(always)]
    pub fn of(value: Option<i128>) -> Self {
        Self { is_known: value.is_some(), ..Self::literal(value.unwrap_or(0) as u64) }
    }

    /// `self operator right`, in `usize`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply(self, operator: Operator, right: Self) -> Self {
        self.joined(operator, right, in_usize(operator, self.value, right.value))
    }

    /// `self operator right`, in `ty`, which is `None` if it is not an integer type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply_in(mut self, ty: Option<IntType>, operator: Operator, right: Self) -> Self {
        self.is_known &= ty.is_some();
        let IntType { bits, signed } = ty.unwrap_or(IntType::USIZE);
        let (left_value, right_value) = (self.value, right.value);
        let value = match (bits, signed) {
            (8, false) => in_u8(operator, left_value, right_value),
            (16, false) => in_u16(operator, left_value, right_value),
            (32, false) => in_u32(operator, left_value, right_value),
            (_, false) => in_u64(operator, left_value, right_value),
            (8, true) => in_i8(operator, left_value, right_value),
            (16, true) => in_i16(operator, left_value, right_value),
            (32, true) => in_i32(operator, left_value, right_value),
            (_, true) => in_i64(operator, left_value, right_value),
        };
        // Only the type's own bits tell whether a divisor is zero.
        let right = Self { value: right_value << (u64::BITS - bits), ..right };
        self.joined(operator, right, value)
    }

    /// Wraps `value`, the result of `self operator right`, with the flags that its operands give
    /// it.
    #[inline(always)]
    fn joined(self, operator: Operator, right: Self, value: u64) -> Self {
        let is_known = self.is_known & right.is_known;
        let stops = matches!(operator, Operator::Div | Operator::Rem) & (right.value == 0);
        Self {
            value,
            is_known,
            is_reached: self.is_reached & right.is_reached & !(is_known & stops),
        }
    }

    /// `self as target`, from the type `source`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cast(self, source: Option<IntType>, target: Option<IntType>) -> Self {
        match source {
            Some(_) => self.apply_in(target, Operator::Add, Self::literal(0)),
            None => Self::of(None),
        }
    }

    /// `self`, marked as contradicted if the plan `assumed` another type for an inner loop's
    /// variable than its `actual` one.
    #[inline(always)]
    pub fn if_same_type(self, actual: Option<IntType>, assumed: Option<IntType>) -> Self {
        let is_misread = actual.is_some() & assumed.is_some() & (actual != assumed);
        Self { is_reached: self.is_reached & !is_misread, ..self }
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
        match (self.is_reached, self.is_known) {
            (true, true) if self.value == actual => Agreement::Confirmed,
            (true, false) => Agreement::Unknown,
            _ => Agreement::Contradicted,
        }
    }
}

/// The predicted value of one subscript of an access, in one iteration.
#[derive(Clone, Copy)]
pub enum Prediction {
    Index(Predicted),
    /// The start, and the end unless the range is open.
    Range(Predicted, Option<Predicted>),
    /// The macro wrote both the subscript and the table from hygienic names, so they must agree.
    Generated,
    Unknown,
}

/// The elements that a subscript names.
#[derive(Clone, Copy)]
pub enum ElementSpan {
    Index(usize),
    /// The end of an inclusive range wraps, as it does in the table.
    Range(usize, Option<usize>),
}

#[derive(Clone, Copy)]
pub(super) enum Agreement {
    /// What the plan has proven holds for this subscript.
    Confirmed,
    /// The plan has assumed nothing about this subscript.
    Unknown,
    /// The subscript is not the one that the plan assumed.
    Contradicted,
}

impl Prediction {
    #[inline(always)]
    pub(super) fn compare(self, actual: ElementSpan) -> Agreement {
        use Agreement::{Confirmed, Contradicted, Unknown};
        match (self, actual) {
            (Self::Generated, _) => Confirmed,
            (Self::Unknown, _) => Unknown,
            (Self::Index(Predicted { is_known: false, is_reached: true, .. }), _) => Unknown,
            (Self::Index(first), ElementSpan::Index(actual))
            | (Self::Range(first, None), ElementSpan::Range(actual, None)) => {
                first.compare(actual as u64)
            }
            (Self::Range(start, Some(end)), ElementSpan::Range(actual_start, Some(actual_end))) => {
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
