//! Tests a device's float arithmetic before the first kernel that uses floats is loaded.
//!
//! WGSL promises neither a rounding mode nor infinities, and wgpu leaves fast math on in Metal and
//! DX12. The emitted code works around that, and this probe checks the result on the real device.

use crate::queue::WgpuQueue;
use crate::wgsl;
use omp_backend::{Dispatch, Pointer, Queue, Result};
use omp_ir::*;
use std::mem::MaybeUninit;

/// Whether `kernel` uses floats, and so needs the probe to pass.
pub fn concerns(kernel: &Kernel) -> bool {
    kernel.values.iter().any(|(_, value)| value.0.is_float())
}

/// Describes the first operation that the device gets wrong, if any. `edit` lets a test corrupt the
/// probe's WGSL.
pub fn find_fault(queue: &WgpuQueue, edit: fn(&str) -> String) -> Result<Option<String>> {
    let mut probe = FloatProbe::new();
    probe.try_floats(Type::F32, f32::EPSILON.into(), f32::MAX.into());
    if queue.target.capabilities.f64 {
        probe.try_floats(Type::F64, f64::EPSILON, f64::MAX);
    }
    let kernel = probe.builder.finish();
    let source = edit(&wgsl::print(&kernel, &queue.target)?);
    let words = run(queue, &kernel.name, &source, probe.results.len())?;
    let canonical = |it: Constant| match it.ty.is_float() {
        true => Constant::from_float(it.ty, it.float()),
        false => it,
    };
    Ok(probe.results.into_iter().zip(words).find_map(|((what, expected), word)| {
        let actual = canonical(Constant::new(expected.ty, word));
        (actual != canonical(expected)).then(|| format!("{what} gave {actual}, not {expected}"))
    }))
}

/// Runs the probe on one thread, and returns the `count` words that it stores.
fn run(queue: &WgpuQueue, name: &str, source: &str, count: usize) -> Result<Vec<u64>> {
    // SAFETY: `source` is the WGSL of the probe, a valid kernel of straight-line code.
    let program = unsafe { queue.load_source(name, source) }?;
    let allocation = queue.allocate((8 * count).next_multiple_of(256) as u64)?;
    let (start, mut bytes) =
        (Pointer { allocation, offset: 0 }, vec![MaybeUninit::new(0); 8 * count]);
    // SAFETY: the probe stores only `count` words, which fit the allocation, and nothing else uses
    // that allocation before or after it is freed. `bytes` starts initialized, and the download
    // writes only initialized bytes.
    let bytes = unsafe {
        let launch = Dispatch { program, teams: 1, buffers: &[start], arguments: &[] };
        let result = queue.launch(launch).and_then(|()| queue.download(&mut bytes, start));
        queue.free(allocation);
        result.map(|()| bytes.assume_init_ref())?
    };
    Ok(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
}

/// The probe kernel under construction, and the expected result of each of its operations.
struct FloatProbe {
    builder: Builder,
    buffer: Buffer,
    results: Vec<(String, Constant)>,
}

/// An IR value, and the constant that it should equal.
type ExpectedValue = (Value, Constant);

impl FloatProbe {
    fn new() -> Self {
        let mut builder = Builder::new("float_probe", 1);
        Self { buffer: builder.buffer("results", true), builder, results: Vec::new() }
    }

    /// Adds the tests for one float type. Every operand is a literal, since constants invite the
    /// most compiler rewrites.
    fn try_floats(&mut self, ty: Type, epsilon: f64, max: f64) {
        use Binary::{FAdd, FMul, FSub};
        let (above_one, infinity) = (1.0 + epsilon, f64::INFINITY);
        let singles = [
            // Ties that must round to even, in both directions.
            (FAdd, 1.0, epsilon / 2.0),
            (FAdd, above_one, epsilon / 2.0),
            (FMul, above_one, 1.5),
            (FMul, -1.0 - 3.0 * epsilon, 1.5),
            (FMul, max, 2.0),
            (FMul, infinity, 0.0),
            (FSub, infinity, infinity),
            (FAdd, -0.0, 0.0),
            (FMul, -1.0, 0.0),
        ];
        for (op, a, b) in singles {
            let [a, b] = [a, b].map(|it| self.literal(Constant::from_float(ty, it)));
            self.binary(op, a, b);
        }
        let [x, minus_square, large] = [above_one, -1.0 - 2.0 * epsilon, 1e6]
            .map(|it| self.literal(Constant::from_float(ty, it)));
        // Fusing would change the first pair, and reassociating the second.
        let square = self.binary(FMul, x, x);
        self.binary(FAdd, square, minus_square);
        let sum = self.binary(FAdd, x, large);
        self.binary(FSub, sum, large);
        for tie in [(1 << 24) + 1, (1 << 24) + 3, !(1 << 24) - 1] {
            for op in [Convert::SignedToFloat, Convert::UnsignedToFloat] {
                let tie = self.literal(Constant::new(Type::I32, tie));
                self.record(format!("{op} {}", tie.1), Op::Convert(op, tie.0, ty), &[tie]);
            }
        }
    }

    fn literal(&mut self, constant: Constant) -> ExpectedValue {
        (self.builder.op(Op::Constant(constant)), constant)
    }

    fn binary(&mut self, op: Binary, a: ExpectedValue, b: ExpectedValue) -> ExpectedValue {
        self.record(format!("{op} {}, {}", a.1, b.1), Op::Binary(op, a.0, b.0), &[a, b])
    }

    fn record(&mut self, what: String, op: Op, operands: &[ExpectedValue]) -> ExpectedValue {
        let known = |value| operands.iter().find(|it| it.0 == value).expect("it is an operand").1;
        let expected = evaluate(&op, known).and_then(|it| it.ok()).expect("it is defined");
        let (value, offset) =
            (self.builder.op(op), self.builder.i64(8 * self.results.len() as u64));
        let cell = if expected.ty == Type::F32 { Cell::F32 } else { Cell::F64 };
        let address = Address::Buffer { buffer: self.buffer, offset, cell };
        self.builder.push(Statement::Store(address, value));
        self.results.push((format!("{} {what}", expected.ty), expected));
        (value, expected)
    }
}
