//! Loops over slices, rewritten so that the body finds each item by its number.

use super::prelude::{Guess, Iterable, Prelude, Source};
use crate::function::Mode;
use crate::generated::{binding, hidden, runtime};
use crate::host_code::launch;
use crate::place::{Place, peeled, spelling};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprMethodCall, Pat, Stmt, parse_quote, parse_quote_spanned};

/// An iterator whose items can be had in any order.
pub struct Items {
    /// The variable that holds their number.
    pub len: Ident,
    kind: Kind,
}

enum Kind {
    /// An open range also has the number of its greatest value, and that value.
    Range {
        start: Ident,
        limit: Option<(Ident, Ident, Span)>,
    },
    Opened {
        start: Ident,
        items: Opened,
    },
    Slice {
        slice: Ident,
        mutable: bool,
        cut: Cut,
        span: Span,
    },
    Zip(Box<Items>, Box<Items>),
    Enumerate(Box<Items>),
    Copied(Box<Items>),
    Cloned(Box<Items>, Mode),
    Rev(Box<Items>),
    StepBy(Box<Items>, Ident),
    Skip(Box<Items>, Ident),
    Take(Box<Items>),
}

/// What a slice is cut into, with the variable that holds the size.
enum Cut {
    Elements,
    Chunks(Ident),
    ExactChunks(Ident),
    Windows(Ident),
}

impl Items {
    fn new(prelude: &mut Prelude<'_>, len: TokenStream, kind: Kind) -> Self {
        Self { len: prelude.evaluate(len), kind }
    }

