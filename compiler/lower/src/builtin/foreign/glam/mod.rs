//! glam's functions and operators. This file turns values into operands and results back.
//!
//! `number` and `vector` have the arithmetic in which the formulas are written. The formulas are in
//! `vector_functions`, `geometry`, `quaternion`, `matrix`, `transform` and `euler`. Each serves all
//! lengths and all types of component. Where glam's SSE2 code rounds otherwise than its scalar
//! code, the formula asks [`Vector::is_sse2`].

mod assertions;
mod euler;
mod geometry;
mod matrix;
mod number;
mod quaternion;
mod shape;
mod transform;
mod vector;
mod vector_functions;

use crate::Cause;
use crate::builtin::BuiltInCall;
use crate::code::{Code, Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, RecordShape, Value};
use crate::number::{Scalar, U32};
use matrix::Matrix;
use number::{Formula, Number};
use omp_front::{Primitive, Type};
use omp_syntax::Operator;
use omp_syntax::builtin::lists;
use shape::{Instructions, Kind, Shape};
use vector::Vector;

/// The one type of glam's that is an argument, and has no shape.
const EULER_ORDER: &str = "glam::euler::EulerRot";

/// The numbers of a result, in the order of its type's description.
type Numbers<'f, 'a> = Vec<Number<'f, 'a>>;

/// An argument, as a list of numbers. A matrix's go column by column.
#[derive(Clone)]
struct Operand<'f, 'a> {
    /// `None` for a number, an array or a tuple.
    shape: Option<Shape>,
    numbers: Numbers<'f, 'a>,
}

impl<'f, 'a> Operand<'f, 'a> {
    fn of(formula: &'f Formula<'f, 'a>, value: Value<'a>) -> Flow<Self> {
        let value = value.referent(formula.frame.code)?.load()?;
        let shape = match &value {
            Value::Record(shape, _)
                if shape.user_type().is_some_and(|it| it.name == EULER_ORDER) =>
            {
                None
            }
            // Only a user's `Deref` can have made an argument of another type fit.
            Value::Record(shape, _) if let Some(record) = shape.user_type() => {
                Some(Shape::of(record).ok_or(Cause::Deref(record.name))?)
            }
            _ => None,
        };
        let is_mask = shape.is_some_and(|it| it.kind == Kind::Mask);
        let number =
            |it: Scalar<'a>| formula.number(if is_mask { it.cast(Primitive::Bool) } else { it });
        Ok(Self { shape, numbers: value.leaves()?.into_iter().map(number).collect() })
    }

    fn kind(&self) -> Option<Kind> {
        self.shape.map(|shape| shape.kind)
    }

    fn is_sse2(&self) -> bool {
        self.shape.is_some_and(Shape::is_sse2)
    }

    fn vector(&self) -> Vector<'f, 'a> {
        Vector::new(&self.numbers, self.is_sse2())
    }

    fn matrix(&self) -> Matrix<'f, 'a> {
        Matrix::new(&self.numbers, self.shape.expect("a matrix has a shape"))
    }
}

/// A call of a function of one of glam's types.
struct GlamCall<'c, 'f, 'a> {
    built_in: &'c BuiltInCall<'c, 'a>,
    name: &'c str,
    /// The type that has the function.
    owner: Shape,
    operands: Vec<Operand<'f, 'a>>,
}

impl<'f, 'a> GlamCall<'_, 'f, 'a> {
    fn number(&self, position: usize) -> Number<'f, 'a> {
        self.operands[position].numbers[0]
    }

    fn vector(&self, position: usize) -> Vector<'f, 'a> {
        self.operands[position].vector()
    }

    fn matrix(&self, position: usize) -> Matrix<'f, 'a> {
        self.operands[position].matrix()
    }

    fn unknown<T>(&self) -> Flow<T> {
        Err(self.built_in.unknown())
    }

    fn evaluate(&self) -> Flow<Numbers<'f, 'a>> {
        const REGROUPING: &str = "new from_xyzw from_array from_vec4 from_cols from_cols_array \
            from_cols_array_2d to_array to_cols_array to_cols_array_2d to_vec3 to_vec3a extend";
        let [first, ..] = &self.operands[..] else { return self.unknown() };
        let all = || self.operands.iter().flat_map(|it| it.numbers.iter().copied());
        let test = |test: fn(Number<'f, 'a>) -> Number<'f, 'a>| all().map(test);
        Ok(match (self.name, self.owner.kind) {
            ("from", _) if let Some(to) = self.result().filter(|it| it.is_matrix()) => {
                first.matrix().resized(to).numbers()
            }
            (name, _) if name == "from" || name.starts_with("as_") || lists(REGROUPING, name) => {
                all().collect()
            }
            ("from_euler", _) => self.rotation_by_euler_angles()?,
            ("to_euler", _) => self.euler_angles()?,
            ("is_finite", _) => vec![Number::all(test(Number::is_finite))],
            ("is_nan", _) => vec![Number::any(test(Number::is_nan))],
            ("abs_diff_eq", _) => {
                let pairs = first.numbers.iter().zip(&self.operands[1].numbers);
                vec![Number::all(pairs.map(|(&a, &b)| (a - b).abs().at_most(self.number(2))))]
            }
            (_, Kind::Vector | Kind::Mask) => self.of_vector()?,
            (_, Kind::Quaternion) => self.of_quaternion()?,
            (_, Kind::Matrix | Kind::Affine) => self.of_matrix()?,
        })
    }

    fn result(&self) -> Option<Shape> {
        Shape::of_type(&self.built_in.result)
    }
}

