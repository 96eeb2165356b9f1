//! Generates an array's scout: a closure that gives the elements that an iteration may touch,
//! without running the body.

use super::prediction::{self, probe};
use super::view;
use crate::generated::{hidden, literally, runtime};
use crate::marked_loop::nest::Nest;
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::term::{BitOperation, IndexTerm, Parameter, TermKind};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// Each access compares its element with every subscript of the scout, so there may only be few.
const MOST_SUBSCRIPTS: usize = 8;

pub fn closure(nest: &Nest, resolved: &Resolved, capture: usize) -> TokenStream {
    let counters = (0..nest.axes.len()).map(|axis| hidden(format!("counter_{axis}"))).collect();
    let scout = Scout { nest, resolved, counters, runtime: runtime(Span::call_site()) };
    let Scout { counters, runtime, .. } = &scout;
    let subscripts = scout.subscripts(capture).filter(|_| !resolved.may_rebind_locals);
    let (is_scouted, subscripts) = (subscripts.is_some(), subscripts.unwrap_or_default());
    let (view, axes) = (view(capture), counters.len());
    // Stable Rust allows an attribute on a closure here only inside a tuple.
    quote!((
        #[inline(always)]
        move |[#(#counters),*]: [::core::primitive::u64; #axes]| {
            (#is_scouted && #runtime::Probe::new(&#view).is_written_slice()).then_some(())?;
            ::core::option::Option::Some([#(#subscripts.elements()?),*])
        },
    ).0)
}

struct Scout<'a> {
    nest: &'a Nest,
    resolved: &'a Resolved,
    counters: Vec<Ident>,
    runtime: TokenStream,
}

impl Scout<'_> {
    /// The runtime's `Reach` for each different first subscript of the array.
    fn subscripts(&self, capture: usize) -> Option<Vec<TokenStream>> {
        let mut all: Vec<TokenStream> = Vec::new();
        for access in self.resolved.accesses_of(capture) {
            let reach = self.reach(access.reach.as_ref().filter(|_| !access.may_be_removed)?)?;
            let text = reach.to_string();
            if all.iter().all(|known| known.to_string() != text) {
                all.push(reach);
            }
            (all.len() <= MOST_SUBSCRIPTS).then_some(())?;
        }
        Some(all)
    }

    fn reach(&self, term: &IndexTerm) -> Option<TokenStream> {
        let Self { nest, resolved, runtime, .. } = self;
        let of = |probe| quote!(#runtime::Reach::of(#probe.integer(), #probe.integer_type())?);
        let cast = |operand: TokenStream| {
            let target = prediction::probe_like(nest, term.ty.as_ref()?);
            Some(quote!(#operand.cast(#target.integer_type())?))
        };
        Some(match &term.kind {
            TermKind::Literal(value) => {
                let value = u64::try_from(*value).ok()?;
                let literal = quote!(#runtime::Reach::literal(#value));
                cast(literal.clone()).unwrap_or(literal)
            }
            TermKind::Parameter(length @ (Parameter::Length(_) | Parameter::AxisLength(..))) => {
                let (value, ty) =
                    (prediction::parameter(resolved, length, &quote!(integer)), probe(length));
                quote!(#runtime::Reach::of(#value, #ty.integer_type())?)
            }
            TermKind::Parameter(parameter) => of(probe(parameter)),
            TermKind::Axis(axis) => {
                let (handle, counter) = (&nest.axes[*axis].handle, &self.counters[*axis]);
                let nth = nest.axes[*axis].nth();
                of(quote!(#runtime::Probe::new(&#handle.#nth(#counter))))
            }
            TermKind::Inner(range) => {
                let (start, end) = (self.reach(&range.start)?, self.reach(&range.end)?);
                let is_inclusive = range.inclusive;
                quote!(#start.up_to(#end, #is_inclusive)?)
            }
            TermKind::Binary(operator, left, right) => {
                let (left, right) = (self.reach(left)?, self.reach(right)?);
                let operator = literally(operator);
                quote!(#left.apply(::omp::__private::table::#operator, #right)?)
            }
            TermKind::Cast(operand) | TermKind::From(operand, _) => cast(self.reach(operand)?)?,
            TermKind::Element(capture, _) if resolved.is_written(*capture) => return None,
            TermKind::Element(capture, index) => {
                let (view, index) = (view(*capture), self.reach(index)?);
                quote!(#runtime::Probe::new(&#view).element(#index)?)
            }
            TermKind::Bits(operation, left, right) => {
                let right = right.as_ref().map_or(Some(quote!()), |it| self.reach(it))?;
                let (left, method) = (self.reach(left)?, method(*operation));
                quote!(#left.#method(#right)?)
            }
        })
    }
}

fn method(operation: BitOperation) -> TokenStream {
    match operation {
        BitOperation::And => quote!(and),
        BitOperation::Or => quote!(or),
        BitOperation::Xor => quote!(xor),
        BitOperation::WrappingAdd => quote!(wrapping_add),
        BitOperation::WrappingMul => quote!(wrapping_mul),
        BitOperation::Reverse => quote!(reverse_bits),
    }
}
