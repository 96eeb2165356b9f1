//! Why a run stops.

/// A failure of the benchmark.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{contender} got {row} wrong: {cause}")]
    Wrong { row: String, contender: String, cause: String },
    #[error("these rows had wrong results, and are left out: {}", .0.join(", "))]
    WrongRows(Vec<String>),
    #[error("the {peer} peer is not available: {cause}")]
    Peer { peer: String, cause: String },
    #[error("there is no device; install a GPU's driver, or leave out --device")]
    NoDevice,
    #[error("{path} can't be written: {cause}")]
    Write { path: String, cause: std::io::Error },
    #[error("{0}")]
    Usage(String),
}
