//! A peer's code, loaded into this process.

use crate::Error;

/// The functions of one peer.
pub struct Library {
    /// The peer's name, which heads its column.
    pub peer: String,
    /// Never unloaded, since the runtime's threads live on.
    loaded: &'static libloading::Library,
}

impl Library {
    pub(super) fn new(peer: String, loaded: libloading::Library) -> Self {
        Self { peer, loaded: Box::leak(Box::new(loaded)) }
    }

    /// Looks up a function, which stays valid until the process ends.
    ///
    /// # Safety
    /// `F` is a function pointer, and is cast to the function's own type before any call.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, Error> {
        // SAFETY: our caller guarantees the type, and the library is never unloaded.
        let symbol = unsafe { self.loaded.get::<F>(name) };
        symbol.map(|function| *function).map_err(|cause| Error::Peer {
            peer: self.peer.clone(),
            cause: format!("it has no function `{name}`: {cause}"),
        })
    }
}