/// The value of type `ty` with these numbers, which are converted as by `as`.
fn assemble<'a>(ty: &Type, numbers: Numbers<'_, 'a>) -> Flow<Value<'a>> {
    let (leaves, kind) = (ty.leaves(), Shape::of_type(ty).map(|shape| shape.kind));
    if leaves.len() != numbers.len() {
        return Err(Stop::mismatch());
    }
    let convert = |(number, leaf): (Number<'_, 'a>, _)| match number.scalar {
        // Outside a vector of numbers, a true lane has all bits set.
        flag if (flag.ty, leaf) == (Primitive::Bool, U32) && kind != Some(Kind::Vector) => {
            -flag.cast(U32)
        }
        scalar => scalar.cast(leaf),
    };
    Value::from_leaves(ty, numbers.into_iter().zip(leaves).map(convert).collect())
}

/// Refuses types that use instructions whose order of rounding the formulas don't follow.
fn require_known_instructions(mut shapes: impl Iterator<Item = Shape>) -> Flow<()> {
    match shapes.any(|shape| shape.instructions == Instructions::Other) {
        true => Err(Stop::construct(
            "round as glam's SIMD types do on this processor",
            "turn on glam's feature `scalar-math`",
        )),
        false => Ok(()),
    }
}

/// The value of glam's type `ty` that leaves the other operand of `+` or `*` as it is.
pub fn identity<'a>(code: &'a Code, operator: Operator, ty: &Type) -> Flow<Value<'a>> {
    let shape = Shape::of_type(ty).ok_or_else(Stop::mismatch)?;
    let is_one = |position: usize| match shape.kind {
        _ if operator == Operator::Add => false,
        Kind::Vector | Kind::Mask => true,
        Kind::Quaternion => position == 3,
        Kind::Matrix | Kind::Affine => position % shape.rows == position / shape.rows,
    };
    let leaves = ty.leaves().into_iter().enumerate();
    Value::from_leaves(
        ty,
        leaves.map(|(at, ty)| code.constant(ty, 0).like(is_one(at).into())).collect(),
    )
}

/// The default of `ty`, if it is one of glam's types whose default is not zero.
pub fn default_of<'a>(code: &'a Code, ty: &Type) -> Option<Flow<Value<'a>>> {
    let kind = Shape::of_type(ty)?.kind;
    (!matches!(kind, Kind::Vector | Kind::Mask)).then(|| identity(code, Operator::Mul, ty))
}

impl<'a> Frame<'a> {
    pub(super) fn glam_function(&self, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        match call.name {
            "map" => {
                let each = |it: Scalar<'a>| self.apply(&call.value(1)?, vec![it.into()])?.scalar();
                let components = call.value(0)?.leaves()?.into_iter().map(each);
                return Value::from_leaves(&call.result, components.collect::<Flow<_>>()?);
            }
            "from_slice" | "write_to_slice" => return self.glam_slice_function(call),
            _ => {}
        }
        let formula = Formula::new(self);
        let operands = call.arguments.iter().map(|it| Operand::of(&formula, it.clone()));
        let operands = operands.collect::<Flow<Vec<_>>>()?;
        let (first, result) =
            (operands.first().and_then(|it| it.shape), Shape::of_type(&call.result));
        require_known_instructions(operands.iter().filter_map(|it| it.shape).chain(result))?;
        let is_constructor = call.name.starts_with("from_") || call.name == "select";
        let owner = if is_constructor { result } else { first.or(result) };
        let owner = owner.ok_or_else(|| call.unknown())?;
        assertions::require_none(call.name, owner.kind)?;
        let numbers = GlamCall { built_in: call, name: call.name, owner, operands }.evaluate();
        formula.finish()?;
        assemble(&call.result, numbers?)
    }

