//! The attributes and derives of omp-offload. Programs use them through the `omp` crate.

#![forbid(unsafe_code)]
#![allow(dead_code)]

mod declare;
mod derive;
mod diagnostics;
mod kernel;
mod marker;
mod profile;
mod std_macro;

use proc_macro::TokenStream;

/// The item itself is left as it is.
#[proc_macro_attribute]
pub fn declare_target(arguments: TokenStream, item: TokenStream) -> TokenStream {
    declare::expand(arguments.into(), item.into()).into()
}

/// It implements the trait `DeviceCopy`.
#[proc_macro_derive(DeviceCopy)]
pub fn device_copy(item: TokenStream) -> TokenStream {
    derive::device_copy(item.into()).into()
}

/// Its one option is `#[omp(skip)]`.
#[proc_macro_derive(DeviceView, attributes(omp))]
pub fn device_view(item: TokenStream) -> TokenStream {
    derive::device_view(item.into()).into()
}
