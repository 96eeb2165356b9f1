//! The benchmark's own checks and arithmetic. No time is asserted.

use omp_harness::{Compared, Contest, Effort, FAST_MATH, OURS, Outputs, Report, Row};

struct Answer(u32);

impl Outputs for Answer {
    fn spoil(&mut self) {
        self.0 = 0;
    }

    fn verify(&mut self) -> Result<(), String> {
        if self.0 == 42 { Ok(()) } else { Err(format!("it is {}", self.0)) }
    }
}

#[test]
fn a_contender_that_does_nothing_is_caught() {
    let mut contest = Contest::new("the answer", "1", Answer(0));
    contest.enter(OURS, |answer| answer.0 = 42);
    contest.enter("idler", |_| ());
    let error = contest.run(Effort::CHECK).unwrap_err();
    assert_eq!(error.to_string(), "idler got the answer, 1 wrong: it is 0");
}

#[test]
fn a_report_compares_with_each_rows_fastest_peer_and_averages_the_kernels() {
    let row = |size: &str, seconds: [f64; 3]| Row {
        kernel: "a < b".into(),
        size: size.into(),
        seconds: [OURS, "one", "two"].map(String::from).into_iter().zip(seconds).collect(),
        is_transfer: size == "upload",
    };
    let rows = vec![
        row("small", [1e-6, 8e-6, 9e-6]),
        row("large", [2e-3, 5e-3, 1e-3]),
        row("upload", [1e-6, 2e-4, 2e-4]),
    ];
    let folder = tempfile::tempdir().unwrap();
    Report { title: "Title".into(), rows }.write(folder.path(), "report").unwrap();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("report.md").contains("| a < b | small | 1.00 | 8.00 | 9.00 | 8.00 |"));
    assert!(read("report.md").contains("mean: 2.00. The worst is 0.50 (a < b, large)."));
    assert!(read("report.svg").contains(">a &lt; b, large<"));
}

#[test]
fn fast_math_is_no_peer_and_has_its_own_summary() {
    let row = |kernel: &str, seconds: &[(&str, f64)]| Row {
        kernel: kernel.into(),
        size: "1".into(),
        seconds: seconds.iter().map(|&(name, seconds)| (name.into(), seconds)).collect(),
        is_transfer: false,
    };
    let rows = vec![
        row("add", &[(OURS, 1e-6), ("peer", 1e-6)]),
        row("exp", &[(OURS, 16e-6), (FAST_MATH, 1e-6), ("peer", 4e-6)]),
    ];
    let expected = "Title. Times are in microseconds.

| Kernel | Size | omp-offload | with fast_math | peer | Speedup | Speedup with fast_math |
|---|---|--:|--:|--:|--:|--:|
| add | 1 | 1.00 |  | 1.00 | 1.00 |  |
| exp | 1 | 16.0 | 1.00 | 4.00 | 0.25 | 4.00 |

The kernels' speedup over the fastest peer, by geometric mean: 0.50. The worst is 0.25 (exp, 1).
With fast_math where there is math, by geometric mean: 2.00. The worst is 1.00 (add, 1).
";
    assert_eq!(Report { title: "Title".into(), rows }.to_string(), expected);
}

#[test]
fn an_exact_comparison_tells_the_zeros_apart() {
    let mut outputs = Compared::exactly(vec![1.0f32, 0.0]);
    assert_eq!(outputs.verify(), Ok(()));
    outputs.actual[1] = -0.0;
    assert_eq!(outputs.verify(), Err("[1] is -0.0, not 0.0".into()));
}

#[test]
fn a_tolerance_is_a_part_of_the_largest_result_and_admits_no_nan() {
    let mut outputs = Compared::within(0.25, vec![1.0f32, -8.0]);
    for (first, is_right) in [(3.0, true), (3.5, false), (f32::NAN, false)] {
        outputs.actual[0] = first;
        assert_eq!(outputs.verify().is_ok(), is_right, "{first}");
    }
}

#[test]
fn spoiling_changes_every_element_whatever_is_expected() {
    let expected = vec![0, 1, 0x7f, u8::MAX];
    let mut outputs = Compared::exactly(expected.clone());
    outputs.spoil();
    assert!(outputs.actual.iter().zip(&expected).all(|(actual, expected)| actual != expected));
}
