//! An access to a captured array, through its view.

use super::{is_checked, prediction, verbatim, view};
use crate::generated::{hidden, runtime};
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::table::{Access, Step};
use crate::marker::Marker;
use crate::place::{peeled, peeled_mut};
use omp_plan::AccessKind;
use omp_syntax::Planned;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, parse_quote_spanned};

/// Rewrites accesses, and gathers what they need declared.
pub struct Accesses<'a> {
    resolved: &'a Resolved,
    /// The ways in which the body indexes arrays that it only reads.
    reads: Vec<(usize, Planned)>,
    /// For each of the runtime's `Route`s, its access and its position in the path.
    routes: Vec<(&'a Access, usize)>,
}

/// The way to a part of a written array.
#[derive(Default)]
pub struct Way {
    /// They evaluate the subscripts outside any `unsafe` block, and point `element` along the path.
    pub statements: TokenStream,
    /// The rest of the path.
    projections: TokenStream,
    steps: usize,
}

impl<'a> Accesses<'a> {
    pub fn new(resolved: &'a Resolved) -> Self {
        Self { resolved, reads: Vec::new(), routes: Vec::new() }
    }

    /// What the body declares before its first access.
    pub fn declarations(&self) -> TokenStream {
        let reads = self.reads.iter().map(|&(capture, planned)| {
            let (name, view, checked) =
                (read_name(capture, planned), view(capture), is_checked(planned));
            quote!(let #name = unsafe { #view.subscripts(#checked) };)
        });
        let runtime = runtime(Span::call_site());
        quote!(use #runtime::{OwnSubscript as _, route::{OwnNested as _, PlainRecord as _}}; #(#reads)*)
    }

    /// The variables of the routes, which the launch declares and the body fills.
    pub fn routes(&self) -> Vec<Ident> {
        (0..self.routes.len()).map(route_name).collect()
    }

    /// An expression that says whether the plan must distrust the paths into a capture's elements.
    pub fn is_opaque(&self, capture: usize) -> TokenStream {
        let relies =
            |access: &Access| access.may_be_removed && self.resolved.plain_steps(access) > 1;
        if self.resolved.accesses_of(capture).any(relies) {
            return quote!(true);
        }
        let routes = self.routes.iter().enumerate().filter(|(_, it)| it.0.capture == capture);
        let mut structs: Vec<Vec<(&[Step], Ident)>> = Vec::new();
        for (number, &(access, position)) in routes.clone() {
            let path = &access.path[..=position];
            if !matches!(path[position], Step::Field(_)) {
                continue;
            }
            match structs
                .iter_mut()
                .find(|it| are_alike(&it[0].0[..it[0].0.len() - 1], &path[..position]))
            {
                Some(fields) if fields.iter().any(|(known, _)| are_alike(known, path)) => {}
                Some(fields) => fields.push((path, route_name(number))),
                None => structs.push(vec![(path, route_name(number))]),
            }
        }
        let (names, runtime) =
            (routes.map(|(number, _)| route_name(number)), runtime(Span::call_site()));
        let structs = structs.iter().map(|fields| {
            let names = fields.iter().map(|(_, name)| name);
            quote!(#runtime::route::are_apart([#(#names.bytes()),*]))
        });
        quote!(!(true #(&& #names.is_plain())* #(&& #structs)*))
    }

    /// `place`, which is in an array that the loop only reads.
    pub fn read(&mut self, access: &Access, place: &Expr) -> Expr {
        let mut place = place.clone();
        let mut first = &mut place;
        while first_subscript(first).is_none() {
            first = match peeled_mut(first) {
                Expr::Field(field) => &mut field.base,
                Expr::Index(index) => &mut index.expr,
                _ => unreachable!("an access starts with a subscript"),
            };
        }
        let (index, planned) = first_subscript(first).expect("the search has ended");
        if !self.reads.contains(&(access.capture, planned)) {
            self.reads.push((access.capture, planned));
        }
        let span = index.expr.span();
        let runtime = runtime(span);
        let predicted = match prediction::of_step(self.resolved, access, 0) {
            _ if planned == Planned::No => quote!(#runtime::Prediction::Unknown),
            // Without the optimizer, the bounds check is the cheaper one.
            predicted => {
                quote!(if ::core::cfg!(debug_assertions) { #runtime::Prediction::Unknown } else { #predicted })
            }
        };
        let (name, subscript) = (read_name(access.capture, planned), &index.index);
        let [name, base, rest] = [name, hidden("base"), hidden("subscript")]
            .map(|it| verbatim(&index.expr, quote!(#it)));
        let pair = [hidden("base"), hidden("subscript")];
        *first = parse_quote_spanned!(span=>
            (*match #name.at(#subscript).resolve(#predicted) { (#(#pair),*) => &#base[#rest] })
        );
        place
    }

    /// A part of a written array. Only that part is borrowed.
    pub fn borrowed(&mut self, access: &'a Access, place: &Expr) -> Expr {
        let Way { statements, projections, .. } = self.way(access, place);
        let element = hidden("element");
        let borrow = if access.kind == AccessKind::Update && self.resolved.is_lent(access.capture) {
            // The array may turn out to be immutable.
            let runtime = runtime(Span::call_site());
            quote!(unsafe { #runtime::Lend::lend(#element) })
        } else {
            let mutability = (access.kind != AccessKind::Read).then(|| quote!(mut));
            // A subscript's panic is on the line of these parentheses.
            let element = quote_spanned!(place.span()=> (*#element));
            quote!(unsafe { &#mutability #element #projections })
        };
        parse_quote_spanned!(place.span()=> (*{ #statements #borrow }))
    }

    /// Statements that point the hidden variable `element` at `place`.
    pub fn pointer(&mut self, access: &'a Access, place: &Expr) -> TokenStream {
        let (Way { statements, projections, .. }, element) =
            (self.way(access, place), hidden("element"));
        let pointee = quote_spanned!(place.span()=> (*#element));
        let rest = (!projections.is_empty())
            .then(|| quote!(let #element = unsafe { &raw mut #pointee #projections };));
        quote!(#statements #rest)
    }

    fn way(&mut self, access: &'a Access, place: &Expr) -> Way {
        let mut way = Way::default();
        self.follow(access, self.resolved.plain_steps(access), place, &mut way);
        way
    }

    /// Each of the first `plain` steps gets a route.
    fn follow(&mut self, access: &'a Access, plain: usize, place: &Expr, way: &mut Way) {
        let (element, runtime) = (hidden("element"), runtime(Span::call_site()));
        let constness = if access.kind == AccessKind::Read { quote!(const) } else { quote!(mut) };
        if let Some((index, planned)) = first_subscript(place) {
            way.steps = match peeled(&index.index) {
                Expr::Array(syn::ExprArray { elems, .. })
                | Expr::Tuple(syn::ExprTuple { elems, .. }) => elems.len().max(1),
                _ => 1,
            };
            let (name, value, view) = (hidden("subscript_0"), &index.index, view(access.capture));
            let predicted =
                (0..way.steps).map(|step| prediction::of_step(self.resolved, access, step));
            let (span, checked) = (index.bracket_token.span.join(), is_checked(planned));
            let call = quote_spanned!(span=> .at(#name, #checked, [#(#predicted),*]));
            way.statements = quote!(let #name = #value; let #element = unsafe { #view #call };);
            return;
        }
        match peeled(place) {
            Expr::Field(field) => {
                self.follow(access, plain, &field.base, way);
                let member = &field.member;
                if way.steps < plain && !access.may_be_removed {
                    let route = self.route(access, way.steps);
                    let (record, field) =
                        (&way.projections, quote!(|#element| &raw const (*#element).#member));
                    way.statements.extend(quote!(if false {
                        unsafe { #runtime::route::Record::at(&raw const (*#element) #record).route(#route, #field) }
                    }));
                }
                // Only a borrow of the whole path lets rustc refuse a packed struct's field.
                way.projections.extend(quote!(.#member));
            }
            Expr::Index(index) => {
                self.follow(access, plain, &index.expr, way);
                let (name, value) = (hidden(format!("subscript_{}", way.steps)), &index.index);
                let span = index.bracket_token.span.join();
                way.statements.extend(quote!(let #name = #value;));
                if way.steps < plain {
                    let row = std::mem::take(&mut way.projections);
                    let route = match access.may_be_removed {
                        true => quote!(#runtime::route::Route::NEW),
                        false => self.route(access, way.steps),
                    };
                    let predicted = prediction::of_step(self.resolved, access, way.steps);
                    let is_atomic = self.resolved.is_atomic(access);
                    let own = quote_spanned!(place.span()=> (*#element)[#name]);
                    let call = quote_spanned!(span=> .follow(#route, #predicted, |#element, #name| &raw #constness #own));
                    way.statements.extend(quote!(let #element = unsafe {
                        #runtime::route::Nested::<_, _, #is_atomic>(&raw #constness (*#element) #row, #name) #call
                    };));
                } else {
                    way.projections.extend(quote_spanned!(span=> [#name]));
                }
            }
            _ => unreachable!("an access starts with a subscript"),
        }
        way.steps += 1;
    }

    fn route(&mut self, access: &'a Access, position: usize) -> TokenStream {
        self.routes.push((access, position));
        let name = route_name(self.routes.len() - 1);
        quote!(*#name)
    }
}

/// `place`, if it is a subscript of the captured array itself.
fn first_subscript(place: &Expr) -> Option<(&ExprIndex, Planned)> {
    let (place, planned) = match Marker::read(peeled(place)) {
        Some((Marker::Subscript(planned), index)) => (index, planned),
        _ => (place, Planned::No),
    };
    let Expr::Index(index) = peeled(place) else { return None };
    matches!(Marker::read(&index.expr)?.0, Marker::Capture(_)).then_some((index, planned))
}

/// Whether two paths name the same fields, whatever their subscripts are.
fn are_alike(a: &[Step], b: &[Step]) -> bool {
    let field = |step: &Step| if let Step::Field(name) = step { Some(name.clone()) } else { None };
    a.iter().map(field).eq(b.iter().map(field))
}

fn read_name(capture: usize, planned: Planned) -> Ident {
    hidden(format!("elements_{capture}_{}", planned as u32))
}

fn route_name(number: usize) -> Ident {
    hidden(format!("route_{number}"))
}
