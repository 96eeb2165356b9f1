//! Rewrites each access to a captured array to go through the array's view.

use super::{claims, is_checked, prediction, verbatim, view};
use crate::exits::may_leave;
use crate::generated::{hidden, runtime};
use crate::marked_loop::reslice;
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::table::{Access, Step};
use crate::marker::Marker;
use crate::place::identifiers;
use crate::place::{peeled, peeled_mut};
use crate::spans::standing_for;
use omp_plan::AccessKind;
use omp_syntax::Planned;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, parse_quote, parse_quote_spanned};

/// Rewrites accesses, and gathers what they need declared.
pub struct Accesses<'a> {
    resolved: &'a Resolved,
    /// Each read-only array that the body indexes, with each kind of bounds check that it needs.
    reads: Vec<(usize, Planned)>,
    /// For each `Route` variable, its access and its step's position in the access's path.
    routes: Vec<(&'a Access, usize)>,
}

/// The code that computes the address of a part of a written array, built up step by step.
#[derive(Default)]
struct AccessPath {
    /// The address that the last subscript leads to. Each subscript is evaluated in source order,
    /// outside any `unsafe` block, and as a `match` scrutinee, so that its temporaries live as long
    /// as in the source.
    pointer: TokenStream,
    /// The fields that follow, and the statements that fill their routes.
    fields: TokenStream,
    routes: TokenStream,
    steps: usize,
    /// The subscripts after the first, if all are evaluated before any of them is applied.
    hoisted: Option<Vec<(Ident, TokenStream)>>,
    /// Whether the hidden variable `is_mutable` chooses between `&raw const` and `&raw mut`.
    is_undecided: bool,
}