    /// Adds what `items` evaluates to the prelude, in the order of the source.
    pub fn prepare(items: Iterable<'_>, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let expr = peeled(items.expr);
        let (span, runtime) = (expr.span(), runtime(expr.span()));
        Ok(match prelude.guess(items) {
            Guess::Range => {
                let axis = prelude.evaluate(quote_spanned!(span=> #runtime::Axis::over(#expr)));
                let start = prelude.evaluate(quote!(#axis.nth(0)));
                Self::new(prelude, quote!(#axis.len()), Kind::Range { start, limit: None })
            }
            Guess::Open(start) => {
                let start = prelude.evaluate(quote!(#start));
                let axis =
                    prelude.evaluate(quote_spanned!(span=> #runtime::Axis::to_the_end(#start)));
                let limit = [quote!(#axis.last_count()), quote!(#axis.last())];
                let [last, greatest] = limit.map(|value| prelude.evaluate(value));
                let limit = Some((last, greatest, span));
                Self::new(prelude, quote!(usize::MAX), Kind::Range { start, limit })
            }
            Guess::Borrowed { array, reference, mutable } => {
                let reference = launch::borrowed_source(array, mutable, reference);
                let iterator =
                    quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#reference));
                Self::elements(expr, array, &iterator, mutable, prelude)
            }
            Guess::Owned => {
                let elements = Self::elements(
                    expr,
                    expr,
                    &quote_spanned!(span=> #expr.iter()),
                    false,
                    prelude,
                );
                let slice = &prelude.sources[prelude.sources.len() - 1].slice;
                prelude.evaluate(quote_spanned!(span=> #runtime::holds_elements(&#expr, #slice)));
                Self { len: elements.len.clone(), kind: Kind::Copied(Box::new(elements)) }
            }
            Guess::Zip(function, [left, right]) => {
                prelude.evaluate(quote_spanned!(function.span()=> if false {
                    ::omp::__private::front::witness::same_function(&#function, &::core::iter::zip)(0..0, 0..0);
                }));
                Self::prepare(Iterable { expr: left, is_converted: true }, prelude)?
                    .zip(right, prelude)?
            }
            Guess::Method(call) => Self::method(expr, call, prelude)?,
            Guess::Unknown => Self::opened(items, prelude),
        })
    }

    fn method(expr: &Expr, call: &ExprMethodCall, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let (name, receiver) =
            (call.method.to_string(), Iterable { expr: &call.receiver, is_converted: false });
        let (mutable, converted) =
            (name.ends_with("_mut"), Iterable { is_converted: true, ..receiver });
        Ok(match (name.trim_end_matches("_mut"), call.args.len()) {
            ("iter", 0) => {
                let (array, method) = (launch::source(&call.receiver, mutable), &call.method);
                let iterator = quote_spanned!(method.span()=> #array.#method());
                Self::elements(expr, &call.receiver, &iterator, mutable, prelude)
            }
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
            ("zip", 1) => Self::prepare(receiver, prelude)?.zip(&call.args[0], prelude)?,
            ("enumerate" | "copied" | "cloned" | "rev", 0) | ("step_by" | "skip" | "take", 1) => {
                Self::prepare(receiver, prelude)?.adapt(call, prelude)
            }
            _ => {
                let message = format!(
                    "a marked loop can't run over `.{name}(..)`; it takes ranges, `iter`, `iter_mut`, \
                     `chunks`, `chunks_mut`, `windows`, `zip` and `enumerate`. Do the rest in the body"
                );
                return Err(Error::new(call.method.span(), message));
            }
        })
    }

    fn opened(items: Iterable<'_>, prelude: &mut Prelude<'_>) -> Self {
        let (axis, items) = Opened::prepare(items, prelude);
        let start = prelude.evaluate(quote!(#axis.nth(0)));
        Self::new(prelude, quote!(#axis.len()), Kind::Opened { start, items })
    }

    /// The items of `iterator`, which rustc confirms to be a slice's.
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
            Kind::Slice { slice, mutable, cut: Cut::Elements, span },
        )
    }

    /// Makes the user's own call, and finds the pieces that it gives among the receiver's elements.
    fn pieces(
        written: &Expr,
        call: &ExprMethodCall,
        mutable: bool,
        prelude: &mut Prelude<'_>,
    ) -> Self {
        let (span, runtime, array) = (written.span(), runtime(written.span()), &*call.receiver);
        let mutability = mutable.then(|| quote!(mut));
        let receiver = if Place::of(array).is_some() {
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
            "chunks" => (Cut::Chunks(size.clone()), Some(size)),
            "windows" => (Cut::Windows(size), None),
            _ => (Cut::ExactChunks(size), None),
        };
        prelude.sources.push(source(&slice, array, written, chunk));
        Self::new(prelude, quote!(#pieces.count), Kind::Slice { slice, mutable, cut, span })
    }

    fn zip(self, other: &Expr, prelude: &mut Prelude<'_>) -> syn::Result<Self> {
        let other = Self::prepare(Iterable { expr: other, is_converted: true }, prelude)?;
        let lens = [&self.len, &other.len];
        let len = quote!(::core::cmp::min(#(#lens),*));
        Ok(Self::new(prelude, len, Kind::Zip(Box::new(self), Box::new(other))))
    }

    fn adapt(self, call: &ExprMethodCall, prelude: &mut Prelude<'_>) -> Self {
        let (len, inner, method) = (self.len.clone(), Box::new(self), &call.method);
        let (len, kind) = match method.to_string().as_str() {
            "enumerate" => (quote!(#len), Kind::Enumerate(inner)),
            "copied" => (quote!(#len), Kind::Copied(inner)),
            "cloned" => (quote!(#len), Kind::Cloned(inner, prelude.function.mode)),
            "rev" => (quote!(#len), Kind::Rev(inner)),
            name => {
                let (size, runtime) = (prelude.size(call), runtime(method.span()));
                let len = quote!(#runtime::Axis::over(0..#len).#method(#size).len());
                match name {
                    "step_by" => (len, Kind::StepBy(inner, size)),
                    "skip" => (len, Kind::Skip(inner, size)),
                    _ => (len, Kind::Take(inner)),
                }
            }
        };
        Self::new(prelude, len, kind)
    }

    /// Binds `pattern` to the item with this number. Where it can, each part gets a `let` of its
    /// own, so that the race check can follow it.
    pub fn bind(&self, pattern: &Pat, number: &Expr, statements: &mut Vec<Stmt>) {
        self.step_open_ranges(number, statements);
        self.bind_parts(pattern, number, statements);
    }

    /// An open range computes the value after each that it gives, which can overflow.
    fn step_open_ranges(&self, number: &Expr, statements: &mut Vec<Stmt>) {
        match (&self.kind, self.renumbered(number)) {
            (Kind::Range { limit: Some((last, greatest, span)), .. }, _) => {
                let next = quote_spanned!(*span=> (#greatest) + 1);
                statements.push(parse_quote!(if #number >= #last { let _ = #next; }));
            }
            (Kind::Zip(left, right), _) => {
                left.step_open_ranges(number, statements);
                right.step_open_ranges(number, statements);
            }
            (Kind::Enumerate(inner), _) => inner.step_open_ranges(number, statements),
            (_, Some((inner, number))) => inner.step_open_ranges(&number, statements),
            _ => {}
        }
    }

    fn bind_parts(&self, pattern: &Pat, number: &Expr, statements: &mut Vec<Stmt>) {
        let pair = match pattern {
            Pat::Tuple(tuple) if tuple.elems.iter().all(|part| !matches!(part, Pat::Rest(_))) => {
                <[&Pat; 2]>::try_from(tuple.elems.iter().collect::<Vec<_>>()).ok()
            }
            _ => None,
        };
        match (&self.kind, pair, self.renumbered(number)) {
            (Kind::Zip(left, right), Some([first, second]), _) => {
                left.bind_parts(first, number, statements);
                right.bind_parts(second, number, statements);
            }
            (Kind::Enumerate(inner), Some([first, second]), _) => {
                statements.push(binding(first, number));
                inner.bind_parts(second, number, statements);
            }
            (.., Some((inner, number))) => inner.bind_parts(pattern, &number, statements),
            _ if self.may_own() => bind_owned(pattern, self.item(number), statements),
            _ => statements.push(binding(pattern, self.item(number))),
        }
    }

    /// Whether an item may have a destructor.
    fn may_own(&self) -> bool {
        match &self.kind {
            Kind::Range { .. } | Kind::Slice { .. } | Kind::Copied(_) => false,
            Kind::Opened { .. } | Kind::Cloned(..) => true,
            Kind::Zip(left, right) => left.may_own() || right.may_own(),
            Kind::Enumerate(inner) | Kind::Rev(inner) | Kind::Take(inner) => inner.may_own(),
            Kind::StepBy(inner, _) | Kind::Skip(inner, _) => inner.may_own(),
        }
    }

    /// For an adaptor that only picks items, the iterator under it and the item's number there.
    fn renumbered(&self, number: &Expr) -> Option<(&Self, Expr)> {
        let len = &self.len;
        match &self.kind {
            Kind::Rev(inner) => Some((inner, parse_quote!((#len - 1 - #number)))),
            Kind::StepBy(inner, step) => Some((inner, parse_quote!((#number * #step)))),
            Kind::Skip(inner, skipped) => Some((inner, parse_quote!((#number + #skipped)))),
            Kind::Take(inner) => Some((inner, number.clone())),
            _ => None,
        }
    }

    fn item(&self, number: &Expr) -> Expr {
        match &self.kind {
            Kind::Range { start, .. } => nth_of_range(start, number),
            Kind::Opened { start, items } => items.item(&nth_of_range(start, number)),
            Kind::Slice { slice, mutable, cut, span } => {
                let subscript = match cut {
                    Cut::Elements => quote!(#number),
                    Cut::Chunks(size) => quote! {
                        #number * #size..#number * #size + #size.min(#slice.len() - #number * #size)
                    },
                    Cut::ExactChunks(size) => quote!(#number * #size..#number * #size + #size),
                    Cut::Windows(size) => quote!(#number..#number + #size),
                };
                let mutability = mutable.then(|| quote!(mut));
                parse_quote_spanned!(*span=> &#mutability #slice[#subscript])
            }
            Kind::Zip(left, right) => {
                let (left, right) = (left.item(number), right.item(number));
                parse_quote!((#left, #right))
            }
            Kind::Enumerate(inner) => {
                let item = inner.item(number);
                parse_quote!((#number, #item))
            }
            Kind::Copied(inner) => {
                let item = inner.item(number);
                parse_quote!(*#item)
            }
            Kind::Cloned(inner, mode) => {
                let item = inner.item(number);
                match mode {
                    Mode::Target => parse_quote!((#item).clone()),
                    Mode::Parallel => parse_quote!(::core::clone::Clone::clone(#item)),
                }
            }
            Kind::Rev(_) | Kind::StepBy(..) | Kind::Skip(..) | Kind::Take(_) => {
                let (inner, number) = self.renumbered(number).expect("these only pick items");
                inner.item(&number)
            }
        }
    }
}

/// What `pattern` doesn't take of an item lives to the end of the iteration, as it does in a `for`.
pub fn bind_owned(pattern: &Pat, item: Expr, statements: &mut Vec<Stmt>) {
    if matches!(pattern, Pat::Ident(_)) {
        return statements.push(binding(pattern, item));
    }
    let whole = hidden(format!("whole_item_{}", statements.len()));
    statements.extend([parse_quote!(let mut #whole = #item;), binding(pattern, whole)]);
}

fn source(slice: &Ident, array: &Expr, written: &Expr, chunk: Option<Ident>) -> Source {
    let (slice, name, written) = (slice.clone(), spelling(array), written.clone());
    Source { slice, name, written, chunk, is_result: false }
}

/// A range, a slice or owned items, whichever the type turns out to be. See `items` in the facade.
pub struct Opened {
    items: Ident,
    is_shared: bool,
}

impl Opened {
    /// Also gives the variable that holds the runtime's `Axis` of its counts.
    pub fn prepare(
        Iterable { expr, is_converted }: Iterable<'_>,
        prelude: &mut Prelude<'_>,
    ) -> (Ident, Self) {
        let (span, is_shared) = (expr.span(), prelude.repeats_items);
        let iterator = launch::items(prelude.function, expr, is_converted);
        let module = quote_spanned!(span=> ::omp::__private::items);
        let opened = prelude.evaluate(quote_spanned!(span=> #module::Source::open(#iterator)));
        let axis = prelude.evaluate(quote!(#opened.0));
        let items = prelude.evaluate(match is_shared {
            true => quote_spanned!(span=> #module::Repeatable::share(&#opened.1)),
            false => quote!(#opened.1),
        });
        prelude.sources.push(source(&items, expr, expr, None));
        (axis, Self { items, is_shared })
    }

    /// The item for a count, which each iteration asks for once.
    pub fn item(&self, count: &impl ToTokens) -> Expr {
        let items = &self.items;
        match self.is_shared {
            true => parse_quote!(#items.shared_item(#count)),
            false => parse_quote!(unsafe { #items.sole_item(#count) }),
        }
    }
}

/// `start + number`, in the type of `start`, which the dead branch names.
pub fn nth_of_range(start: &impl ToTokens, number: &impl ToTokens) -> Expr {
    parse_quote!(if false { #start } else { (#start as i64).wrapping_add(#number as i64) as _ })
}
