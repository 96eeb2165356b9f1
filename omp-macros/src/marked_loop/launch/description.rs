//! Generates the closures that describe a loop's body and operators, with their types, for
//! lowering.

use super::{LaunchGenerator, inspection};
use crate::directive::CombinerSyntax;
use crate::kernel::describe_loop;
use crate::marked_loop::host::{self, accumulators};
use crate::marked_loop::reslice;
use crate::marked_loop::table::inner_loop_number;
use crate::marked_loop::team::share_inner_loops;
use crate::marker::{Marker, rewrite_markers};
use crate::place::peeled;
use omp_plan::AccessKind;
use omp_syntax::{Combiner, TouchKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Expr, parse_quote};

impl LaunchGenerator<'_> {
    /// Declares `describe`: the description of the body, and that of the operators of the
    /// accumulators `values` if any of them is the user's.
    pub(super) fn descriptions(
        &self,
        describe: &Ident,
        values: &Ident,
    ) -> syn::Result<TokenStream> {
        let (body, combine) = (self.describe_body()?, self.describe_operators(values)?);
        if inspection::is_inspected() {
            return self.typed_descriptions(describe, body, combine);
        }
        let combine = combine.map_or(quote!(None), |combine| quote!(Some(#combine)));
        Ok(quote!(let #describe = (#body, ::core::option::Option::#combine);))
    }

    fn describe_body(&self) -> syn::Result<TokenStream> {
        let mut body = self.nest.body.clone();
        rewrite_markers(&mut body, &mut |expr| match expr {
            Expr::ForLoop(inner) => inner_loop_number(inner).map(|(_, inner)| Expr::ForLoop(inner)),
            _ => None,
        });
        if let Some(team) = self.team {
            share_inner_loops(&mut body, team)?;
        }
        rewrite_markers(&mut body, &mut |expr| match Marker::read(expr)? {
            (Marker::Access(number), place) => Some(self.touching(number as usize, place.clone())),
            _ => None,
        });
        rewrite_markers(&mut body, &mut reslice::restored);
        let parameters = self.nest.axes.iter().map(|axis| -> (_, Expr) {
            let handle = &axis.handle;
            (axis.variable.clone(), parse_quote!(#handle.nth(0)))
        });
        describe_loop(
            &parameters.collect::<Vec<_>>(),
            &body,
            self.arrays(),
            &self.function.bounds,
            self.nest.span,
        )
    }

    /// The variables that the body indexes.
    fn arrays(&self) -> Vec<Ident> {
        let places = self.arrays.iter().map(|&capture| &self.resolved.captures[capture].place);
        let variables = places.filter(|place| place.fields.is_empty() && place.root != "self");
        variables.map(|place| place.root.clone()).collect()
    }

    /// `place`, the access with this number, with a marker on the part that the race check is about.
    fn touching(&self, number: usize, mut place: Expr) -> Expr {
        let (resolved, access) = (self.resolved, &self.resolved.accesses[number]);
        if !resolved.is_written(access.capture)
            || matches!(peeled(&place), Expr::Unary(_) | Expr::MethodCall(_))
        {
            return place;
        }
        let is_claimed = resolved.captures[access.capture].is_claimed;
        let kind = match (access.kind, is_claimed) {
            (AccessKind::Atomic, _) => TouchKind::Atomic,
            (AccessKind::Read, false) => TouchKind::Read,
            (AccessKind::Read, true) => TouchKind::ClaimedRead,
            (_, false) => TouchKind::Write,
            (_, true) => TouchKind::ClaimedWrite,
        };
        let kept = if is_claimed { 0 } else { resolved.plain_steps(access) };
        let part = host::leading_part(&mut place, access.path.len() - kept);
        *part = Marker::Touch(access.capture as u32, kind).wrap(part);
        place
    }

    /// Describes a function that combines two sets of accumulators, if any has a user's operator.
    fn describe_operators(&self, values: &Ident) -> syn::Result<Option<TokenStream>> {
        let operators: Vec<_> = self.clauses.accumulators().map(|each| each.operator).collect();
        if !operators.contains(&Combiner::User) {
            return Ok(None);
        }
        let [(earlier, first), (later, second)] =
            ["earlier", "later"].map(|prefix| accumulators(prefix, operators.len()));
        let members = operators.iter().zip(earlier.iter().zip(&later)).map(|(operator, (a, b))| {
            if *operator == Combiner::User { operator.applied(a, b) } else { quote!(#a) }
        });
        let result = members.rfold(quote!(()), |rest, member| quote!((#member, #rest)));
        let parameter =
            |pattern: TokenStream| (parse_quote!(#pattern), parse_quote!(#values.values()));
        let parameters = [parameter(first), parameter(second)];
        describe_loop(
            &parameters,
            &parse_quote!(#result),
            Vec::new(),
            &self.function.bounds,
            self.nest.span,
        )
        .map(Some)
    }
}