impl AccessPath {
    /// The address of `part`.
    fn raw(&self, access: &Access, part: &TokenStream) -> TokenStream {
        if self.is_undecided {
            let is_mutable = hidden("is_mutable");
            quote!(if #is_mutable { &raw mut #part } else { (&raw const #part).cast_mut() })
        } else if access.kind == AccessKind::Read {
            quote!(&raw const #part)
        } else {
            quote!(&raw mut #part)
        }
    }

    /// Wraps `then` so that the hidden variable `element` holds the pointer in it.
    fn with_element(&self, then: TokenStream) -> TokenStream {
        let (Self { pointer, routes, .. }, element) = (self, hidden("element"));
        quote!(match #pointer { #element => { #routes #then } })
    }

    /// The address of the part that has been reached.
    fn address(&self, access: &Access, span: Span) -> TokenStream {
        if self.fields.is_empty() {
            return self.pointer.clone();
        }
        let (element, fields) = (hidden("element"), &self.fields);
        let part = quote_spanned!(span=> (*#element) #fields);
        let address = self.raw(access, &part);
        // The borrow never runs, but makes rustc refuse a packed struct's field.
        self.with_element(quote!(unsafe {
            if false { let _ = &#part; }
            #address
        }))
    }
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
        quote!(
            // With `Iterator` in scope even under `no_implicit_prelude`, no other trait can
            // silently supply an inner range's `rev` or `zip`.
            use ::core::iter::Iterator as _;
            use #runtime::{OwnSubscript as _, Unheld as _, route::{OwnNested as _, PlainRecord as _}};
            #(#reads)*
        )
    }

    /// The `Route` variables, which the launch declares and whose types the body infers.
    pub fn routes(&self) -> Vec<Ident> {
        (0..self.routes.len()).map(route_name).collect()
    }

    /// An expression that says whether the plan must treat each element of a capture as a whole.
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

    /// Rewrites `place`, which is in an array that the loop only reads.
    pub fn read(&mut self, access: &Access, place: &Expr) -> Expr {
        let mut place = place.clone();
        let mut first = leading_part(&mut place, access.path.len());
        if let Some(restored) = reslice::restored(peeled(first)) {
            *first = restored;
            first = base(first);
        }
        let (index, planned) = first_subscript(first).expect("the search has ended");
        if !self.reads.contains(&(access.capture, planned)) {
            self.reads.push((access.capture, planned));
        }
        let span = index.expr.span();
        let runtime = runtime(span);
        let predicted = match prediction::of_step(self.resolved, access, 0) {
            _ if planned == Planned::No => quote!(#runtime::Prediction::Unknown),
            // In a debug build, a bounds check is cheaper than comparing with the prediction.
            predicted => {
                quote!(if ::core::cfg!(debug_assertions) { #runtime::Prediction::Unknown } else { #predicted })
            }
        };
        let (name, subscript) = (read_name(access.capture, planned), &index.index);
        let [name, base, rest] = [name, hidden("base"), hidden("subscript")]
            .map(|it| verbatim(&index.expr, quote!(#it)));
        let pair = [hidden("base"), hidden("subscript")];
        let element = quote_spanned!(span=>
            (*match #name.at(#subscript).resolve(#predicted) { (#(#pair),*) => &#base[#rest] })
        );
        let element = standing_for(first, element);
        *first = parse_quote!(#element);
        place
    }

    /// Rewrites `place`, a part of a written array, so that only that part is borrowed.
    pub fn borrowed(&mut self, access: &'a Access, place: &Expr) -> Expr {
        // If a method may only read its receiver, leave the steps that the plan doesn't rely on as
        // written, so that rustc chooses between `Deref` and `DerefMut`, or `Index` and `IndexMut`.
        let is_doubtful = access.doubt.is_some() && access.kind == AccessKind::Update;
        let left = access.path.len() - self.resolved.plain_steps(access);
        let mut place = place.clone();
        let start = (0..if is_doubtful { left } else { 0 }).fold(&mut place, |it, _| base(it));
        let has_steps = first_subscript(start).is_none();
        // `borrow_on_demand` puts the subscripts in a closure, so they must not `break` or
        // `return`.
        *start = match is_doubtful && has_steps && !may_leave(&mut parse_quote!(#start;)) {
            true => self.borrow_on_demand(access, start),
            false => self.borrow(access, start),
        };
        place
    }

    /// Borrows `place` through the runtime's `OnDemand`, so that rustc also chooses the mutability
    /// of the steps that the plan relies on.
    fn borrow_on_demand(&mut self, access: &'a Access, place: &Expr) -> Expr {
        let path = self.path_as(access, place, true);
        let (address, runtime) = (path.address(access, place.span()), runtime(Span::call_site()));
        let (lender, is_mutable) =
            (quote!(unsafe { #runtime::route::OnDemand::lender() }), hidden("is_mutable"));
        // Stable Rust allows an attribute on a closure here only inside a tuple.
        let find = quote!((#[inline(always)] |#is_mutable: ::core::primitive::bool| #address,).0);
        parse_quote_spanned!(place.span()=> ((*#lender)[#find]))
    }

    fn borrow(&mut self, access: &'a Access, place: &Expr) -> Expr {
        let (path, element) = (self.path_to(access, place), hidden("element"));
        let borrow = if access.kind == AccessKind::Update && self.resolved.is_lent(access.capture) {
            // The array may turn out to be immutable.
            let runtime = runtime(Span::call_site());
            quote!(unsafe { #runtime::Lend::lend(#element) })
        } else {
            let mutability = (access.kind != AccessKind::Read).then(|| quote!(mut));
            let (element, fields) = (quote_spanned!(place.span()=> (*#element)), &path.fields);
            quote!(unsafe { &#mutability #element #fields })
        };
        let borrow = path.with_element(borrow);
        parse_quote_spanned!(place.span()=> (*#borrow))
    }

    /// The address of `place`.
    pub fn pointer(&mut self, access: &'a Access, place: &Expr) -> TokenStream {
        self.path_to(access, place).address(access, place.span())
    }

    fn path_to(&mut self, access: &'a Access, place: &Expr) -> AccessPath {
        self.path_as(access, place, false)
    }

    fn path_as(&mut self, access: &'a Access, place: &Expr, is_undecided: bool) -> AccessPath {
        let hoisted = self.may_move_rows(access, place).then(Vec::new);
        let mut path = AccessPath { hoisted, is_undecided, ..AccessPath::default() };
        self.follow(access, self.resolved.plain_steps(access), place, &mut path);
        if let Some(hoisted) = path.hoisted.take() {
            let ((names, values), pointer): ((Vec<_>, Vec<_>), _) =
                (hoisted.into_iter().unzip(), &path.pointer);
            path.pointer = quote!(match (#(#values,)*) { (#(#names,)*) => #pointer });
        }
        path
    }

    /// Whether a subscript in `place` may write the same array. It could then free a box on the
    /// path, which Rust follows only afterwards.
    fn may_move_rows(&self, access: &Access, place: &Expr) -> bool {
        let names = identifiers(place.to_token_stream());
        let writes = |(number, other): (usize, &Access)| {
            other.capture == access.capture
                && other.kind != AccessKind::Read
                && names.iter().any(|it| *it == Marker::Access(number as u32).name())
        };
        self.resolved.accesses.iter().enumerate().any(writes)
    }

    /// Adds the steps of `place` to `path`. Each of the first `plain` steps gets a `Route`.
    fn follow(&mut self, access: &'a Access, plain: usize, place: &Expr, path: &mut AccessPath) {
        let (element, runtime) = (hidden("element"), runtime(Span::call_site()));
        if let Some((index, planned)) = first_subscript(place) {
            path.steps = match peeled(&index.index) {
                Expr::Array(syn::ExprArray { elems, .. })
                | Expr::Tuple(syn::ExprTuple { elems, .. }) => elems.len().max(1),
                _ => 1,
            };
            let (name, value, view) = (hidden("subscript_0"), &index.index, view(access.capture));
            let predicted =
                (0..path.steps).map(|step| prediction::of_step(self.resolved, access, step));
            let (span, checked) = (index.bracket_token.span.join(), is_checked(planned));
            let call = quote_spanned!(span=> .at(#name, #checked, [#(#predicted),*]));
            let reads = access.kind == AccessKind::Read;
            let reading = reads.then(|| quote!(.reading()));
            let mut address = quote!(unsafe { #view #reading #call });
            if self.resolved.captures[access.capture].is_claimed {
                let claims = claims(access.capture);
                let call = quote_spanned!(span=> .take(#address, !#reads));
                address = quote!(#claims #call);
            }
            let value = reslice::parts(value).map_or(quote!(#value), |(start, rest)| {
                let runtime = self::runtime(span);
                quote_spanned!(span=> #runtime::Resliced::tail(#start, #view.len()).then(#rest))
            });
            path.pointer = quote!(match (#value,) { (#name,) => #address });
            if let Some(hoisted) = &mut path.hoisted {
                let first = hidden("first");
                hoisted.push((first.clone(), std::mem::replace(&mut path.pointer, quote!(#first))));
            }
            return;
        }
        match peeled(place) {
            Expr::Field(field) => {
                self.follow(access, plain, &field.base, path);
                let member = &field.member;
                if path.steps < plain && !access.may_be_removed {
                    let route = self.route(access, path.steps);
                    let (record, field) =
                        (&path.fields, quote!(|#element| &raw const (*#element).#member));
                    path.routes.extend(quote!(if false {
                        unsafe { #runtime::route::FieldBase::at(&raw const (*#element) #record).route(#route, #field) }
                    }));
                }
                path.fields.extend(quote!(.#member));
            }
            Expr::Index(index) => {
                self.follow(access, plain, &index.expr, path);
                let (name, value) = (hidden(format!("subscript_{}", path.steps)), &index.index);
                let span = index.bracket_token.span.join();
                // These parentheses get the place's span, which is where a bounds panic is
                // reported.
                let own = quote_spanned!(place.span()=> (*#element)[#name]);
                let mut next = path.raw(access, &own);
                if path.steps < plain {
                    let route = match access.may_be_removed {
                        true => quote!(#runtime::route::Route::NEW),
                        false => self.route(access, path.steps),
                    };
                    let predicted = prediction::of_step(self.resolved, access, path.steps);
                    let is_atomic = self.resolved.is_atomic(access);
                    let call =
                        quote_spanned!(span=> .follow(#route, #predicted, |#element, #name| #next));
                    next =
                        quote!(#runtime::route::Nested::<_, _, #is_atomic>(#element, #name) #call);
                }
                let (row, mut value) = (path.address(access, place.span()), quote!(#value));
                if let Some(hoisted) = &mut path.hoisted {
                    hoisted.push((name.clone(), std::mem::replace(&mut value, quote!(#name))));
                }
                let pointer =
                    quote!(match (#row, #value) { (#element, #name) => unsafe { #next } });
                (path.pointer, path.fields, path.routes) = (pointer, quote!(), quote!());
            }
            _ => unreachable!("an access starts with a subscript"),
        }
        path.steps += 1;
    }

    fn route(&mut self, access: &'a Access, position: usize) -> TokenStream {
        self.routes.push((access, position));
        let name = route_name(self.routes.len() - 1);
        quote!(*#name)
    }
}

/// `place` without up to `steps` last steps. The array's own subscript always stays.
pub fn leading_part(mut place: &mut Expr, steps: usize) -> &mut Expr {
    for _ in 0..steps {
        if first_subscript(place).is_none() {
            place = base(place);
        }
    }
    place
}

/// `place` without its last step.
fn base(place: &mut Expr) -> &mut Expr {
    match peeled_mut(place) {
        Expr::Field(field) => &mut field.base,
        Expr::Index(index) => &mut index.expr,
        _ => unreachable!("an access starts with a subscript"),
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
