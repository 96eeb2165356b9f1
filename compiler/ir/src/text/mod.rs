//! The text form of kernels. [`Kernel`](crate::Kernel)'s `FromStr` describes it.

mod mnemonic;
mod parse;
mod print;
mod tokens;

pub(crate) use print::StatementHead;
pub use tokens::ParseError;