    fn glam_slice_function(&self, call: &BuiltInCall<'_, 'a>) -> Flow<Value<'a>> {
        let (code, last) = (self.code, call.arguments.len() - 1);
        let slice = call.value(last)?.referent(code)?;
        if call.name == "write_to_slice" {
            let components = call.value(0)?.leaves()?;
            let bounds = [0, components.len()].map(|it| code.usize(it).into()).into();
            let start =
                self.index(&slice, Value::Record(RecordShape::Range { inclusive: false }, bounds))?;
            let store =
                |(at, it): (usize, Scalar<'a>)| start.element(code.usize(at)).store(it.into());
            return components.into_iter().enumerate().try_for_each(store).map(|()| Value::UNIT);
        }
        let count = call.result.leaves().len();
        let text = match count {
            2 => "assertion failed: slice.len() >= 2",
            3 => "assertion failed: slice.len() >= 3",
            _ => "assertion failed: slice.len() >= 4",
        };
        self.fail_if(slice.len()?.below(count as i64), text, &[])?;
        let components = (0..count).map(|at| slice.element(code.usize(at)).load()?.scalar());
        Value::from_leaves(&call.result, components.collect::<Flow<_>>()?)
    }

    pub(super) fn glam_operator(
        &self,
        operator: Operator,
        values: &[Value<'a>],
    ) -> Flow<Value<'a>> {
        use Kind::{Affine, Matrix, Quaternion, Vector};
        let formula = Formula::new(self);
        let operands = values.iter().map(|it| Operand::of(&formula, it.clone()));
        let operands = operands.collect::<Flow<Vec<_>>>()?;
        require_known_instructions(operands.iter().filter_map(|it| it.shape))?;
        // The position of an operand that has the result's type, and the result.
        let (like, numbers) = match (operator, &operands[..]) {
            (_, [a]) => (0, a.numbers.iter().map(|it| it.unary(operator)).collect()),
            (Operator::Mul, [a, b])
                if let (Some(left), Some(right)) = (a.kind(), b.kind())
                    && left != Vector =>
            {
                let product = match (left, right) {
                    (Quaternion, Quaternion) => a.vector().compose(b.vector()).into(),
                    (Quaternion, _) => {
                        assertions::require_none("mul_vec3", Quaternion)?;
                        a.vector().turn(b.vector()).into()
                    }
                    (_, Vector) => a.matrix().apply(b.vector()).into(),
                    _ => a.matrix().product(&b.matrix()).numbers(),
                };
                (usize::from((left, right) != (Matrix, Affine)), product)
            }
            (_, [a, b]) => (usize::from(a.shape.is_none()), componentwise(operator, a, b)),
            _ => return Err(Stop::mismatch()),
        };
        formula.finish()?;
        assemble(&values[like].clone().direct()?.plain_type().ok_or_else(Stop::mismatch)?, numbers)
    }

    /// `vector[index]`.
    pub fn glam_component(&self, vector: &Place<'a>, index: Scalar<'a>) -> Flow<Place<'a>> {
        let (_, count) = vector.shape().ok_or_else(|| vector.wrong_kind())?;
        self.require_within(index, count)?;
        let mut components: Vec<_> = (0..count).map(|position| vector.field(position)).collect();
        Ok(match self.code.known(index) {
            Some(known) if known < count as u64 => components.swap_remove(known as usize),
            _ => Place::Choice(index.cast(U32), components),
        })
    }

    fn require_within(&self, index: Scalar<'a>, count: usize) -> Flow<()> {
        self.fail_if(index.at_least(count as i64), "index out of bounds", &[])
    }
}

/// Applies an operator to each pair of numbers. A single number pairs with each of the others.
fn componentwise<'f, 'a>(
    operator: Operator,
    a: &Operand<'f, 'a>,
    b: &Operand<'f, 'a>,
) -> Numbers<'f, 'a> {
    let pairs = a.numbers.iter().cycle().zip(b.numbers.iter().cycle());
    let floors = operator == Operator::Rem && (a.is_sse2() || b.is_sse2());
    let apply = |(&x, &y): (&Number<'f, 'a>, &Number<'f, 'a>)| match floors {
        true => x - (x / y).whole("floor", true) * y,
        false => x.binary(operator, y),
    };
    pairs.take(a.numbers.len().max(b.numbers.len())).map(apply).collect()
}
