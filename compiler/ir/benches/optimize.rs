//! The optimizer's time on kernels like a simple front end's: `cargo bench -p omp-ir`.

use omp_ir::*;
use std::time::Instant;

fn main() {
    println!("statements    after   best time");
    for calls in [10, 40, 1_000, 10_000] {
        let kernel = inlined_calls(calls);
        let mut best = (f64::INFINITY, 0);
        for _ in 0..(2_000 / calls).max(5) {
            let (mut copy, start) = (kernel.clone(), Instant::now());
            passes::optimize(&mut copy);
            best = (start.elapsed().as_secs_f64().min(best.0), size(&copy));
        }
        println!("{:>10} {:>8} {:>8.3} ms", size(&kernel), best.1, best.0 * 1e3);
    }
}

fn size(kernel: &Kernel) -> usize {
    let mut statements = 0;
    visit(&kernel.body, &mut |_| statements += 1);
    statements
}

/// A loop of calls, each with bindings, a bounds check, a load and an early return.
fn inlined_calls(calls: u64) -> Kernel {
    let mut k = Builder::new("calls", 64);
    let (buffer, len, exit) = (k.buffer("data", true), k.argument(), k.label());
    let mut previous = k.variable(Type::I64);
    let body = k.block(|k| {
        for call in 0..calls {
            let (binding, result, done) = (k.variable(Type::I64), k.variable(Type::I64), k.label());
            let argument = k.get(previous);
            let body = k.block(|k| {
                k.set(binding, argument);
                let x = k.get(binding);
                let index = k.binary_with(Binary::Add, x, call);
                let outside = k.compare(Compare::LeU, len, index);
                k.break_if(outside, exit);
                let offset = k.binary_with(Binary::Mul, index, 8);
                let address = Address::Buffer { buffer, offset, cell: Cell::I64 };
                let loaded = k.op(Op::Load(address));
                k.push(Statement::Store(address, x));
                let small = k.compare(Compare::LtU, loaded, x);
                k.when(small, |k| {
                    k.set(result, loaded);
                    k.push(Statement::Break(done));
                });
                k.set(result, index);
                k.push(Statement::Break(done));
            });
            k.push(Statement::Block(done, body));
            previous = result;
        }
    });
    k.push(Statement::Loop(exit, body));
    k.finish()
}
