//! The attributes and derives of omp-offload. Programs use them through the `omp` crate.

#![forbid(unsafe_code)]

mod declare;
mod derive;
mod diagnostics;
mod directive;
mod exits;
mod function;
#[cfg(test)]
mod fuzz;
mod generated;
mod generic;
mod host_code;
mod kernel;
mod kernels;
mod lazy_adaptors;
mod library;
mod marked_closure;
mod marked_loop;
mod marker;
mod place;
mod precedence;
mod profile;
mod raw_names;
mod region;
mod spans;
mod std_macro;
mod strided;
mod variables;
#[cfg(test)]
mod worked_loop;

use function::Mode;
use proc_macro::TokenStream;

/// The options of `#[target]` are `contract` and `fast_math`.
#[proc_macro_attribute]
pub fn target(options: TokenStream, item: TokenStream) -> TokenStream {
    library::respelled(function::expand(Mode::Target, options.into(), item.into())).into()
}

/// `#[parallel]` takes the options of `#[target]`, so that either can replace the other.
#[proc_macro_attribute]
pub fn parallel(options: TokenStream, item: TokenStream) -> TokenStream {
    library::respelled(function::expand(Mode::Parallel, options.into(), item.into())).into()
}

/// The only option of `#[declare_target]` is `module`.
#[proc_macro_attribute]
pub fn declare_target(arguments: TokenStream, item: TokenStream) -> TokenStream {
    library::respelled(declare::expand(arguments.into(), item.into())).into()
}

/// The derive implements the trait `DeviceCopy`.
#[proc_macro_derive(DeviceCopy)]
pub fn device_copy(item: TokenStream) -> TokenStream {
    library::respelled(derive::device_copy(item.into())).into()
}

/// The derive's only option is `#[omp(skip)]`, on a field.
#[proc_macro_derive(DeviceView, attributes(omp))]
pub fn device_view(item: TokenStream) -> TokenStream {
    library::respelled(derive::device_view(item.into())).into()
}

macro_rules! directives {
    ($($name:ident)*) => {$(
        /// This directive must be inside a function that has `#[target]` or `#[parallel]`.
        #[proc_macro_attribute]
        pub fn $name(_: TokenStream, _: TokenStream) -> TokenStream {
            directive::without_function(stringify!($name)).into()
        }
    )*};
}

// `#[target]` and `#[parallel]` consume their directives, so these macros run only to report that
// the function has neither.
directives!(parallel_for teams_distribute target_data kernels serial atomic);
