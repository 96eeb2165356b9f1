//! `#[kernels]`: rewrites each statement of a block as a `#[parallel_for]` loop.

use crate::diagnostics::Diagnostics;
use crate::directive::DirectiveKind;
use crate::function::Mode;
use crate::generated::{hidden, quietly, runtime};
use crate::host_code::launch;
use crate::place::{FieldPath, identifiers, peeled, root_of};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprBlock, ExprMethodCall, Member, Stmt, parse_quote, parse_quote_spanned};

pub fn desugar(mode: Mode, block: &ExprBlock) -> syn::Result<Expr> {
    let (mut block, mut diagnostics) = (block.clone(), Diagnostics::default());
    for statement in &mut block.block.stmts {
        let desugared = match statement {
            Stmt::Expr(Expr::ForLoop(inner), _) => {
                if inner.attrs.iter().all(|attribute| DirectiveKind::of(attribute).is_none()) {
                    inner.attrs.push(parse_quote!(#[parallel_for]));
                }
                true
            }
            Stmt::Expr(expr, _) => match peeled(expr) {
                Expr::MethodCall(call) => whole_array(mode, call).map(|new| *expr = new).is_some(),
                _ => false,
            },
            _ => false,
        };
        if !desugared {
            let message = "`#[kernels]` holds `a.fill(x)`, `a.copy_from_slice(b)` and `for` loops; \
                           move this statement out of the block";
            diagnostics.error(statement, message);
        }
    }
    diagnostics.finish(Expr::Block(block))
}

fn whole_array(mode: Mode, call: &ExprMethodCall) -> Option<Expr> {
    let (array, [argument]) = (&call.receiver, &call.args.iter().collect::<Vec<_>>()[..]) else {
        return None;
    };
    let (element, value, method) = (hidden("element"), hidden("value"), &call.method);
    let (span, runtime) = (Span::call_site().located_at(method.span()), runtime(method.span()));
    // The variables are named after the user's, since messages show their names.
    let to = name_after(array, "destination");
    let destination = launch::source(array, true);
    let destination = quote_spanned!(span=> #runtime::slice_of(#destination.iter_mut()));
    let destination = (to.clone(), destination);
    let is_ordered = must_keep_order(array, argument);
    let (mut steps, code) = if method == "fill" {
        let array = if is_ordered { to.to_token_stream() } else { array.to_token_stream() };
        let code = match mode {
            Mode::Target => quote_spanned!(span=>
                #[parallel_for]
                for #element in #array.iter_mut() {
                    *#element = #value;
                }
            ),
            // As in std, the last element gets the value itself.
            Mode::Parallel => quote_spanned!(span=>
                if let ::core::option::Option::Some((#element, #to)) = #to.split_last_mut() {
                    #[parallel_for]
                    for #element in #to.iter_mut() {
                        ::core::clone::Clone::clone_from(#element, &#value);
                    }
                    *#runtime::host_code::changed(#element) = #value;
                }
            ),
        };
        let is_bound = is_ordered || mode == Mode::Parallel;
        let steps = [(value.clone(), quote!(#argument))].into_iter();
        (steps.chain(is_bound.then_some(destination)).collect(), code)
    } else if method == "copy_from_slice" {
        let from = Some(name_after(argument, "source")).filter(|from| *from != to);
        let from = from.unwrap_or_else(|| Ident::new(&format!("other_{to}"), Span::mixed_site()));
        let check = quote_spanned!(method.span()=> #runtime::check_copy(#to, #from););
        let source = match argument {
            Expr::Reference(borrow) if borrow.mutability.is_none() => {
                let source = launch::source(&borrow.expr, false);
                quote!(&#source)
            }
            other => quote!(#other),
        };
        let code = quote_spanned!(span=>
            #check
            #[parallel_for]
            for (#element, #value) in #to.iter_mut().zip(#from.iter()) {
                *#element = *#value;
            }
        );
        (vec![(from, quote!(::core::convert::identity::<&[_]>(#source))), destination], code)
    } else {
        return None;
    };
    if is_ordered {
        steps.reverse();
    }
    // `match` keeps temporaries alive, as the call does.
    let code = steps.into_iter().rfold(
        code,
        |code, (name, value)| quote_spanned!(span=> match (#value,) { (#name,) => { #code } }),
    );
    let (attributes, quietly) = (&call.attrs, quietly());
    let claims = quote_spanned!(method.span()=> match &#array {
        #value => #runtime::are_of_slices((#value.iter_mut(), #value.#method(loop {}))),
    });
    Some(parse_quote_spanned!(span=> #(#attributes)* {
        #quietly
        if false {
            use #runtime::SliceMethods as _;
            #claims
        }
        #code
    }))
}

/// Whether to evaluate the array before the argument, as Rust does. Otherwise the argument comes
/// first, so that it may read the array, as in `a.fill(a[0])`.
fn must_keep_order(array: &Expr, argument: &Expr) -> bool {
    let names = identifiers(argument.to_token_stream());
    let has_effects = |expr: &Expr| expr.to_token_stream().to_string().contains(['(', '{', '!']);
    let may_differ = match peeled(argument) {
        Expr::Lit(_) => false,
        variable if FieldPath::of(variable).is_some() => has_effects(array),
        _ => FieldPath::of(array).is_none(),
    };
    may_differ && root_of(array).is_none_or(|it| !names.contains(it))
}

fn name_after(array: &Expr, otherwise: &str) -> Ident {
    let name = match peeled(array) {
        Expr::Reference(borrow) => return name_after(&borrow.expr, otherwise),
        Expr::Index(index) => return name_after(&index.expr, otherwise),
        Expr::Field(syn::ExprField { member: Member::Named(name), .. }) => name.to_string(),
        Expr::Path(path) => path.path.get_ident().map(Ident::to_string).unwrap_or_default(),
        _ => String::new(),
    };
    // A capitalized name could be taken for a constant in the pattern.
    let is_plain = name.starts_with(char::is_lowercase) && name != "self" && !name.contains('#');
    Ident::new(if is_plain { &name } else { otherwise }, Span::mixed_site())
}
