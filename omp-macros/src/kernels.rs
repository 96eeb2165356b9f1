//! `#[kernels]`: rewrites each statement of a block as a `#[parallel_for]` loop.

use crate::diagnostics::Diagnostics;
use crate::directive::Kind;
use crate::function::Mode;
use crate::generated::{hidden, runtime};
use crate::host_code::launch;
use crate::place::peeled;
use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprBlock, ExprMethodCall, Member, Stmt, parse_quote, parse_quote_spanned};

pub fn desugar(mode: Mode, block: &ExprBlock) -> syn::Result<Expr> {
    let (mut block, mut diagnostics) = (block.clone(), Diagnostics::default());
    for statement in &mut block.block.stmts {
        let desugared = match statement {
            Stmt::Expr(Expr::ForLoop(inner), _) => {
                if inner.attrs.iter().all(|attribute| Kind::of(attribute).is_none()) {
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
    let (element, value) = (hidden("element"), hidden("value"));
    let span = Span::call_site().located_at(call.method.span());
    if call.method == "fill" {
        let copy = (mode == Mode::Parallel).then(|| quote!(.clone()));
        return Some(parse_quote_spanned!(span=> {
            let #value = #argument;
            #[parallel_for]
            for #element in #array.iter_mut() {
                *#element = #value #copy;
            }
        }));
    }
    // The variables are named after the user's, since messages show their names.
    let (to, runtime) = (name_after(array, "destination"), runtime(call.method.span()));
    let from = Some(name_after(argument, "source")).filter(|from| *from != to);
    let from = from.unwrap_or_else(|| Ident::new(&format!("other_{to}"), Span::mixed_site()));
    let check = quote_spanned!(call.method.span()=> #runtime::check_copy(#to, #from););
    let source = match argument {
        Expr::Reference(borrow) if borrow.mutability.is_none() => {
            let source = launch::source(&borrow.expr, false);
            quote!(&#source)
        }
        other => quote!(#other),
    };
    let destination = launch::source(array, true);
    (call.method == "copy_from_slice").then(|| {
        parse_quote_spanned!(span=> {
            let #from: &[_] = #source;
            let #to = #runtime::slice_of(#destination.iter_mut());
            #check
            #[parallel_for]
            for (#element, #value) in #to.iter_mut().zip(#from.iter()) {
                *#element = *#value;
            }
        })
    })
}

fn name_after(array: &Expr, otherwise: &str) -> Ident {
    let name = match peeled(array) {
        Expr::Reference(borrow) => return name_after(&borrow.expr, otherwise),
        Expr::Index(index) => return name_after(&index.expr, otherwise),
        Expr::Field(syn::ExprField { member: Member::Named(name), .. }) => name.to_string(),
        Expr::Path(path) => path.path.get_ident().map(Ident::to_string).unwrap_or_default(),
        _ => String::new(),
    };
    // A constant's name would be a pattern.
    let is_plain = name.starts_with(char::is_lowercase) && name != "self" && !name.contains('#');
    Ident::new(if is_plain { &name } else { otherwise }, Span::mixed_site())
}
