//! Rewrites iterators over slices and ranges, so that an iteration finds its item by index.

mod bind;
mod open_range;
mod opened;
pub mod strided;

pub use bind::bind_owned;
pub use opened::Opened;

use super::prelude::{Guess, Iterable, Prelude, Source};
use crate::function::Mode;
use crate::generated::runtime;
use crate::host_code::launch;
use crate::place::{FieldPath, peeled, spelling};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprMethodCall};

/// An iterator whose items can be computed from their index, in any order.
pub struct IndexedItems {
    /// The variable that holds the number of items.
    pub len: Ident,
    kind: ItemsKind,
}

enum ItemsKind {
    Range { start: Ident, limit: Option<open_range::OverflowLimit> },
    Opened { start: Ident, items: Opened },
    Strided(strided::StridedItems),
    Slice { slice: Ident, mutable: bool, cut: SliceCut, span: Span },
    Zip(Box<IndexedItems>, Box<IndexedItems>),
    Enumerate(Box<IndexedItems>),
    Copied(Box<IndexedItems>),
    Cloned { inner: Box<IndexedItems>, mode: Mode, is_repeated: bool, span: Span },
    Rev(Box<IndexedItems>),
    StepBy(Box<IndexedItems>, Ident),
    Skip(Box<IndexedItems>, Ident),
    Take(Box<IndexedItems>, Ident),
}

/// What a slice is cut into, with the variable that holds the size.
enum SliceCut {
    Elements,
    Chunks(Ident),
    ExactChunks(Ident),
    Windows(Ident),
}

impl IndexedItems {
    fn new(prelude: &mut Prelude<'_>, len: TokenStream, kind: ItemsKind) -> Self {
        Self { len: prelude.evaluate(len), kind }
    }

