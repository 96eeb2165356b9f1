//! Generates the code that replaces a marked loop: it builds the runtime's `Launch` and finishes
//! it.

mod closures;
mod description;
mod inspection;
mod numbers;
mod site;
mod source;

use crate::kernel::gates;
use crate::spans::at;
use crate::strided::is_near_ndarray;
use crate::variables::Holding;
pub use inspection::is_inspected;

use super::host::{self, view};
use super::nest::Nest;
use super::resolve::{Held, Resolved};
use super::split::Split;
use super::{Analysis, Team};
use crate::directive::Clauses;
use crate::directive::CombinerSyntax;
use crate::function::{Function, Mode};
use crate::generated::{hidden, located, runtime};
use crate::region::{self, Region};
use crate::{host_code, profile};
use omp_syntax::Combiner;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

/// An analyzed loop. Each file of this module adds the methods for one part of the generated code.
struct LaunchGenerator<'a> {
    function: &'a Function,
    clauses: &'a Clauses,
    nest: &'a Nest,
    resolved: &'a Resolved,
    team: Option<&'a Team>,
    /// The numbers of the indexed captures. A position in this list is an array's number in the
    /// table.
    arrays: Vec<usize>,
    runtime: TokenStream,
}

pub fn generate(
    function: &Function,
    analysis: &Analysis,
    team: Option<&Team>,
) -> syn::Result<TokenStream> {
    let Analysis { clauses, nest, resolved } = analysis;
    let captures = 0..resolved.captures.len();
    let arrays = captures.filter(|&capture| resolved.captures[capture].is_indexed).collect();
    let launch = LaunchGenerator {
        function,
        clauses,
        nest,
        resolved,
        team,
        arrays,
        runtime: runtime(nest.span),
    };
    let mut code = launch.run(analysis)?;

    let [device, enabled, shape] = ["device", "enabled", "shape"].map(hidden);
    let (offloads, runtime) = (function.mode == Mode::Target, &launch.runtime);
    for (number, axis) in nest.axes.iter().enumerate().rev() {
        // The serial program evaluates an inner range only if the outer loop has an iteration.
        if number + 1 < nest.axes.len() {
            let handle = &axis.handle;
            let skip =
                quote_spanned!(nest.span=> #runtime::skip_launch(#device, #enabled && #offloads));
            code = quote!(if #handle.is_empty() { #skip } else { #code });
        }
        code = super::collapse::evaluate(&nest.axes[..=number], resolved, code);
    }

    if !offloads {
        code = [region::mention(&clauses.maps, None), code].into_iter().collect();
    } else if !clauses.maps.is_empty() {
        let Region { begin, exits, wait } =
            Region::new(&clauses.maps, &quote!(#device), &quote!(#enabled), nest.span);
        let wait = (!clauses.nowait).then_some(wait);
        code = quote!(#begin #code; #exits #wait);
    }
    let ((device_clause, condition), shape_clauses) = (region::placement(clauses), launch.shape());
    let vouching =
        clauses.vouching.as_ref().map(|keyword| quote_spanned!(keyword.span()=> #keyword {}));
    let prologue = host_code::launch::prologue(function);
    Ok(quote! {
        use ::omp::__private::{items::{Open as _, Unopenable as _}, runtime::{capture_checks::*, traversed::*}};
        #prologue
        #vouching
        let #device: ::core::option::Option<#runtime::Device> = #device_clause;
        let #enabled: bool = #condition;
        let #shape = #shape_clauses;
        #code
    })
}

impl LaunchGenerator<'_> {
    /// The code that runs the loop, once its axes have been evaluated.
    fn run(&self, analysis: &Analysis) -> syn::Result<TokenStream> {
        let Self { nest, resolved, runtime, clauses, .. } = self;
        let [launch, describe, accumulators, placement, erased] =
            ["launch", "describe", "accumulators", "placement", "erased"].map(hidden);
        let count = clauses.accumulators().count();
        let (variables, _) = host::accumulators("variable", count);
        let split = Split::new(self.function, analysis, &variables, &placement);
        let shares = split.tallied.len() + count;
        let (totals, total_pattern) = host::accumulators("total", shares);
        let (mut originals, mut borrows) =
            (quote!(#runtime::Accumulators::NONE), TokenStream::new());
        let mut chosen = TokenStream::new();
        for (number, reduction) in clauses.reductions[..count].iter().enumerate().rev() {
            let (variable, place) = (&variables[number], &reduction.variable);
            let operator = at(place.span(), reduction.operator.marker_type(quote!(false)));
            originals.extend(match reduction.operator {
                // The body's call finds an inherent `combine` before the trait's, so partial
                // results are joined by the same call.
                Combiner::User => {
                    let [a, b] = ["earlier", "later"].map(hidden);
                    quote_spanned!(place.span()=> .with_method::<#operator, _, _>(&#place, |#a, #b| #a.combine(#b)))
                }
                _ => quote_spanned!(place.span()=> .with::<#operator, _>(&#place)),
            });
            // Borrowing the variable makes rustc refuse a macro in the body that reads it behind
            // our back.
            borrows.extend(quote_spanned!(place.span()=> let #variable = &mut #place;));
            for (position, target) in reduction.targets.iter().enumerate() {
                let held = hidden(format!("target_{number}_{position}"));
                let value = super::choice::chosen(quote!(*#variable), position);
                borrows.extend(quote_spanned!(target.span()=> let #held = &mut #target;));
                chosen.extend(quote!(*#held = #value;));
            }
        }

        let record = inspection::is_inspected().then(|| self.record(&accumulators));
        let place = match self.function.mode {
            Mode::Parallel => {
                quote_spanned!(nest.span=> #record let mut #placement = #launch.on_host(#accumulators);)
            }
            Mode::Target => {
                let captures = resolved.captures.iter().enumerate();
                let views = captures
                    .map(|(number, capture)| (self.offloaded(number), capture.written.span()));
                let (offload, launch) = (
                    gates::offload(&erased, views, self.written_flags()),
                    gates::unless_a_type_failed(&launch),
                );
                let call =
                    quote_spanned!(nest.span=> .on_target(#accumulators, #describe, #erased));
                let descriptions = self.descriptions(&describe, &accumulators)?;
                let (parts, sharing) = self.closures(&placement);

                // The captures come first, since a type's error is clearest where its value enters.
                quote! {
                    #parts
                    #offload
                    #descriptions
                    let mut #placement = unsafe { #launch #call };
                    #sharing
                    #record
                }
            }
        };
        let floats = self.function.floats.max(clauses.floats);
        let (setup, store) = (&split.setup, split.store(analysis, &variables, &totals));
        let mode = self.function.mode;
        let closure = host::closure(nest, split.body, resolved, shares, (mode, floats), self.team);
        let (views, numbers, copies) =
            (self.views(), self.numbers(&launch, &closure), self.copies(&placement));
        let claimed = (0..resolved.captures.len()).filter(|&it| resolved.captures[it].is_claimed);
        let claims = claimed.map(|number| {
            let (claims, view) = (host::claims(number), view(number));
            let (scout, closure) = (hidden("scout"), host::scout::closure(nest, resolved, number));
            let call = quote_spanned!(nest.span=> .claims(#number, #view.memory(), #scout));
            quote!(let #scout = #closure; let #claims = unsafe { #placement #call };)
        });
        // Under `#[parallel]`, even an operator may be a user's slow function.
        let straight = (mode == Mode::Target && host::is_straight(&nest.body))
            .then(|| quote!(#placement.is_straight();));
        let arguments = closure.arguments;
        let finish = match clauses.reductions.iter().any(|each| each.scanned || each.is_array) {
            true => quote_spanned!(nest.span=> .finish_in_blocks(#arguments)),
            false => quote_spanned!(nest.span=> .finish(#arguments)),
        };
        Ok(quote! {
            let #accumulators = #originals;
            #borrows #views #numbers #place #straight #setup #copies #(#claims)*
            let #total_pattern = #placement #finish;
            #store
            #chosen
        })
    }

    /// Declares a view of each capture, which borrows it for the whole launch.
    fn views(&self) -> TokenStream {
        let views = self.resolved.captures.iter().enumerate().map(|(number, capture)| {
            let (view, span) = (view(number), capture.written.span());
            let (runtime, place) = (runtime(span), capture.place.behind(capture.derefs[0]));
            let on_host = host_code::launch::array(self.function, &view);
            if let Some(held) = capture.held {
                let is_reference = held == Held::ByReference;
                let borrow = if is_reference { quote!(&mut *#place) } else { quote!(&mut #place) };
                let value = quote_spanned!(span=> #runtime::Held::<_, #is_reference>::new(#borrow));
                return quote!(let mut #view = #value;);
            }
            if let Some(called) = self.called(number) {
                return called;
            }
            if self.resolved.is_written(number) {
                let shared = self.resolved.is_lent(number).then(|| quote!(BehindSharedRef as _));
                let structs = self.function.is_lowered().then(|| quote!(WritableStruct as _,));
                let spellings = capture.derefs.iter().map(|&derefs| capture.place.behind(derefs));
let flag = written_flag(number);
let checks = quote_spanned!(span=> #(let #flag = #runtime::WrittenPlace(&#spellings).plainly_indexed();)*);
// A place that is no array would draw a second error here.
let array = match self.is_surely_mutable(number) {
    true => quote_spanned!(span=> #flag.unless_raised(#place.reborrowed_by_a_marked_loop())),
    false => quote!(#place),
};
let value = quote_spanned!(span=> {
                    use #runtime::{Reborrow as _, Writable as _, #structs #shared};
                    #array.array_written_by_a_marked_loop()
                });
                let sharing = (!self.resolved.is_exclusive(number)).then(|| {
                    let view = located(view.clone(), span);
                    quote_spanned!(span=> #view.share_elements();)
                });
                return quote!(#checks let mut #view = #value; #sharing #on_host);
            }
            let method = if capture.is_indexed { quote!(indexed) } else { quote!(value) };
            let mut borrow = host_code::launch::read(self.function, &view, &place);
            let (on_host, view) = (on_host.filter(|_| capture.is_indexed), located(view, span));
            // A dereferenced place may be unsized, so probe the reference to it.
            let reference = (capture.derefs != [0]).then(|| quote!(&));
            let mut probed = quote_spanned!(span=> #reference #view);
            if capture.is_only_measured && self.function.mode == Mode::Target {
                borrow.extend(
                    quote_spanned!(span=> let #view = #runtime::Measured::new(#probed).seen();),
                );
                probed = quote_spanned!(span=> &*#view);
            }
            let value = quote_spanned!(span=> #runtime::Probe::new(#probed).#method());
            quote!(#borrow let mut #view = #value; #on_host)
        });
        views.collect()
    }

    /// Whether a written capture can be borrowed mutably as it is spelled, and not only its elements.
    fn is_surely_mutable(&self, capture: usize) -> bool {
        let place = &self.resolved.captures[capture].place;
        let is_reference =
            matches!(self.function.variables.get(&place.root), Some(Holding::MutableReference));
        !self.resolved.is_lent(capture) && (is_reference || is_near_ndarray(place.root.span()))
    }

    /// The flags of the written captures, which [`Self::views`] declares.
    fn written_flags(&self) -> impl Iterator<Item = proc_macro2::Ident> {
        let is_plain =
            |&it: &usize| self.resolved.captures[it].held.is_none() && self.called(it).is_none();
        (0..self.resolved.captures.len())
            .filter(is_plain)
            .filter(|&it| self.resolved.is_written(it))
            .map(written_flag)
    }

    /// Gives each reduced array its private copies, if the host runs the loop.
    fn copies(&self, placement: &proc_macro2::Ident) -> TokenStream {
        let captures = self.resolved.captures.iter().enumerate();
        let reduced: Vec<_> = captures
            .filter_map(|(number, capture)| Some((view(number), capture.reduction?)))
            .collect();
        let (bytes, views) = (hidden("bytes"), reduced.iter().map(|(view, _)| view));
        let copies = reduced.iter().map(|(view, number)| {
            let reduction = &self.clauses.reductions[*number];
            let operator = reduction.operator.marker_type(profile::overflow_checks());
            let span = reduction.variable.span();
            let call = quote_spanned!(span=> .privatize::<#operator, _>(&mut #view, #bytes));
            quote!(unsafe { #placement #call };)
        });
        if reduced.is_empty() {
            quote!()
        } else {
            quote!(let #bytes = #(#views.bytes())+*; #(#copies)*)
        }
    }
}

/// The variable that says whether a written capture has drawn an error.
fn written_flag(capture: usize) -> proc_macro2::Ident {
    hidden(format!("written_flag_{capture}"))
}
