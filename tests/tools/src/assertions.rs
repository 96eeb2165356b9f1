//! Assertions about messages.

use std::panic::{self, AssertUnwindSafe};

/// Asserts that `text` contains all of `parts`.
#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in: {text}");
}

/// Asserts that `work` panics with a message that contains all of `parts`.
#[track_caller]
pub fn assert_panics<R>(parts: &[&str], work: impl FnOnce() -> R) {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err().expect("this should panic");
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(payload.downcast_ref::<&str>().copied());
    assert_mentions(message.expect("it has a message"), parts);
}