    /// Analyzes `items`, and adds its operands to the prelude in source order.
    pub fn prepare(items: Iterable<'_>, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let expr = peeled(items.expr);
        let (span, runtime) = (expr.span(), runtime(expr.span()));
        Ok(match prelude.guess(items) {
            Guess::Range => Self::range(expr, quote!(), prelude),
            Guess::Open(start) => {
                let start = prelude.evaluate(quote!(#start));
                let axis =
                    prelude.evaluate(quote_spanned!(span=> #runtime::Axis::to_the_end(#start)));
                let limit = [quote!(#axis.last_count()), quote!(#axis.last())];
                let [last, greatest] = limit.map(|value| prelude.evaluate(value));
                let limit = Some((last, greatest, span));
                Self::new(prelude, quote!(usize::MAX), ItemsKind::Range { start, limit })
            }
            Guess::Borrowed { array, reference, mutable } => {
                let reference = launch::borrowed_source(array, mutable, reference);
                let iterator = quote_spanned!(span=> #runtime::traversed::Traversed(#reference).__omp_into_iter());
                Self::elements(expr, array, &iterator, mutable, prelude)
            }
            Guess::Owned => {
                let iterator = quote_spanned!(span=> #runtime::held_elements(&#expr));
                let elements = Self::elements(expr, expr, &iterator, false, prelude);
                Self { len: elements.len.clone(), kind: ItemsKind::Copied(Box::new(elements)) }
            }
            Guess::Zip(function, [left, right]) => {
                prelude.evaluate(quote_spanned!(function.span()=> if false {
                    ::omp::__private::front::witness::same_function(&#function, &::core::iter::zip)(0..0, 0..0);
                }));
                Self::zipped(Iterable { expr: left, is_converted: true }, prelude)?
                    .zip(right, prelude)?
            }
            Guess::Method(call) => Self::method(expr, call, prelude)?,
            Guess::Strided(call) => Self::strided(expr, call, prelude),

            Guess::Unknown => Self::opened(items, prelude),
        })
    }

    /// One side of a `zip`, which may be a range with one more item than a `usize` can count.
    fn zipped(items: Iterable<'_>, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        match prelude.guess(items) {
            Guess::Range => Ok(Self::range(peeled(items.expr), quote!(.take(usize::MAX)), prelude)),
            _ => Self::prepare(items, prelude),
        }
    }

    fn range(range: &Expr, adaptor: TokenStream, prelude: &mut Prelude<'_>) -> Self {
        let (span, runtime) = (range.span(), runtime(range.span()));
        let axis = prelude.evaluate(quote_spanned!(span=> #runtime::Axis::over(#range) #adaptor));
        let start = prelude.evaluate(quote!(#axis.nth(0)));
        Self::new(prelude, quote!(#axis.len()), ItemsKind::Range { start, limit: None })
    }

    fn method(expr: &Expr, call: &ExprMethodCall, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let (name, receiver) =
            (call.method.to_string(), Iterable { expr: &call.receiver, is_converted: false });
        let (mutable, converted) =
            (name.ends_with("_mut"), Iterable { is_converted: true, ..receiver });
        Ok(match (name.trim_end_matches("_mut"), call.args.len()) {
            ("iter", 0) => Self::iterated(expr, &call.receiver, &call.method, prelude),
            ("chunks" | "chunks_exact" | "windows", 1) => {
                Self::pieces(expr, call, mutable, prelude)
            }
            ("into_iter", 0) => match prelude.guess(converted) {
                Guess::Borrowed { array, reference, mutable } => {
                    let method = &call.method;
                    Self::elements(expr, array, &quote!((#reference).#method()), mutable, prelude)
                }
                Guess::Unknown => Self::opened(Iterable { expr, is_converted: false }, prelude),
                _ => Self::prepare(converted, prelude)?,
            },
            ("zip", 1) => Self::zipped(receiver, prelude)?.zip(&call.args[0], prelude)?,
            ("enumerate" | "copied" | "cloned" | "rev", 0) | ("step_by" | "skip" | "take", 1) => {
                Self::prepare(receiver, prelude)?.adapt(call, prelude)
            }
            _ => {
                let message = format!(
                    "a marked loop can't run over this `.{name}(..)`; it takes ranges, `iter`, `iter_mut`, \
                     `chunks`, `windows`, `zip`, `enumerate`, `rev`, `step_by`, `skip` and `take`, and last of \
                     all a `map` or a `filter` without `move`. Do the rest in the body"
                );
                return Err(Error::new(call.method.span(), message));
            }
        })
    }

    /// The items of `array.iter()` or `array.iter_mut()`.
    fn iterated(written: &Expr, array: &Expr, method: &Ident, prelude: &mut Prelude<'_>) -> Self {
        let (span, mutable) = (method.span(), method == "iter_mut");
        let (source, runtime) = (launch::source(array, mutable), runtime(span));
        let borrow = match mutable {
            true => quote_spanned!(span=> #source.__omp_reborrowed()),
            false => quote_spanned!(span=> &#source),
        };
        let iterator = quote_spanned!(span=> (*#runtime::traversed::Traversed(#borrow).__omp_receiver()).#method());
        prelude.refuse_rivals(array, method);
        Self::elements(written, array, &iterator, mutable, prelude)
    }

    fn opened(items: Iterable<'_>, prelude: &mut Prelude<'_>) -> Self {
        let (axis, items) = Opened::prepare(items, prelude);
        let start = prelude.evaluate(quote!(#axis.nth(0)));
        Self::new(prelude, quote!(#axis.len()), ItemsKind::Opened { start, items })
    }

    /// The elements that `iterator` yields. rustc confirms that it is a slice iterator.
    fn elements(
        written: &Expr,
        array: &Expr,
        iterator: &TokenStream,
        mutable: bool,
        prelude: &mut Prelude<'_>,
    ) -> Self {
        let (span, runtime) = (written.span(), runtime(written.span()));
        let slice = prelude.evaluate(quote_spanned!(span=> #runtime::slice_of(#iterator)));
        prelude.sources.push(source(&slice, array, written, None));
        Self::new(
            prelude,
            quote!(#slice.len()),
            ItemsKind::Slice { slice, mutable, cut: SliceCut::Elements, span },
        )
    }

    /// Chunks or windows. The prelude makes the user's own call, and then locates the resulting
    /// pieces among the receiver's elements.
    fn pieces(
        written: &Expr,
        call: &ExprMethodCall,
        mutable: bool,
        prelude: &mut Prelude<'_>,
    ) -> Self {
        let (span, runtime, array) = (written.span(), runtime(written.span()), &*call.receiver);
        let mutability = mutable.then(|| quote!(mut));
        let receiver = if FieldPath::of(array).is_some() {
            launch::source(array, mutable)
        } else {
            let source = launch::source(array, mutable);
            let borrow = prelude.evaluate(quote_spanned!(span=> &#mutability #source));
            quote_spanned!(span=> (*#borrow))
        };
        let (method, arguments) = (&call.method, &call.args);
        let pieces = prelude.evaluate(quote_spanned!(span=>
            #runtime::Pieces::of(#runtime::cut::#method, #receiver.#method(#arguments))
        ));
        let [within, iter] = ["within", "iter"]
            .map(|name| Ident::new(&format!("{name}{}", if mutable { "_mut" } else { "" }), span));
        let slice = prelude.evaluate(
            quote_spanned!(span=> #pieces.#within(#runtime::slice_of(#receiver.#iter()))),
        );
        let size = prelude.evaluate(quote!(#pieces.size));
        let (cut, chunk) = match method.to_string().trim_end_matches("_mut") {
            "chunks" => (SliceCut::Chunks(size.clone()), Some(size)),
            "windows" => (SliceCut::Windows(size), None),
            _ => (SliceCut::ExactChunks(size), None),
        };
        prelude.sources.push(source(&slice, array, written, chunk));
        Self::new(prelude, quote!(#pieces.count), ItemsKind::Slice { slice, mutable, cut, span })
    }

    fn zip(self, other: &Expr, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let other = Self::zipped(Iterable { expr: other, is_converted: true }, prelude)?;
        let lens = [&self.len, &other.len];
        let len = quote!(::core::cmp::min(#(#lens),*));
        Ok(Self::new(prelude, len, ItemsKind::Zip(Box::new(self), Box::new(other))))
    }

    pub fn adapt(self, call: &ExprMethodCall, prelude: &mut Prelude<'_>) -> Self {
        let (len, inner, method) = (self.len.clone(), Box::new(self), &call.method);
        let (len, kind) = match method.to_string().as_str() {
            "enumerate" => (quote!(#len), ItemsKind::Enumerate(inner)),
            "copied" => (quote!(#len), ItemsKind::Copied(inner)),
            "cloned" => {
                let (mode, is_repeated) = (prelude.function.mode, prelude.is_outer);
                (quote!(#len), ItemsKind::Cloned { inner, mode, is_repeated, span: method.span() })
            }
            "rev" => (quote!(#len), ItemsKind::Rev(inner)),
            name => {
                let (size, runtime) = (prelude.size(call), runtime(method.span()));
                let len = quote!(#runtime::Axis::over(0..#len).#method(#size).len());
                match name {
                    "step_by" => (len, ItemsKind::StepBy(inner, size)),
                    "skip" => (len, ItemsKind::Skip(inner, size)),
                    _ => (len, ItemsKind::Take(inner, size)),
                }
            }
        };
        Self::new(prelude, len, kind)
    }
}

fn source(slice: &Ident, array: &Expr, written: &Expr, chunk: Option<Ident>) -> Source {
    let (slice, name, written) = (slice.clone(), spelling(array), written.clone());
    Source { slice, name, written, chunk, is_result: false }
}
