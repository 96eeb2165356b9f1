//! Accumulators: one for each thread, combined in a fixed order into one for each team.

use crate::code::{Code, Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{Memory, Place, Region, Value};
use crate::number::{IntegerOp, Scalar, U32, U64};
use crate::{BufferRole, Combiner, MAX_ITERATIONS, Reduction, Request};
use omp_front::{Primitive, Type};
use omp_ir::{Address, Array, Op, Query, Space, Statement};

/// No subgroup has more lanes than this.
const MAX_SUBGROUP_SIZE: u32 = 128;

pub fn accumulators<'a>(code: &'a Code, request: &Request<'_>) -> Flow<Vec<Place<'a>>> {
    let accumulator = |reduction: &Reduction| {
        let Type::Primitive(ty) = reduction.ty else {
            return Err(Stop::construct("reduce a value of this type", "reduce each number in it"));
        };
        Value::from(identity(reduction.combiner, code.constant(ty, 0))).temporary(code)
    };
    request.reductions.iter().map(accumulator).collect()
}

fn identity(combiner: Combiner, zero: Scalar<'_>) -> Scalar<'_> {
    match combiner {
        Combiner::Sum | Combiner::WrappingSum => -zero,
        Combiner::Product => zero.like(1),
        Combiner::Min | Combiner::Max if zero.is_float() => zero.float(f64::NAN),
        Combiner::Min => zero.greatest(),
        Combiner::Max => zero.least(),
        Combiner::BitAnd | Combiner::All => !zero,
        Combiner::BitOr | Combiner::BitXor | Combiner::Any | Combiner::User => zero,
    }
}

/// Has each team store its combined accumulators. Every thread gets here, even after a fault.
pub fn combine(frame: &Frame<'_>) -> Flow<()> {
    let (code, kernel) = (frame.code, &frame.kernel);
    let reductions = kernel.request.reductions;
    if reductions.is_empty() {
        return Ok(());
    }
    let region = Region::Buffer(kernel.inputs.buffer(BufferRole::Partials, "partials", true));
    let partials = Memory::start(code, region, Type::Primitive(U64));
    let first = query(code, Query::Team).cast(U64) * reductions.len() as i64;
    let scratch = code.array(Space::Team, omp_ir::Type::I64, kernel.request.team_size());
    for (number, (reduction, accumulator)) in (0..).zip(reductions.iter().zip(&kernel.accumulators))
    {
        if number > 0 {
            code.push(Statement::Barrier);
        }
        let total = Register::holding(accumulator.load()?.scalar()?);
        let team = Team { frame, combiner: reduction.combiner, scratch, total };
        if kernel.request.capabilities.subgroups {
            team.by_subgroups()?
        } else {
            team.by_tree()?
        }
        code.when(query(code, Query::Thread).equals(0), || {
            partials.advanced(first + number).write(total.get().word());
            Ok(())
        })?;
    }
    Ok(())
}

fn query(code: &Code, query: Query) -> Scalar<'_> {
    code.op(U32, Op::Query(query))
}

/// Combines one accumulator of each thread into thread 0's `total`.
struct Team<'f, 'a> {
    frame: &'f Frame<'a>,
    combiner: Combiner,
    /// A word for each thread.
    scratch: Array,
    total: Register<'a>,
}

impl<'a> Team<'_, 'a> {
    fn by_subgroups(&self) -> Flow<()> {
        let code = self.frame.code;
        let size = query(code, Query::SubgroupSize);
        for mask in (0..MAX_SUBGROUP_SIZE.ilog2()).map(|bit| 1 << bit) {
            code.when(size.above(i64::from(mask)), || {
                self.absorb(shuffled(self.total.get(), mask))
            })?;
        }
        code.when(query(code, Query::Lane).equals(0), || {
            self.publish(query(code, Query::Subgroup))
        })?;
        code.push(Statement::Barrier);
        code.when(query(code, Query::Thread).equals(0), || {
            let threads = size.like(self.frame.kernel.request.team_size().into());
            self.total.set(self.published(size.like(0)));
            code.count(size.like(1), threads.divided_by(size).0, |it| {
                self.absorb(self.published(it))
            })
        })
    }

    fn by_tree(&self) -> Flow<()> {
        let code = self.frame.code;
        let thread = query(code, Query::Thread);
        // In each round, the upper half of the threads that are left hands over to the lower.
        for half in (0..self.frame.kernel.request.team_size().ilog2()).rev().map(|bit| 1 << bit) {
            code.when((thread - half).below(half), || self.publish(thread))?;
            code.push(Statement::Barrier);
            code.when(thread.below(half), || self.absorb(self.published(thread + half)))?;
        }
        Ok(())
    }

    fn publish(&self, index: Scalar<'a>) -> Flow<()> {
        let address = Address::Array { array: self.scratch, index: index.id };
        self.frame.code.push(Statement::Store(address, self.total.get().word().id));
        Ok(())
    }

    fn published(&self, index: Scalar<'a>) -> Scalar<'a> {
        let address = Address::Array { array: self.scratch, index: index.id };
        self.frame.code.op(U64, Op::Load(address)).reinterpret(self.total.ty())
    }

    fn absorb(&self, other: Scalar<'a>) -> Flow<()> {
        let mine = self.total.get();
        let checked = self.frame.checks_overflow() && !mine.is_float();
        self.total.set(match self.combiner {
            Combiner::Sum if checked => self.checked(IntegerOp::Add, mine, other)?,
            Combiner::Product if checked => self.checked(IntegerOp::Mul, mine, other)?,
            Combiner::Sum | Combiner::WrappingSum => mine + other,
            Combiner::Product => mine * other,
            Combiner::Min => mine.min(other),
            Combiner::Max => mine.max(other),
            Combiner::BitAnd | Combiner::All => mine & other,
            Combiner::BitOr | Combiner::Any => mine | other,
            Combiner::BitXor => mine ^ other,
            Combiner::User => return Err(Stop::mismatch()),
        });
        Ok(())
    }

    /// An overflow counts as later than every iteration, and the thread goes on to the barriers.
    fn checked(&self, op: IntegerOp, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Scalar<'a>> {
        let (frame, result) = (self.frame, op.overflowing(a, b)?);
        frame.code.when(result.overflows, || {
            let site = frame.kernel.reports.number(frame.site(op.overflow_message(), &[]))?;
            frame.kernel.reports.record(0, frame.code.constant(U64, MAX_ITERATIONS), site);
            Ok(())
        })?;
        Ok(result.wrapped)
    }
}

/// The value of the lane numbered `lane ^ mask`.
fn shuffled(value: Scalar<'_>, mask: u32) -> Scalar<'_> {
    let shuffle = |half: Scalar<'_>| value.code.op(U32, Op::ShuffleXor { value: half.id, mask });
    match value.ty {
        Primitive::F64 | Primitive::Int { bits: 64, .. } => {
            Scalar::from_halves(value.halves().map(shuffle), value.ty)
        }
        ty => shuffle(value.word().cast(U32)).reinterpret(ty),
    }
}
