//! What tokens show of `ndarray`: which calls may be its methods, and the parts of its `s![..]`.

use crate::kernel::source;
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprMethodCall, Macro, Path, Token};

/// The path of the support for `ndarray`, which exists only with that feature.
pub fn support(span: Span) -> TokenStream {
    quote_spanned!(span=> ::omp::__private::front::strided)
}

/// Whether the file that holds `span` mentions `ndarray`.
pub fn is_near_ndarray(span: Span) -> bool {
    source::mentions("ndarray", span)
}

/// Refuses `generated` code that names [`support`] while that doesn't exist. `span` is in its file.
pub fn require_feature(generated: &TokenStream, span: Span) -> syn::Result<()> {
    fn first_use(tokens: TokenStream) -> Option<Span> {
        let mut is_in_front = false;
        tokens.into_iter().find_map(|token| match token {
            TokenTree::Group(group) => first_use(group.stream()),
            TokenTree::Ident(name) if is_in_front && name == "strided" => Some(name.span()),
            TokenTree::Punct(colon) if colon.as_char() == ':' => None,
            other => {
                is_in_front = matches!(other, TokenTree::Ident(name) if name == "front");
                None
            }
        })
    }
    let message = "this needs omp-offload's feature `ndarray`; turn it on in `Cargo.toml`";
    let is_lacking = !cfg!(feature = "ndarray") && is_near_ndarray(span);
    match is_lacking.then(|| first_use(generated.clone())).flatten() {
        Some(used) => Err(syn::Error::new(used, message)),
        None => Ok(()),
    }
}

/// Whether a method or a macro called `name` is likely to be `ndarray`'s, because its file mentions
/// that crate and declares no namesake. What is generated for a wrong guess doesn't compile.
pub fn may_be_of_ndarray(name: &Ident) -> bool {
    is_near_ndarray(name.span()) && !source::declares(&["fn", "macro_rules"], name)
}

/// Whether `call` seems to give one of the iterators that only `ndarray` has.
pub fn is_traversal(call: &ExprMethodCall) -> bool {
    match (call.method.to_string().trim_end_matches("_mut"), call.args.len()) {
        ("indexed_iter" | "outer_iter", 0) | ("axis_iter", 1) => true,
        // A slice's windows have one length.
        ("windows", 1) => matches!(peeled(&call.args[0]), Expr::Tuple(_) | Expr::Array(_)),
        // Other types have these names too.
        ("rows" | "columns", 0) | ("lanes", 1) => may_be_of_ndarray(&call.method),
        _ => false,
    }
}

/// Whether `call` seems only to ask an array for its shape.
pub fn is_measuring(call: &ExprMethodCall) -> bool {
    is_measure(&call.method) && may_be_of_ndarray(&call.method)
}

/// Whether `method` has the name of one that asks an array for its shape, and that slices lack.
pub fn is_measure(method: &Ident) -> bool {
    lists("dim nrows ncols len_of shape ndim", &method.to_string())
}

/// A statement for dead code. It doesn't compile if `reference` leads to an array on which a trait's
/// `method` would be called, and not `ndarray`'s.
pub fn refuse_rivals(reference: &TokenStream, method: &Ident) -> TokenStream {
    let (name, span) = (method.to_string(), method.span());
    let measures = is_measure(method) || lists("len is_empty", &name);
    let front = quote_spanned!(span=> ::omp::__private::front);
    let axis = (name == "len_of").then(|| quote_spanned!(span=> #front::witness::any()));
    quote_spanned!(span=> #front::refuse_rivals_of_ndarray!(#reference, #measures, #method(#axis));)
}

/// A call of `s!`.
#[derive(Clone)]
pub struct Slicing {
    pub path: Path,
    pub cuts: Punctuated<Cut, Token![,]>,
}

/// A subscript or a range for one axis.
#[derive(Clone)]
pub struct Cut {
    pub bounds: Expr,
    pub step: Option<(Token![;], Expr)>,
}

impl Slicing {
    pub fn parse(call: &Macro) -> Option<Self> {
        let name = &call.path.segments.last()?.ident;
        if name != "s" || !may_be_of_ndarray(name) {
            return None;
        }
        let cuts = call.parse_body_with(Punctuated::parse_terminated).ok()?;
        Some(Self { path: call.path.clone(), cuts })
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        let cuts = self.cuts.iter_mut();
        cuts.flat_map(|cut| [Some(&mut cut.bounds), cut.step.as_mut().map(|it| &mut it.1)])
            .flatten()
            .collect()
    }
}

impl ToTokens for Slicing {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { path, cuts } = self;
        tokens.extend(quote_spanned!(crate::kernel::names::span_of(path)=> #path![#cuts]));
    }
}

impl Cut {
    /// Whether its bounds are `..`.
    pub fn is_unbounded(&self) -> bool {
        matches!(peeled(&self.bounds), Expr::Range(syn::ExprRange { start: None, end: None, .. }))
    }
}

impl Parse for Cut {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (bounds, semicolon) = (input.parse()?, input.parse::<Option<Token![;]>>()?);
        let step = semicolon.map(|semicolon| input.parse().map(|step| (semicolon, step)));
        Ok(Self { bounds, step: step.transpose()? })
    }
}

impl ToTokens for Cut {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.bounds.to_tokens(tokens);
        if let Some((semicolon, step)) = &self.step {
            tokens.extend([semicolon.to_token_stream(), step.to_token_stream()]);
        }
    }
}
