//! What only a run of the loop knows.

use super::Launch;
use crate::generated::{hidden, runtime};
use crate::marked_loop::host::view;
use crate::marked_loop::table::{Access, CastSource, Step};
use crate::marked_loop::term::{Parameter, Typing};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

impl Launch<'_> {
    /// Declares `launch`, the runtime's `Launch`.
    pub(super) fn numbers(&self, launch: &Ident) -> TokenStream {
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
        let parameters = nodes.parameters.iter().map(|parameter| match parameter {
            Parameter::Length(capture) => {
                let shape = shape(*capture);
                quote!(#shape.length())
            }
            other => {
                let probe = probe(other);
                quote!(#probe.integer())
            }
        });
        let cast_sources = nodes.cast_sources.iter().map(|source| {
            let probe = match source {
                CastSource::Unknown => return quote!(::core::option::Option::None),
                CastSource::Literal => quote!(#runtime::Probe::new(&0i64)),
                CastSource::Like(Typing::Parameter(parameter)) => probe(parameter),
                CastSource::Like(Typing::Named(ty)) => quote!(#runtime::Probe::new(&(0 as #ty))),
                CastSource::Like(Typing::Axis(axis)) => {
                    let handle = &self.nest.axes[*axis].handle;
                    quote!(#runtime::Probe::new(&#handle.nth(0)))
                }
            };
            quote!(#probe.integer_type())
        });
        let handles: Vec<_> = self.nest.axes.iter().map(|axis| &axis.handle).collect();
        let (site, [device, enabled, shape]) =
            (self.site(), ["device", "enabled", "shape"].map(hidden));
        quote! {
            #(let #shapes = #levels;)*
            let #launch = #runtime::Launch {
                site: #site,
                numbers: ::omp::__private::table::Numbers {
                    axes: &[#(#handles.planned()),*],
                    parameters: &[#(#parameters),*],
                    cast_sources: &[#(#cast_sources),*],
                    shapes: &[#(#shapes.lengths()),*],
                },
                axis_types: &[#(#handles.int_type()),*],
                device: #device,
                enabled: #enabled,
                shape: #shape,
            };
        }
    }

    /// The runtime's `Shape`.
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
            quote!(Some(#runtime::Schedule::#kind #chunk))
        });
        let num_teams = count("num_teams", &clauses.num_teams);
        let thread_limit = count("thread_limit", &clauses.thread_limit);
        let num_threads = count("num_threads", &clauses.num_threads);
        quote!(#runtime::Shape {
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

/// The runtime's `Probe` of a parameter, or of a value of its type.
fn probe(parameter: &Parameter) -> TokenStream {
    let runtime = runtime(Span::call_site());
    match parameter {
        Parameter::Capture(capture) => {
            let view = view(*capture);
            quote!(#runtime::Probe::new(#view.get()))
        }
        Parameter::Length(_) => quote!(#runtime::Probe::new(&0usize)),
        Parameter::Item(path) => quote!(#runtime::Probe::new(&#path)),
    }
}
