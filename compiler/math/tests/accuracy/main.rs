//! Every elementary function keeps its error bound and has the special cases of C99.

mod measure;

use measure::{FORMATS, FUNCTIONS, Format, Function, Worst};
use omp_math::{double, single};

fn assert_within_bound(function: &Function, format: Format, Worst { error, arguments }: Worst) {
    let bound = match function.name {
        "remainder" => 0.0,
        "powi" => 2.0,
        // Tighter than the promise, so that a loss of accuracy shows in few samples.
        "ln" | "sin" | "cos" | "tan" | "atan2" | "sinh" | "cosh" | "tanh" | "atanh" => 1.8,
        _ => 1.5,
    };
    let result = function.evaluate(format, arguments);
    let name = function.name;
    assert!(error <= bound, "{name}{arguments:?} in {format:?} gave {result:e}, {error} ULP off");
}

fn check(function: &Function, format: Format, arguments: (f64, f64)) {
    let error = function.error(format, arguments);
    assert_within_bound(function, format, Worst { error, arguments });
}

fn special_values(format: Format) -> Vec<f64> {
    let least_normal = format.select(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE);
    let epsilon = format.select(f32::EPSILON.into(), f64::EPSILON);
    let small = [0.0, least_normal * epsilon, least_normal * (1.0 - epsilon), least_normal];
    let middle = [0.5, 1.0 - epsilon / 2.0, 1.0, 1.0 + epsilon, 2.0, 2.5, 3.0, 5.0, 6.0, 2000.0];
    let greatest = format.select(f32::MAX.into(), f64::MAX);
    let large = [2.0 / epsilon - 1.0, 2.0 / epsilon, greatest, f64::INFINITY, f64::NAN];
    [&small[..], &middle, &large].concat().into_iter().flat_map(|x| [x, -x]).collect()
}

#[test]
fn errors_stay_within_the_bound() {
    for function in &FUNCTIONS {
        for format in FORMATS {
            let samples = format.select(50_000, 12_000);
            assert_within_bound(function, format, function.worst(format, samples));
        }
    }
}

#[test]
fn special_cases_match_the_host() {
    for format in FORMATS {
        let values = special_values(format);
        for function in &FUNCTIONS {
            let seconds = if function.is_binary { &values[..] } else { &[1.0] };
            for (x, y) in values.iter().flat_map(|&x| seconds.iter().map(move |&y| (x, y))) {
                check(function, format, (x, y));
                let expected = format.round((function.host)(x, y));
                if expected == 0.0 || expected.is_infinite() || x == 0.0 || x.is_infinite() {
                    let result = function.evaluate(format, (x, y));
                    let is_same = result == expected || result.is_nan() && expected.is_nan();
                    assert!(is_same, "{}({x:e}, {y:e}) gave {result:e}", function.name);
                }
            }
        }
    }
}

#[test]
fn angles_nearest_to_a_multiple_of_half_pi() {
    let hardest = [16_367_173.0 * 2f64.powi(72), 6_381_956_970_095_103.0 * 2f64.powi(797)];
    for function in FUNCTIONS.iter().filter(|f| ["sin", "cos", "tan"].contains(&f.name)) {
        for (format, angle) in FORMATS.into_iter().zip(hardest) {
            assert!(angle.cos().abs() < 2e-9);
            check(function, format, (angle, 1.0));
        }
    }
}

#[test]
fn sin_cos_is_sin_and_cos() {
    for x in (-40..40).map(|i| f64::from(i).powi(7) / 64.0) {
        assert_eq!(double::sin_cos(x), (double::sin(x), double::cos(x)));
        let x = x as f32;
        assert_eq!(single::sin_cos(x), (single::sin(x), single::cos(x)));
    }
}

#[test]
fn whole_results_are_exact() {
    let expect = |name: &str, arguments: (f64, f64), expected: f64| {
        let function = FUNCTIONS.iter().find(|function| function.name == name).unwrap();
        let values = [arguments.0, arguments.1, expected];
        for format in FORMATS.into_iter().filter(|f| values.iter().all(|&x| f.round(x) == x)) {
            let result = function.evaluate(format, arguments);
            assert_eq!(result, expected, "{name}{arguments:?} in {format:?}");
        }
    };
    for n in (-1074..1024).map(f64::from) {
        expect("exp2", (n, 1.0), n.exp2());
        expect("log2", (n.exp2(), 1.0), n);
        expect("powf", (2.0, n), n.exp2());
        expect("cbrt", (n * n * n, 1.0), n);
        expect("hypot", (3.0 * n, 4.0 * n), 5.0 * n.abs());
    }
    for base in 2..100u64 {
        for n in 0..=(1u64 << 53).ilog(base) {
            let (power, base, n) = (base.pow(n) as f64, base as f64, f64::from(n));
            expect("powf", (base, n), power);
            expect("powi", (base, n), power);
            expect("log", (power, base), n);
            if base == 10.0 {
                expect("log10", (power, 1.0), n);
            }
        }
    }
}
