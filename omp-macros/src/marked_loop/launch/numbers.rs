//! Generates the values that are known only at run time: bounds, lengths, parameters and clauses.

use super::LaunchGenerator;
use crate::generated::{hidden, runtime};
use crate::marked_loop::host::{HostClosure, prediction, view};
use crate::marked_loop::table::{Access, Step};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

impl LaunchGenerator<'_> {
    /// Declares `launch`, the runtime's `Launch`.
    pub(super) fn numbers(&self, launch: &Ident, closure: &HostClosure) -> TokenStream {
        let (runtime, nodes) = (&self.runtime, &self.resolved.nodes);
        let shapes: Vec<_> = self.arrays.iter().map(|&capture| shape(capture)).collect();
        let levels = self.arrays.iter().map(|&capture| {
            let subscripts = |access: &Access| {
                access.path.iter().take_while(|step| matches!(step, Step::Subscript(..))).count()
            };
            let depth = self.resolved.accesses_of(capture).map(subscripts).max().unwrap_or(0);
            let (view, inner) = (view(capture), (1..depth).map(|_| quote!(.inner())));
            quote!(#view.shape() #(#inner)*)
        });
        let parameters = prediction::parameters(self.resolved, quote!(current_integer));
        let cast_sources = prediction::cast_sources(self.nest, self.resolved);
        let opaque = self.arrays.iter().map(|&capture| &closure.opaque[capture]);
        let (declarations, conversions) = (&closure.declarations, &nodes.conversions);
        let handles: Vec<_> = self.nest.axes.iter().map(|axis| &axis.handle).collect();
        let (site, [device, enabled, shape]) =
            (self.site(), ["device", "enabled", "shape"].map(hidden));
        quote! {
            #(if false {
                let of_std = &<::core::primitive::#conversions as ::core::convert::From<_>>::from;
                ::omp::__private::front::witness::same_function(&#conversions::from, of_std)(false);
            })*
            #declarations
            #(let #shapes = #levels;)*
            let #launch = #runtime::Launch {
                site: #site,
                numbers: ::omp::__private::table::Numbers {
                    axes: &[#(#handles.planned()),*],
                    parameters: &[#(#parameters),*],
                    cast_sources: &[#(#cast_sources),*],
                    shapes: &[#(#shapes.lengths()),*],
                    opaque: &[#(#opaque),*],
                },
                axis_types: &[#(#handles.int_type()),*],
                device: #device,
                enabled: #enabled,
                shape: #shape,
            };
        }
    }

    /// The runtime's `ShapeClauses`.
    pub(super) fn shape(&self) -> TokenStream {
        let (clauses, runtime) = (self.clauses, &self.runtime);
        let count = |clause: &str, value: &Option<Expr>| match value {
            Some(value) => {
                let runtime = self::runtime(value.span());
                quote_spanned!(value.span()=> #runtime::positive(#clause, #value))
            }
            None => quote!(::core::option::Option::None),
        };
        let schedule = clauses.schedule.as_ref().map_or(quote!(None), |schedule| {
            let (kind, chunk) = (&schedule.kind, count("schedule", &schedule.chunk));
            let chunk = (kind != "Runtime").then(|| quote!((#chunk)));
            quote!(Some(#runtime::ScheduleKind::#kind #chunk))
        });
        let num_teams = count("num_teams", &clauses.num_teams);
        let thread_limit = count("thread_limit", &clauses.thread_limit);
        let num_threads = count("num_threads", &clauses.num_threads);
        quote!(#runtime::ShapeClauses {
            num_teams: #num_teams,
            thread_limit: #thread_limit,
            num_threads: #num_threads,
            schedule: ::core::option::Option::#schedule,
        })
    }
}

fn shape(capture: usize) -> Ident {
    hidden(format!("shape_{capture}"))
}
