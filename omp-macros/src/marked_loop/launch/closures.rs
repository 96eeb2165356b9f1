//! Generates the views of the closures that a loop captures.

use super::LaunchGenerator;
use crate::function::Mode;
use crate::generated::hidden;
use crate::marked_loop::host::view;
use crate::variables::Callable;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl LaunchGenerator<'_> {
    /// Under `#[parallel]`, a closure is captured like any value, and must be `Sync`.
    fn is_closure(&self, capture: usize) -> bool {
        let each = &self.resolved.captures[capture];
        each.callable.is_some()
            && !each.is_indexed
            && (self.function.mode == Mode::Target || self.function.is_in_team())
    }

    /// Declares the view of a capture, if that is a closure. In a team's inner loop it never runs.
    pub(super) fn called(&self, capture: usize) -> Option<TokenStream> {
        let (runtime, view) = (&self.runtime, view(capture));
        let place = &self.resolved.captures[capture].place;
        self.is_closure(capture).then(|| {
            quote!(let #view = &#place; let #view = unsafe { #runtime::closure::Called::new(#view) };)
        })
    }

    /// The variable that gives a capture to a kernel.
    pub(super) fn offloaded(&self, capture: usize) -> Ident {
        if self.is_closure(capture) { hidden(format!("parts_{capture}")) } else { view(capture) }
    }

    /// The statements that find the closures' parts, and those that keep `placement` on one thread
    /// unless each closure can be shared.
    pub(super) fn closures(&self, placement: &Ident) -> (TokenStream, TokenStream) {
        let (mut lookups, mut sharing) = (TokenStream::new(), TokenStream::new());
        for capture in (0..self.resolved.captures.len()).filter(|&it| self.is_closure(it)) {
            let (runtime, view, parts) = (&self.runtime, view(capture), self.offloaded(capture));
            // rustc doesn't know yet what a closure of this function captures, so asking whether it
            // is `Sync` would require it to be.
            let is_sync = (self.resolved.captures[capture].callable != Some(Callable::Literal))
                .then(|| quote!(|| #runtime::Probe::new(#view.get()).is_sync()));
            lookups.extend(quote!(let mut #parts = #view.parts();));
            sharing.extend(quote!(#placement.splits_only_if(#parts.are_all_known() #is_sync);));
        }
        (lookups, sharing)
    }
}
