//! The benchmark's own checks and arithmetic. No time is asserted.

use omp_benchmark::{Contest, Effort, OURS, Outputs, Report, Row, host};

#[test]
fn the_rust_contenders_agree_on_every_kernel() {
    let rows = host::check().unwrap();
    assert_eq!(rows.len(), 18);
    assert!(rows.iter().all(|row| row.seconds.len() == 3));
}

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
    assert!(read("report.md").contains("by geometric mean: 2.00"));
    assert!(read("report.svg").contains(">a &lt; b, large<"));
}
