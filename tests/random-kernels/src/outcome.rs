//! What one run of a kernel gives, and when two runs agree.

use crate::{Function, Row};
use std::iter;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once};

/// The arguments of a kernel.
#[derive(Clone)]
pub struct Arguments {
    /// For each iteration, the row that it reads, and the first value of the one that it writes.
    pub iterations: Vec<(Row, Row)>,
    pub table: [Row; 2],
    pub fixed: Row,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub message: String,
    /// `None` in std, which gives some panics a line of its own.
    pub line: Option<u32>,
}

/// The written rows and what the function gave, or the panics with the message that reached it.
pub type Outcome = Result<(Vec<Row>, String), Vec<Panic>>;

/// A host loop panics on any of its threads, and only the payload reaches the caller.
static PANICS: Mutex<Vec<Panic>> = Mutex::new(Vec::new());

fn record_panics() {
    panic::set_hook(Box::new(|info| {
        let message = info.payload_as_str().unwrap_or_default().to_owned();
        let location = info.location().filter(|at| !at.file().contains("/library/"));
        PANICS.lock().unwrap().push(Panic { message, line: location.map(|at| at.line()) });
    }));
}

/// What `work` gives, or the panics with the message that reached the caller.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Vec<Panic>> {
    static HOOK: Once = Once::new();
    HOOK.call_once(record_panics);
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        PANICS.lock().unwrap().drain(..).filter(|it| it.message == message).collect()
    })
}

impl Arguments {
    pub fn pass_to(&self, function: Function) -> Outcome {
        let (rows, mut out): (Vec<_>, Vec<_>) = self.iterations.iter().copied().unzip();
        let mut fixed = self.fixed;
        let results = catch(|| function(&rows, &mut out, &self.table, &mut fixed))?;
        Ok((out, results))
    }

    /// Says how `marked` differs from `serial`. `Debug` prints all NaNs alike, and tells zeros apart.
    pub fn compare(&self, marked: &Outcome, serial: &Outcome) -> Result<(), String> {
        match (marked, serial) {
            (Ok((_, marked)), Ok((_, serial))) if marked != serial => {
                let same = iter::zip(marked.bytes(), serial.bytes()).take_while(|(a, b)| a == b);
                let start = same.count().saturating_sub(100);
                let [marked, serial] = [marked, serial].map(|text| &text[start..]);
                Err(format!("the results differ\n  marked: {marked:.200}\n  serial: {serial:.200}"))
            }
            (Ok((marked, _)), Ok((serial, _))) => {
                let differs = |&at: &usize| !marked[at].is_same(serial[at]);
                let Some(at) = (0..serial.len()).find(differs) else { return Ok(()) };
                let [marked, serial] = [marked, serial].map(|rows| format!("{:?}", rows[at]));
                let fields = marked.split("], ").zip(serial.split("], "));
                let (marked, serial) = fields.into_iter().find(|(a, b)| a != b).unwrap_or_default();
                Err(format!(
                    "row {at} differs\n  marked: {marked}\n  serial: {serial}\n  \
                     its iteration: {:?}\n  fixed: {:?}\n  table: {:?}",
                    self.iterations[at], self.fixed, self.table
                ))
            }
            (Err(marked), Err(serial)) if marked.iter().any(|it| it.agrees_with(&serial[0])) => {
                Ok(())
            }
            _ => {
                let [marked, serial] = [marked, serial].map(|it| it.as_ref().err());
                Err(format!("the panics differ\n  marked: {marked:?}\n  serial: {serial:?}"))
            }
        }
    }
}

impl Panic {
    /// rustc lays out a long assertion's text in lines, which adds spaces and a struct's last comma.
    /// It keeps the `r#` of a name only in a macro's arguments.
    fn agrees_with(&self, serial: &Self) -> bool {
        let words = |it: &Self| {
            it.message.replace(char::is_whitespace, "").replace(",}", "}").replace("r#", "")
        };
        words(self) == words(serial) && (serial.line.is_none() || self.line == serial.line)
    }
}

#[test]
fn only_the_layout_of_a_quoted_condition_may_differ() {
    let at = |line, message: &str| Panic { message: message.into(), line: Some(line) };
    let serial = at(9, "assertion failed: p ==\n    (Point {\n        x: 1,\n    })");
    assert!(at(9, "assertion failed: p == (Point { x: 1 })").agrees_with(&serial));
    assert!(!at(9, "assertion failed: p == (Point { x: 2 })").agrees_with(&serial));
    assert!(!at(8, "assertion failed: p == (Point { x: 1 })").agrees_with(&serial));
}
