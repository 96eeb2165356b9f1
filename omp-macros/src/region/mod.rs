//! Expands data regions: `#[target_data]`, and the data clauses of other directives.

mod redirect;

use crate::directive::{Clauses, Map, MapType};
use crate::function::{Function, Mode};
use crate::generated::quietly;
use crate::generated::{hidden, label, literally, runtime};
use crate::place::{peeled, spelling};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
pub use redirect::is_constructor;
use redirect::{Exit, redirect_exits};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Stmt, UnOp};

/// Runs `body` in a region, and expands the directives in it. Panics are shown at `span`.
pub fn expand(
    function: &mut Function,
    clauses: &Clauses,
    body: Expr,
    span: Span,
) -> syn::Result<Expr> {
    let mode = function.mode;
    let mut block = Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(body, None)] };
    let redirected = match mode {
        Mode::Target => redirect_exits(function, &clauses.maps, &mut block)?,
        Mode::Parallel => Vec::new(),
    };
    let Some(Stmt::Expr(mut body, None)) = block.stmts.pop() else {
        unreachable!("it was put there")
    };
    function.regions += 1;
    function.visit_expr_mut(&mut body);
    function.regions -= 1;
    if mode == Mode::Parallel {
        let mentions = mention(&clauses.maps, clauses.condition.iter().chain(&clauses.device));
        return Ok(Expr::Verbatim(quote!({ #mentions #body })));
    }

    let (device, enabled) = placement(clauses);
    let Region { begin, exits, wait } = Region::new(&clauses.maps, &device, &enabled, span);
    let end = quote!(#exits #wait);
    let (value, done) =
        (hidden("value"), label(format!("done_{}", function.regions), Span::call_site()));
    let mut run = quote!({ let #value = #body; break #done #value; });
    for Exit { label, pattern, resume } in redirected {
        run = quote!({ let #pattern = #label: #run; #end #resume });
    }
    Ok(Expr::Verbatim(quote!({
        #begin
        #[allow(unreachable_code, unused_braces, clippy::diverging_sub_expression)]
        let #value = #done: #run;
        #end
        #value
    })))
}

/// Dead code that uses what the clauses name, so that a function with no device gets no warnings of
/// unused variables.
pub fn mention<'a>(maps: &'a [Map], others: impl IntoIterator<Item = &'a Expr>) -> TokenStream {
    let named = maps.iter().map(|map| &map.array).chain(others);
    quote!(if false { #(let _ = &#named;)* })
}

/// The statements before and after a region's code.
pub struct Region {
    pub begin: TokenStream,
    pub exits: TokenStream,
    /// Waits for the copies and ends the region. Without it, the region ends when it is dropped.
    pub wait: TokenStream,
}

impl Region {
    pub fn new(maps: &[Map], device: &TokenStream, enabled: &TokenStream, span: Span) -> Self {
        let (region, runtime) = (hidden("region"), runtime(span));
        let mut begin =
            quote_spanned!(span=> let mut #region = #runtime::Region::new(#device, #enabled););
        let mut exits = TokenStream::new();
        // `present` tests the state before the region, so it must run before the other clauses.
        let mut maps: Vec<_> = maps.iter().collect();
        maps.sort_by_key(|map| map.map_type != MapType::Present);
        for (number, map) in maps.into_iter().enumerate() {
            let Map { map_type, always, array } = map;
            let (name, span, map_type) = (spelling(array), array.span(), literally(map_type));
            // Host code refuses to read a struct whole while an array that it owns is stale.
            let (mut fields, is_field) = (Vec::new(), is_part(array));
            let array = with_fixed_subscripts(array, &number.to_string(), &mut begin, &mut fields);
            fields.extend(is_field.then(|| array.clone()));
            let how = quote!(#name, #runtime::MapType::#map_type, #always);
            let (shared, quietly) = (quote_spanned!(span=> &&#array), quietly());
            let call = |method: &str, arguments: TokenStream| {
                let method = syn::Ident::new(method, span);
                quote!(.#method(#arguments);)
            };
            let enter = call("enter_all", quote!(#how, #shared));
            begin.extend(
                quote!(#quietly #region #enter #(#quietly #region.note_field(&#fields, #shared);)*),
            );
            exits.extend(if map.is_mutable() {
                let exit = call("mutable_array_in_a_map_clause", quote!(&mut #region, #how));
                quote!({ use #runtime::{Mappable as _, MappableView as _}; #array #exit })
            } else {
                let exit = call("exit_all", quote!(#how, #shared));
                quote!(#quietly #region #exit)
            });
        }
        Self { begin, exits, wait: quote_spanned!(span=> #region.finish();) }
    }
}

/// The `device` clause as an `Option`, and the `if` clause.
pub fn placement(clauses: &Clauses) -> (TokenStream, TokenStream) {
    let device = match &clauses.device {
        Some(device) => quote!(::core::option::Option::Some(#device)),
        None => quote!(::core::option::Option::None),
    };
    (
        device,
        clauses.condition.as_ref().map_or_else(|| quote!(true), |condition| quote!(#condition)),
    )
}

/// Whether `array` is a field or an element of something.
fn is_part(array: &Expr) -> bool {
    match peeled(array) {
        Expr::Index(index) => !matches!(peeled(&index.index), Expr::Range(_)),
        other => matches!(other, Expr::Field(_)),
    }
}

/// `array` with a variable for each subscript, which a statement added to `begin` evaluates once.
/// What is subscripted is added to `containers`, unless it is the mapped variable itself.
fn with_fixed_subscripts(
    array: &Expr,
    name: &str,
    begin: &mut TokenStream,
    containers: &mut Vec<TokenStream>,
) -> TokenStream {
    match array {
        Expr::Index(index) => {
            let base = with_fixed_subscripts(&index.expr, &format!("{name}_"), begin, containers);
            let is_section = matches!(peeled(&index.index), Expr::Range(_));
            if !is_section || !matches!(peeled(&index.expr), Expr::Path(_)) {
                containers.push(base.clone());
            }
            let (fixed, subscript) = (hidden(format!("section_{name}")), &index.index);
            begin.extend(quote!(let #fixed = #subscript;));
            quote_spanned!(index.bracket_token.span.join()=> #base[::core::clone::Clone::clone(&#fixed)])
        }
        Expr::Field(field) => {
            let (base, member) =
                (with_fixed_subscripts(&field.base, name, begin, containers), &field.member);
            quote!(#base.#member)
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            let pointer = with_fixed_subscripts(&unary.expr, name, begin, containers);
            quote!((*#pointer))
        }
        Expr::Paren(paren) => with_fixed_subscripts(&paren.expr, name, begin, containers),
        Expr::Group(group) => with_fixed_subscripts(&group.expr, name, begin, containers),
        _ => quote!(#array),
    }
}
