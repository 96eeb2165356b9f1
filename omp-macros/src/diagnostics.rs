//! Collects errors, so that one build reports them all.

use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Diagnostics(Option<syn::Error>);

impl Diagnostics {
    /// Records an error at the user's `tokens`.
    pub fn error(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// Like [`Self::error`], unless an error with this message has been recorded.
    pub fn error_once(&mut self, tokens: impl ToTokens, message: String) {
        if self.0.iter().flatten().all(|it| it.to_string() != message) {
            self.error(tokens, message);
        }
    }

    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(errors) => errors.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// The value, or `None` once its error is recorded.
    pub fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// `value`, unless there were errors.
    pub fn finish<T>(self, value: T) -> syn::Result<T> {
        self.0.map_or(Ok(value), Err)
    }
}
