//! The functions of vectors and masks that rearrange components, or treat each alike.

use super::number::Number;
use super::vector::Vector;
use super::{GlamCall, Numbers};
use crate::builtin::BuiltInCall;
use crate::code::Flow;
use crate::number::U32;
use omp_front::Type;
use omp_syntax::builtin::{lists, with_policy};

/// The methods that apply std's method of the same name to each component.
const AS_IN_STD: &str =
    "abs signum copysign div_euclid rem_euclid exp exp2 ln log2 powf sqrt sin cos recip mul_add";

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    pub(super) fn of_vector(&self) -> Flow<Numbers<'f, 'a>> {
        let (v, other) = (self.vector(0), || self.vector(1));
        let axes = |name: &str| name.chars().map(|it| "xyzw".find(it)).collect::<Option<Vec<_>>>();
        let saturate = |it: Vector<'f, 'a>| it.clamp(it.splat(0.0), it.splat(1.0));
        let whole = |name| v.map(|it| it.whole(name, v.is_sse2));
        let vector = match self.name {
            name if let Some(axes) = axes(name) => {
                return Ok(axes.iter().map(|&at| v[at]).collect());
            }
            name if let Some(axis) = name.strip_prefix("with_").and_then(axes) => {
                v.build(|at| if at == axis[0] { self.number(1) } else { v[at] })
            }
            name if lists(AS_IN_STD, name) || with_policy(name).is_some() => {
                return self.as_in_std(name);
            }
            "splat" => return Ok(vec![v[0]; self.owner.rows]),
            "truncate" => v.truncated(v.len() - 1),
            "select" => v.build(|at| v[at].select(other()[at], self.vector(2)[at])),
            "min" => v.zip(other(), Number::lesser),
            "max" => v.zip(other(), Number::greater),
            "clamp" => v.clamp(other(), self.vector(2)),
            "saturate" => saturate(v),
            "cmpeq" => v.zip(other(), Number::equals),
            "cmpne" => v.zip(other(), Number::differs),
            "cmplt" => v.zip(other(), Number::below),
            "cmple" => v.zip(other(), Number::at_most),
            "cmpgt" => v.zip(other(), Number::above),
            "cmpge" => v.zip(other(), Number::at_least),
            "is_finite_mask" => v.map(Number::is_finite),
            "is_nan_mask" => v.map(Number::is_nan),
            "is_negative_mask" => v.map(Number::has_sign),
            "sin_cos" => {
                let (sines, cosines): (Vec<_>, Vec<_>) = v.iter().map(|it| it.sin_cos()).unzip();
                return Ok([sines, cosines].concat());
            }
            "floor" | "ceil" | "trunc" | "round" => whole(self.name),
            "fract" => v - whole("trunc"),
            "fract_gl" => v - whole("floor"),
            "step" => v.zip(other(), |edge, x| x.below(edge).select(x.like(0.0), 1.0)),
            "smoothstep" => {
                let t = saturate((v - other()) / (self.vector(2) - other()));
                t * t * (t.splat(3.0) - t * 2.0)
            }
            "lerp" => v.lerp(other(), self.number(2)),
            "midpoint" => (v + other()) * 0.5,
            _ => {
                return self
                    .summary()
                    .transpose()
                    .map_or_else(|| self.geometry(), |it| Ok(vec![it?]));
            }
        };
        Ok(vector.into())
    }

    /// The result, if the function gives one number for all components.
    fn summary(&self) -> Flow<Option<Number<'f, 'a>>> {
        let v = self.vector(0);
        let bitmask = |flags: Vector<'f, 'a>| {
            let bit = |at: usize| flags[at].with(flags[at].scalar.cast(U32) << at as i64);
            Number::any((0..flags.len()).map(bit))
        };
        let distances = || Flow::Ok(Vector::new(&self.as_in_std("abs_diff")?, false));
        Ok(Some(match self.name {
            "any" => v.fold(|a, b| a | b),
            "all" => v.fold(|a, b| a & b),
            "bitmask" => bitmask(v),
            "is_negative_bitmask" => bitmask(v.map(Number::has_sign)),
            "test" => self.chosen(v.iter().map(|&it| Vector::new(&[it], false)).collect())?[0],
            "min_element" => v.fold_in_pairs(Number::lesser),
            "max_element" => v.fold_in_pairs(Number::greater),
            "min_position" => position(v, Number::below, Number::at_most),
            "max_position" => position(v, Number::above, Number::at_least),
            // SSE2 code adds a zero in place of a missing component.
            "element_sum" if v.is_sse2 && v.len() == 3 => (v[0] + v[1]) + (v[2] + 0.0),
            "element_sum" if v.is_sse2 => v.fold_in_pairs(|a, b| a + b),
            "element_sum" => v.fold(|a, b| a + b),
            "element_product" if v.is_sse2 => v.fold_in_pairs(|a, b| a * b),
            "element_product" => v.fold(|a, b| a * b),
            "manhattan_distance" => distances()?.fold(|a, b| a + b),
            "chebyshev_distance" => distances()?.fold(Number::greater),
            _ => return Ok(None),
        }))
    }

    /// The choice at the index that follows the receiver.
    pub(super) fn chosen(&self, choices: Vec<Vector<'f, 'a>>) -> Flow<Vector<'f, 'a>> {
        let index = self.number(1);
        index.frame().require_within(index.scalar, choices.len())?;
        let choose = |other, (at, choice): (i64, &Vector<'f, 'a>)| {
            choice.or_else(index.with(index.scalar.equals(at)), other)
        };
        Ok((1..).zip(&choices[1..]).fold(choices[0], choose))
    }

    /// Calls std's method `name` on each component, with those of the other operands.
    pub(super) fn as_in_std(&self, name: &str) -> Flow<Numbers<'f, 'a>> {
        let each = |(at, x): (usize, &Number<'f, 'a>)| {
            let others = self.operands[1..].iter().map(|it| it.numbers[at % it.numbers.len()]);
            let arguments = others.map(|it| it.scalar.into()).collect();
            let result = Type::Primitive(x.scalar.ty);
            let call = BuiltInCall { name, arguments, result, ..*self.built_in };
            Ok(x.with(x.frame().number_method(x.scalar, &call)?.scalar()?))
        };
        self.operands[0].numbers.iter().enumerate().map(each).collect()
    }
}

type Comparison<'f, 'a> = fn(Number<'f, 'a>, Number<'f, 'a>) -> Number<'f, 'a>;

/// The position of the first component that no other `beats`. Of two, the first must `hold`
/// against the second, which differs for NaN.
fn position<'f, 'a>(
    v: Vector<'f, 'a>,
    beats: Comparison<'f, 'a>,
    holds: Comparison<'f, 'a>,
) -> Number<'f, 'a> {
    let index = |at| v[0].with(v[0].scalar.code.usize(at));
    if let [x, y] = v[..] {
        return holds(x, y).select(index(0), index(1));
    }
    let step = |(best, found), at: usize| {
        let wins = beats(v[at], best);
        (wins.select(v[at], best), wins.select(index(at), found))
    };
    (1..v.len()).fold((v[0], index(0)), step).1
}
