//! Generates the statements that bind a loop's pattern to one iteration's item.

use super::{IndexedItems, ItemsKind, SliceCut};
use crate::function::Mode;
use crate::generated::{binding, hidden};
use quote::{ToTokens, quote};
use syn::{Expr, Pat, PatIdent, Stmt, parse_quote, parse_quote_spanned};

impl IndexedItems {
    /// Binds `pattern` to the item with this number. Each part of a tuple gets its own `let` where
    /// possible, so that the race check can track it.
    pub fn bind(&self, pattern: &Pat, number: &Expr, statements: &mut Vec<Stmt>) {
        statements.extend(self.step_open_ranges(number));
        bind_all(self.parts(pattern, number), statements);
    }

    fn parts<'p>(&self, pattern: &'p Pat, number: &Expr) -> Vec<ItemPart<'p>> {
        let pair = match pattern {
            Pat::Tuple(tuple) if tuple.elems.iter().all(|part| !matches!(part, Pat::Rest(_))) => {
                <[&Pat; 2]>::try_from(tuple.elems.iter().collect::<Vec<_>>()).ok()
            }
            _ => None,
        };
        match (&self.kind, pair, self.renumbered(number)) {
            (ItemsKind::Zip(left, right), Some([first, second]), _) => {
                [left.parts(first, number), right.parts(second, number)].concat()
            }
            (ItemsKind::Enumerate(inner), Some([first, second]), _) => {
                let count = ItemPart { pattern: first, value: number.clone(), may_own: false };
                [vec![count], inner.parts(second, number)].concat()
            }
            (.., Some((inner, number))) => inner.parts(pattern, &number),
            _ => vec![ItemPart { pattern, value: self.item(number), may_own: self.may_own() }],
        }
    }

    /// Whether an item may have a destructor.
    fn may_own(&self) -> bool {
        match &self.kind {
            ItemsKind::Range { .. } | ItemsKind::Slice { .. } | ItemsKind::Copied(_) => false,
            ItemsKind::Strided(_) => false,
            ItemsKind::Opened { .. } | ItemsKind::Cloned { .. } => true,
            ItemsKind::Zip(left, right) => left.may_own() || right.may_own(),
            ItemsKind::Enumerate(inner) | ItemsKind::Rev(inner) | ItemsKind::Take(inner, _) => {
                inner.may_own()
            }
            ItemsKind::StepBy(inner, _) | ItemsKind::Skip(inner, _) => inner.may_own(),
        }
    }

    /// For `rev`, `step_by`, `skip` and `take`: the underlying iterator, and the item's index in
    /// it.
    pub(super) fn renumbered(&self, number: &Expr) -> Option<(&Self, Expr)> {
        let len = &self.len;
        match &self.kind {
            ItemsKind::Rev(inner) => Some((inner, parse_quote!((#len - 1 - #number)))),
            ItemsKind::StepBy(inner, step) => Some((inner, parse_quote!((#number * #step)))),
            ItemsKind::Skip(inner, skipped) => Some((inner, parse_quote!((#number + #skipped)))),
            ItemsKind::Take(inner, _) => Some((inner, number.clone())),
            _ => None,
        }
    }

    fn item(&self, number: &Expr) -> Expr {
        match &self.kind {
            ItemsKind::Range { start, .. } => nth_of_range(start, number),
            ItemsKind::Opened { start, items } => items.item(&nth_of_range(start, number)),
            ItemsKind::Strided(items) => items.item(number),
            ItemsKind::Slice { slice, mutable, cut, span } => {
                let subscript = match cut {
                    SliceCut::Elements => quote!(#number),
                    SliceCut::Chunks(size) => quote! {
                        #number * #size..#number * #size + #size.min(#slice.len() - #number * #size)
                    },
                    SliceCut::ExactChunks(size) => quote!(#number * #size..#number * #size + #size),
                    SliceCut::Windows(size) => quote!(#number..#number + #size),
                };
                let mutability = mutable.then(|| quote!(mut));
                parse_quote_spanned!(*span=> &#mutability #slice[#subscript])
            }
            ItemsKind::Zip(left, right) => {
                let (left, right) = (left.item(number), right.item(number));
                parse_quote!((#left, #right))
            }
            ItemsKind::Enumerate(inner) => {
                let item = inner.item(number);
                parse_quote!((#number, #item))
            }
            ItemsKind::Copied(inner) => {
                let item = inner.item(number);
                parse_quote!(*#item)
            }
            ItemsKind::Cloned { inner, mode, is_repeated, span } => {
                let item = inner.item(number);
                match mode {
                    Mode::Target => parse_quote!((#item).clone()),
                    Mode::Parallel if *is_repeated => {
                        parse_quote_spanned!(*span=> ::omp::__private::items::repeated_clone((#item)))
                    }
                    Mode::Parallel => parse_quote!(::core::clone::Clone::clone(#item)),
                }
            }
            ItemsKind::Rev(_)
            | ItemsKind::StepBy(..)
            | ItemsKind::Skip(..)
            | ItemsKind::Take(..) => {
                let (inner, number) = self.renumbered(number).expect("these only pick items");
                inner.item(&number)
            }
        }
    }
}

/// A part of an item, with its part of the pattern.
#[derive(Clone)]
struct ItemPart<'p> {
    pattern: &'p Pat,
    value: Expr,
    may_own: bool,
}

pub fn bind_owned(pattern: &Pat, value: Expr, statements: &mut Vec<Stmt>) {
    bind_all(vec![ItemPart { pattern, value, may_own: true }], statements);
}

/// Binds each part. Values that the patterns don't move are kept in one tuple, so that they drop
/// last and from left to right, as in a `for`.
fn bind_all(mut parts: Vec<ItemPart<'_>>, statements: &mut Vec<Stmt>) {
    let (whole, mut kept) = (hidden(format!("whole_item_{}", statements.len())), Vec::new());
    for part in parts.iter_mut().filter(|part| part.may_own) {
        if !matches!(part.pattern, Pat::Ident(PatIdent { by_ref: None, subpat: None, .. })) {
            let position = syn::Index::from(kept.len());
            kept.push(std::mem::replace(&mut part.value, parse_quote!(#whole.#position)));
        }
    }
    statements.extend((!kept.is_empty()).then(|| parse_quote!(let mut #whole = (#(#kept,)*);)));
    statements.extend(parts.into_iter().map(|part| binding(part.pattern, part.value)));
}

/// `start + number`, in the type of `start`, which the dead branch names.
fn nth_of_range(start: &impl ToTokens, number: &impl ToTokens) -> Expr {
    parse_quote!(if false { #start } else { (#start as i64).wrapping_add(#number as i64) as _ })
}
