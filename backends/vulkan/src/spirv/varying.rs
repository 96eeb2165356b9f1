//! Finds uniform loads and makes them look non-uniform, for
//! [`hide_uniform_loads`](super::Target::hide_uniform_loads).

use super::Emitter;
use omp_ir::{Address, Kernel, Op, Query, Statement, Type, Value, Variable, visit};
use rspirv::spirv::{self, BuiltIn, MemorySemantics, Scope, StorageClass, Word};
use std::collections::HashSet;

impl Emitter<'_> {
    /// An `I64` zero that the driver believes to differ between lanes.
    pub(super) fn hidden_zero(&mut self) -> Word {
        let module = &mut self.module;
        let varying = if self.kernel.team_size > 1 {
            module.coordinate(BuiltIn::LocalInvocationId, 0)
        } else {
            // In a team of one the thread number is constant, so use an atomic's result, which a
            // driver never treats as uniform.
            let word = module.ty(Type::I32);
            let pointer = module.variable(StorageClass::Workgroup, word, None);
            let [scope, relaxed, one] =
                [Scope::Workgroup as u32, MemorySemantics::RELAXED.bits(), 1]
                    .map(|it| module.i32(it));
            module.op(spirv::Op::AtomicIAdd, Type::I32, &[pointer, scope, relaxed, one])
        };
        // A launch is one-dimensional, so this coordinate is zero, but the driver can't know.
        let zero = module.coordinate(BuiltIn::WorkgroupId, 1);
        let zero = module.op(spirv::Op::BitwiseAnd, Type::I32, &[varying, zero]);
        module.op(spirv::Op::UConvert, Type::I64, &[zero])
    }
}

/// The offsets of the buffer loads that the driver might prove to be the same in all lanes.
pub fn uniform_offsets(kernel: &Kernel) -> HashSet<Value> {
    let mut uniform_variables = HashSet::<Variable>::new();
    loop {
        let (mut varying, mut assigned, mut offsets) =
            <(HashSet<_>, HashSet<_>, HashSet<_>)>::default();
        let known = uniform_variables.len();
        visit(&kernel.body, &mut |statement| match *statement {
            Statement::Let(value, op) => {
                let varies = match op {
                    Op::Query(query) => {
                        kernel.team_size > 1 && matches!(query, Query::Thread | Query::Lane)
                    }
                    Op::Get(it) => assigned.contains(&it) && !uniform_variables.contains(&it),
                    // The driver may fold the condition, so a select is sure to vary only if both
                    // of its arms do.
                    Op::Select(_, a, b) => varying.contains(&a) && varying.contains(&b),
                    _ => op.operands().any(|operand| varying.contains(&operand)),
                };
                varying.extend(varies.then_some(value));
                if let (Op::Load(Address::Buffer { offset, .. }), false) = (op, varies) {
                    offsets.insert(offset);
                }
            }
            Statement::Set(variable, value) => {
                assigned.insert(variable);
                uniform_variables.extend((!varying.contains(&value)).then_some(variable));
            }
            _ => {}
        });
        if uniform_variables.len() == known {
            return offsets;
        }
    }
}
