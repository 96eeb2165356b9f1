//! The code that runs in place of a marked loop.

use super::host::{self, view};
use super::nest::Nest;
use super::resolve::Resolved;
use super::table::{CastSource, Step};
use super::term::{Parameter, Typing};
use crate::directive::{Clauses, Operator};
use crate::function::{Function, Mode};
use crate::generated::{hidden, line, literally, runtime};
use crate::marker::{Marker, rewrite_markers};
use crate::region::{self, Region};
use crate::{kernel, profile};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote};

pub fn generate(
    function: &Function,
    clauses: &Clauses,
    nest: &Nest,
    resolved: &Resolved,
) -> syn::Result<TokenStream> {
    let captures = 0..resolved.captures.len();
    let arrays = captures.filter(|&capture| resolved.captures[capture].is_indexed).collect();
    let launch = Launch { function, clauses, nest, resolved, arrays, runtime: runtime(nest.span) };
    let mut code = launch.run()?;

    let (device, enabled, runtime) = (hidden("device"), hidden("enabled"), &launch.runtime);
    let offloads = function.mode == Mode::Target;
    for (number, axis) in nest.axes.iter().enumerate().rev() {
        // The serial program evaluates an inner range only if the outer loop has an iteration.
        if number + 1 < nest.axes.len() {
            let handle = &axis.handle;
            let skip =
                quote_spanned!(nest.span=> #runtime::skip_launch(#device, #enabled && #offloads));
            code = quote!(if #handle.is_empty() { #skip } else { #code });
        }
        // `match` keeps temporaries alive, as `for` does.
        for (name, value) in axis.prelude.iter().rev() {
            code = quote!(match (#value) { #name => { #code } });
        }
    }

    let (device_clause, condition) = region::placement(clauses);
    let vouching =
        clauses.independent.as_ref().map(|keyword| quote_spanned!(keyword.span()=> #keyword {}));
    if !offloads {
        code = [region::mention(&clauses.maps, None), code].into_iter().collect();
    } else if !clauses.maps.is_empty() {
        let Region { begin, end } =
            Region::new(&clauses.maps, &quote!(#device), &quote!(#enabled), nest.span);
        code = quote!(#begin #code; #end);
    }
    Ok(quote! {
        #vouching
        let (#device, #enabled): (::core::option::Option<::omp::Device>, bool) = (#device_clause, #condition);
        #code
    })
}

struct Launch<'a> {
    function: &'a Function,
    clauses: &'a Clauses,
    nest: &'a Nest,
    resolved: &'a Resolved,
    /// The captures that the access table numbers.
    arrays: Vec<usize>,
    runtime: TokenStream,
}

impl Launch<'_> {
    /// Runs the loop, once its axes are known.
    fn run(&self) -> syn::Result<TokenStream> {
        let Self { nest, resolved, runtime, .. } = self;
        let [launch, describe, placement, erased] =
            ["launch", "describe", "placement", "erased"].map(hidden);
        let reductions = &self.clauses.reductions;
        let (variables, _) = host::accumulators("variable", reductions.len());
        let (totals, total_pattern) = host::accumulators("total", reductions.len());
        let mut accumulators = quote!(#runtime::Accumulators::NONE);
        let (mut borrows, mut results) = (TokenStream::new(), TokenStream::new());
        for (number, reduction) in reductions.iter().enumerate().rev() {
            let (variable, total, place) =
                (&variables[number], &totals[number], &reduction.variable);
            let operator = self.host_operator(number);
            borrows.extend(quote_spanned!(place.span()=> let #variable = &mut #place;));
            accumulators.extend(quote_spanned!(place.span()=> .with::<#operator, _>(&*#variable)));
            results.extend(quote_spanned!(place.span()=> #runtime::accumulate::<#operator, _>(#variable, #total);));
        }

        let (kernel, place) = match self.function.mode {
            Mode::Parallel => {
                (None, quote_spanned!(nest.span=> let #placement = #launch.on_host(#accumulators);))
            }
            Mode::Target => {
                let views = resolved.captures.iter().enumerate().map(|(number, capture)| {
                    let (view, span) = (view(number), capture.written.span());
                    let view = Ident::new(&view.to_string(), view.span().located_at(span));
                    quote_spanned!(span=> #view.offloadable())
                });
                let call =
                    quote_spanned!(nest.span=> .on_target(#accumulators, #describe, #erased));
                let description = self.description()?;
                let place = quote!(let #erased = &mut [#(#views),*]; let #placement = unsafe { #launch #call };);
                (Some(quote!(let #describe = #description;)), place)
            }
        };
        let (views, numbers) = (self.views(), self.numbers(&launch));
        let arguments = host::views_and_closure(nest, resolved, reductions.len());
        let finish = quote_spanned!(nest.span=> .finish(#arguments));
        Ok(quote! {
            #kernel #borrows #views #numbers #place
            let #total_pattern = #placement #finish;
            #results
        })
    }

    fn description(&self) -> syn::Result<TokenStream> {
        let mut body = self.nest.body.clone();
        rewrite_markers(&mut body, &mut |expr| match Marker::read(expr)? {
            (Marker::Access(_), place) => Some(place.clone()),
            _ => None,
        });
        let parameter = |axis: &super::nest::Axis| -> (_, Expr) {
            let handle = &axis.handle;
            (axis.variable.clone(), parse_quote!(#handle.nth(0)))
        };
        kernel::describe_loop(
            &self.nest.axes.iter().map(parameter).collect::<Vec<_>>(),
            &body,
            self.nest.span,
        )
    }

    /// Borrows each capture for the whole launch.
    fn views(&self) -> TokenStream {
        let views = self.resolved.captures.iter().enumerate().map(|(number, capture)| {
            let (view, place, span) = (view(number), &capture.place, capture.written.span());
            let runtime = runtime(span);
            let value = if self.resolved.is_written(number) {
                quote_spanned!(span=> { use #runtime::Writable as _; #place.array_written_by_a_marked_loop() })
            } else if capture.is_indexed {
                quote_spanned!(span=> #runtime::Probe::new(&#place).indexed())
            } else {
                quote_spanned!(span=> #runtime::Probe::new(&#place).value())
            };
            quote!(let mut #view = #value;)
        });
        views.collect()
    }

    /// Declares `launch`, the runtime's `Launch`.
    fn numbers(&self, launch: &Ident) -> TokenStream {
        let (runtime, nodes) = (&self.runtime, &self.resolved.nodes);
        let shapes: Vec<_> = self.arrays.iter().map(|&capture| shape(capture)).collect();
        let levels = self.arrays.iter().map(|&capture| {
            let subscripts = |access: &super::table::Access| {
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
        let (site, device, enabled) = (self.site(), hidden("device"), hidden("enabled"));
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
        shape: ::core::default::Default::default(),
                   };
               }
    }

    fn site(&self) -> TokenStream {
        let Self { function, clauses, nest, resolved, arrays, runtime } = self;
        let table = resolved.nodes.generate(nest.axes.len(), &resolved.accesses, arrays);
        let captures = resolved.captures.iter().enumerate().map(|(number, capture)| {
            let array = literally(&arrays.iter().position(|&array| array == number));
            let (name, written) = (&capture.name, resolved.is_written(number));
            quote!(#runtime::CaptureSite { name: #name, array: ::core::option::Option::#array, written: #written, reduced: ::core::option::Option::None })
        });
        let combiners = clauses.reductions.iter().enumerate().map(|(number, reduction)| {
            if resolved.subtracted.contains(&number) {
                quote!(WrappingSum)
            } else {
                literally(&reduction.operator)
            }
        });
        let (name, independent) = (&function.name, clauses.independent.is_some());
        let unit_steps = nest.axes.iter().map(super::nest::Axis::has_unit_step);
        let floats = literally(&function.floats.max(clauses.floats));
        let (file, line) = (nest.span.file(), line(&syn::Token![for](nest.span)));
        quote!({
                   static __OMP_SITE: #runtime::Site = #runtime::Site {
                       module: ::core::module_path!(),
                       function: #name,
                       file: #file,
                       line: #line,
                       table: #table,
                       independent: #independent,
                       unit_steps: &[#(#unit_steps),*],
                       captures: &[#(#captures),*],
                       accumulators: &[#(#runtime::AccumulatorSite { combiner: #runtime::Combiner::#combiners, scanned: false }),*],
        teams: false, nowait: false,
                       floats: #runtime::FloatMode::#floats,
                       memory: #runtime::SiteMemory::new(),
                   };
                   &__OMP_SITE
               })
    }

    fn host_operator(&self, number: usize) -> TokenStream {
        let operator = self.clauses.reductions[number].operator;
        let name = literally(&operator);
        let checks = if self.resolved.subtracted.contains(&number) {
            quote!(false)
        } else {
            profile::overflow_checks()
        };
        let checks =
            matches!(operator, Operator::Sum | Operator::Product).then(|| quote!(<{ #checks }>));
        quote!(::omp::__private::host::#name #checks)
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
