//! Generates the `static` that describes a loop to the runtime.

use super::LaunchGenerator;
use crate::directive::DirectiveKind;
use crate::generated::{line, literally};
use crate::marked_loop::nest::Axis;
use crate::marked_loop::table::Access;
use crate::marked_loop::team::InnerLoop;
use proc_macro2::TokenStream;
use quote::quote;

impl LaunchGenerator<'_> {
    /// A reference to the runtime's `Site`.
    pub(super) fn site(&self) -> TokenStream {
        let Self { function, clauses, nest, resolved, arrays, runtime, team } = self;
        let is_vouched = clauses.vouching.is_some() || nest.kind == DirectiveKind::Serial;
        let is_raced =
            |access: &Access| !is_vouched && !resolved.captures[access.capture].is_claimed;
        let (table, raced) =
            resolved.nodes.generate(nest.axes.len(), &resolved.accesses, arrays, is_raced);
        let captures = resolved.captures.iter().enumerate().map(|(number, capture)| {
            let array = literally(&arrays.iter().position(|&array| array == number));
            let (name, written) = (&capture.name, resolved.is_written(number));
            let combiner = capture.reduction.map(|number| self.combiner(number));
            let reduced = combiner.map_or(quote!(None), |combiner| quote!(Some(#combiner)));
            quote!(#runtime::CaptureSite {
                name: #name,
                array: ::core::option::Option::#array,
                written: #written,
                reduced: ::core::option::Option::#reduced,
            })
        });
        let combiners = clauses.accumulators().enumerate().map(|(number, _)| self.combiner(number));
        let scanned = clauses.accumulators().map(|reduction| reduction.scanned);
        let inner_loops = team.iter().flat_map(|team| &team.loops).map(InnerLoop::site);

        let (name, teams, nowait) = (&function.name, team.is_some(), clauses.nowait);
        let unit_steps = nest.axes.iter().map(Axis::has_unit_step);
        let floats = literally(&function.floats.max(clauses.floats));
        let (file, line) = (nest.span.file(), self.line());
        quote!({
            static __OMP_SITE: #runtime::Site = #runtime::Site {
                module: ::core::module_path!(),
                function: #name,
                file: #file,
                line: #line,
                table: #table,
                raced: #raced,
                is_vouched: #is_vouched,
                unit_steps: &[#(#unit_steps),*],
                captures: &[#(#captures),*],
                combiners: &[#(#combiners),*],
                scanned: &[#(#scanned),*],
                teams: #teams,
                inner_loops: &[#(#inner_loops),*],
                nowait: #nowait,
                floats: #runtime::FloatMode::#floats,
                memory: #runtime::SiteMemory::new(),
            };
            &__OMP_SITE
        })
    }

    pub(super) fn line(&self) -> u32 {
        line(&syn::Token![for](self.nest.span))
    }

    fn combiner(&self, number: usize) -> TokenStream {
        let name = literally(&self.clauses.reductions[number].operator);
        let runtime = &self.runtime;
        quote!(#runtime::Combiner::#name)
    }
}
