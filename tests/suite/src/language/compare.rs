//! Runs one function in a kernel and in a serial loop, and compares results and panics.

use crate::case::catch;
use std::collections::HashSet;
use std::fmt::Debug;

/// Checks a `#[declare_target]` function of one argument on each of the inputs.
macro_rules! agrees {
    ($function:ident: $input:ty => $output:ty, $inputs:expr) => {{
        #[omp::target]
        fn offloaded(inputs: &[$input], outputs: &mut [$output]) {
            #[parallel_for]
            for i in 0..inputs.len() {
                outputs[i] = $function(inputs[i]);
            }
        }
        $crate::language::compare::compare($function, offloaded, $inputs)
    }};
}

/// Checks each expression in the list, as the closure's body, on each of the inputs. They share one
/// kernel, which picks by number.
macro_rules! each_agrees {
    ($inputs:expr, |$pattern:tt: $input:ty| -> $output:ty { [$($case:expr),+ $(,)?] }) => {{
        #[omp::declare_target]
        fn pick((mut number, $pattern): (usize, $input)) -> $output {
            $(
                if number == 0 {
                    return $case;
                }
                number -= 1;
            )+
            unreachable!("{number} past the last case")
        }
        let cases = 0..[$(stringify!($case)),+].len();
        let inputs = cases.flat_map(|number| $inputs.into_iter().map(move |input| (number, input)));
        agrees!(pick: (usize, $input) => $output, inputs)
    }};
}

/// Results are compared as text, so that NaN equals NaN and the zeros differ.
pub fn compare<I: Copy + Debug, O: Clone + Debug + Default>(
    serial: fn(I) -> O,
    offloaded: fn(&[I], &mut [O]),
    inputs: impl IntoIterator<Item = I>,
) {
    let (mut passing, mut failing) = (Vec::new(), Vec::new());
    for input in inputs {
        match catch(|| serial(input)) {
            Ok(_) => passing.push(input),
            Err(panic) => failing.push((input, panic)),
        }
    }
    assert!(!passing.is_empty(), "every input panics");
    let mut outputs = vec![O::default(); passing.len()];
    offloaded(&passing, &mut outputs);
    for (&input, output) in passing.iter().zip(&outputs) {
        assert_eq!(format!("{output:?}"), format!("{:?}", serial(input)), "for {input:?}");
    }

    let mut seen = HashSet::new();
    for (input, expected) in &failing {
        if seen.insert((expected.message.replace(char::is_numeric, ""), &expected.location)) {
            // A later iteration fails too, and must not be the one that is reported. Its message
            // differs, since that is all that tells `catch` which thread's panic it has.
            let later = failing.iter().find(|(_, other)| other.message != expected.message);
            let inputs = [passing[0], *input, later.map_or(*input, |(later, _)| *later)];
            let found = catch(|| offloaded(&inputs, &mut vec![O::default(); inputs.len()]));
            let found = found.err().unwrap_or_else(|| panic!("no panic for {input:?}"));
            assert_eq!(found.message, expected.message, "for {input:?}");
            // Some of std's methods panic at a line of their own, which kernels don't know.
            if expected.location.starts_with("suite") {
                assert_eq!(found.location, expected.location, "for {input:?}");
            }
        }
    }
}

/// Every pair of a first and a second value.
pub fn pairs<A: Copy, B: Copy>(first: &[A], second: &[B]) -> Vec<(A, B)> {
    first.iter().flat_map(|&a| second.iter().map(move |&b| (a, b))).collect()
}
