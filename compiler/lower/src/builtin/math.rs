//! Float operations that are one instruction on some devices, and the library's code on others.

use crate::code::{Flow, Stop};
use crate::language::{CodeOrigin, Frame};
use crate::memory::Value;
use crate::number::Scalar;
use crate::{Cause, FloatMode, Request};
use omp_front::Primitive;
use omp_ir::{Binary, Fusion, Op, Unary};
use omp_syntax::Operator;
use omp_syntax::builtin::PLAIN_POWERS;
use std::f64::consts::{LN_2, LOG2_E, LOG10_2};

fn mul_add<'a>(fusion: Fusion, a: Scalar<'a>, b: Scalar<'a>, c: Scalar<'a>) -> Scalar<'a> {
    a.code.op(a.ty, Op::MulAdd(fusion, a.id, b.id, c.id))
}

impl<'a> Frame<'a> {
    pub fn float_arithmetic(
        &self,
        operator: Operator,
        a: Scalar<'a>,
        b: Scalar<'a>,
    ) -> Flow<Scalar<'a>> {
        let contracts = self.floats() != FloatMode::Exact;
        let factors = |product: Scalar<'a>| {
            self.kernel.products.borrow().get(&product.id).copied().filter(|_| contracts)
        };
        Ok(match (operator, factors(a), factors(b)) {
            (Operator::Add, Some([x, y]), _) => mul_add(Fusion::Either, x, y, b),
            (Operator::Add, _, Some([x, y])) => mul_add(Fusion::Either, x, y, a),
            (Operator::Add, ..) => a + b,
            (Operator::Sub, Some([x, y]), _) => mul_add(Fusion::Either, x, y, -b),
            (Operator::Sub, _, Some([x, y])) => mul_add(Fusion::Either, -x, y, a),
            (Operator::Sub, ..) => a - b,
            (Operator::Mul, ..) => {
                let product = a * b;
                self.kernel.products.borrow_mut().insert(product.id, [a, b]);
                product
            }
            (Operator::Div, ..) => self.divide(a, b)?,
            (Operator::Rem, ..) => {
                self.library("remainder", CodeOrigin::Library, &[a, b])?.scalar()?
            }
            _ => return Err(Stop::mismatch()),
        })
    }

    fn is_fast(&self, x: Scalar<'a>) -> bool {
        self.floats() == FloatMode::Fast && x.ty == Primitive::F32
    }

    pub(super) fn divide(&self, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Scalar<'a>> {
        if self.origin == CodeOrigin::Refinement || self.is_fast(a) {
            Ok(a.binary(Binary::ApproxDiv, b))
        } else if self.kernel.request.capabilities.exact_division {
            Ok(a.binary(Binary::FDiv, b))
        } else {
            self.refined(["divide", "fused_divide"], &[a, b])
        }
    }

    pub(super) fn sqrt(&self, x: Scalar<'a>) -> Flow<Scalar<'a>> {
        if self.origin == CodeOrigin::Refinement || self.is_fast(x) {
            Ok(x.unary(Unary::ApproxSqrt))
        } else if self.kernel.request.capabilities.exact_sqrt {
            Ok(x.unary(Unary::Sqrt))
        } else {
            self.refined(["sqrt", "fused_sqrt"], &[x])
        }
    }

    /// The library's exact form of an instruction, without and with a fused multiply-add.
    fn refined(&self, names: [&str; 2], operands: &[Scalar<'a>]) -> Flow<Scalar<'a>> {
        let name = names[usize::from(self.kernel.request.capabilities.fused_mul_add)];
        self.library(name, CodeOrigin::Refinement, operands)?.scalar()
    }

    pub(super) fn mul_add(&self, a: Scalar<'a>, b: Scalar<'a>, c: Scalar<'a>) -> Flow<Scalar<'a>> {
        if self.kernel.request.capabilities.fused_mul_add {
            Ok(mul_add(Fusion::Fused, a, b, c))
        } else if self.floats() == FloatMode::Fast {
            Ok(mul_add(Fusion::Either, a, b, c))
        } else {
            self.library("mul_add", CodeOrigin::Library, &[a, b, c])?.scalar()
        }
    }

    /// One of std's elementary functions.
    pub(super) fn elementary(&self, name: &str, arguments: &[Scalar<'a>]) -> Flow<Value<'a>> {
        let x = arguments[0];
        let power = arguments.get(1).filter(|_| name == "powi").and_then(|&it| self.code.known(it));
        if !power.is_some_and(|it| PLAIN_POWERS.contains(&it)) {
            self.kernel.uses_own_math.set(true);
        }
        let has_instructions = self.kernel.request.capabilities.approximate_functions;
        match (self.is_fast(x) && has_instructions).then(|| approximation(name, x)).flatten() {
            Some(result) => Ok(result),
            None => self.library(name, CodeOrigin::Library, arguments),
        }
    }

    fn library(&self, name: &str, origin: CodeOrigin, arguments: &[Scalar<'a>]) -> Flow<Value<'a>> {
        let Request { library, capabilities, .. } = self.kernel.request;
        let floats =
            if capabilities.approximate_functions { FloatMode::Exact } else { self.floats() };
        let found = library(name, arguments[0].ty, floats);
        let describe = found.ok_or_else(|| Cause::Method(name.to_owned()))?;
        self.enter(describe, origin, name)?.run(arguments.iter().map(|&it| it.into()).collect())
    }
}

/// The function `name` in terms of the hardware's approximate instructions, if it has such a form.
fn approximation<'a>(name: &str, x: Scalar<'a>) -> Option<Value<'a>> {
    let (sin, cos) = (|| x.unary(Unary::ApproxSin), || x.unary(Unary::ApproxCos));
    Some(Value::Scalar(match name {
        "exp2" => x.unary(Unary::ApproxExp2),
        "exp" => (x * x.float(LOG2_E)).unary(Unary::ApproxExp2),
        "log2" => x.unary(Unary::ApproxLog2),
        "ln" => x.unary(Unary::ApproxLog2) * x.float(LN_2),
        "log10" => x.unary(Unary::ApproxLog2) * x.float(LOG10_2),
        "sin" => sin(),
        "cos" => cos(),
        "tan" => sin().binary(Binary::ApproxDiv, cos()),
        "sin_cos" => return Some(Value::pair(sin(), cos())),
        _ => return None,
    }))
}
