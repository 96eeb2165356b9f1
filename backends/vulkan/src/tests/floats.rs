//! Expressions that would simplify if floats were real numbers.

use super::*;
use omp_ir::{Binary, Compare, Statement, Unary};

const SPECIAL: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 2.0, f64::INFINITY, -f64::INFINITY, f64::NAN];

/// Each value comes with what the host makes of it, for every special `x`. All of these are exact
/// in either type.
type Tracked = (Value, [f64; 8]);
type Arithmetic = fn(f64, f64) -> f64;
type Relation = fn(&f64, &f64) -> bool;

fn constant(b: &mut Builder, ty: Type, x: f64) -> Tracked {
    let bits = if ty == Type::F32 { (x as f32).to_bits().into() } else { x.to_bits() };
    (b.constant(ty, bits), [x; 8])
}

fn pairwise(a: Tracked, b: Tracked, host: impl Fn(f64, f64) -> f64) -> [f64; 8] {
    std::array::from_fn(|index| host(a.1[index], b.1[index]))
}

fn expressions(b: &mut Builder, ty: Type, x: Tracked, opponent: Tracked) -> Vec<(String, Tracked)> {
    let mut all = Vec::new();
    for (order, (left, right)) in [("x, y", (x, opponent)), ("y, x", (opponent, x))] {
        let arithmetic: [(_, Arithmetic); 4] = [
            (Binary::FAdd, |a, b| a + b),
            (Binary::FSub, |a, b| a - b),
            (Binary::FMul, |a, b| a * b),
            (Binary::ApproxDiv, |a, b| a / b),
        ];
        for (op, host) in arithmetic {
            let value = b.binary(op, left.0, right.0);
            all.push((format!("{op} {order}"), (value, pairwise(left, right, host))));
        }
        let comparisons: [(_, Relation); 4] = [
            (Compare::FEq, f64::eq),
            (Compare::FNe, f64::ne),
            (Compare::FLt, f64::lt),
            (Compare::FLe, f64::le),
        ];
        for (op, host) in comparisons {
            let holds = b.compare(op, left.0, right.0);
            let fails = b.unary(Unary::Not, holds);
            let [zero, one] = [0.0, 1.0].map(|x| constant(b, ty, x).0);
            let expected = pairwise(left, right, |a, b| u8::from(host(&a, &b)).into());
            all.push((format!("{op} {order}"), (b.select(fails, zero, one), expected)));
        }
    }
    all
}

/// The second operands, whose value or tie to `x` the driver's optimizer can find out.
fn opponents(b: &mut Builder, ty: Type, x: Tracked) -> Vec<Tracked> {
    let mut all = vec![x, (b.unary(Unary::FNeg, x.0), x.1.map(|x| -x))];
    all.extend([0.0, -0.0, 1.0, f64::INFINITY, f64::NAN].map(|y| constant(b, ty, y)));
    let unset = b.variable(ty);
    all.push((b.get(unset), [0.0; 8]));
    let any = b.op(Op::Query(Query::Thread));
    let none = b.binary(Binary::Sub, any, any);
    all.push((b.convert(Convert::UnsignedToFloat, none, ty), [0.0; 8]));
    all
}

#[test]
fn special_values_survive_operands_that_the_driver_knows() {
    on_devices(|adapter| {
        let rig = Rig::new(adapter);
        let types = [(Type::F32, Cell::F32), (Type::F64, Cell::F64)];
        for &(ty, cell) in &types[..1 + usize::from(adapter.info.capabilities.f64)] {
            let encode =
                |x: f64| if ty == Type::F32 { (x as f32).to_bits().into() } else { x.to_bits() };
            let decode = |bits| {
                if ty == Type::F32 {
                    f32::from_bits(bits as u32).into()
                } else {
                    f64::from_bits(bits)
                }
            };

            let mut b = Builder::new("folds", 8);
            let (input, output) = (b.buffer("x", false), b.buffer("results", true));
            let thread = thread(&mut b);
            let address = word(&mut b, input, thread, cell);
            let x = (b.op(Op::Load(address)), SPECIAL);
            let mut expected = Vec::new();
            for y in opponents(&mut b, ty, x) {
                for (name, (value, answers)) in expressions(&mut b, ty, x, y) {
                    let index = b.binary_with(Binary::Add, thread, expected.len() as u64);
                    let address = word(&mut b, output, index, cell);
                    b.push(Statement::Store(address, value));
                    let case = |i| format!("{ty} {name} with x = {:?}, y = {:?}", x.1[i], y.1[i]);
                    expected.extend((0..8).map(|i: usize| (case(i), answers[i])));
                }
            }

            let (input, output) = (rig.zeroed(64), rig.zeroed(8 * expected.len()));
            rig.write(input, SPECIAL.map(|x| u64::to_le_bytes(encode(x))).as_flattened());
            rig.launch(rig.load(&b.finish()), &[input, output], &[]);
            let results = rig.words(output, expected.len()).into_iter().map(decode);
            let wrong: Vec<_> = (expected.iter().zip(results))
                .filter(|((_, want), got)| format!("{want:?}") != format!("{got:?}"))
                .map(|((case, want), got)| format!("{case} gave {got:?}, not {want:?}"))
                .collect();
            assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong.join("\n"));
        }
    });
}
