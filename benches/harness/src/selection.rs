//! Which rows to run.

/// The rows whose title contains one of some words, or all if there is no word.
#[derive(Clone, Debug, Default)]
pub struct Selection(pub Vec<String>);

impl Selection {
    /// Whether the row of this kernel and size is wanted.
    pub fn includes(&self, kernel: &str, size: &str) -> bool {
        let title = format!("{kernel}, {size}");
        self.0.is_empty() || self.0.iter().any(|word| title.contains(word))
    }
}
