//! Rewrites the pointers that are compared or turned into numbers. A reference may lead into a
//! mirror, and must then count as having the original's address.

use super::serving::bare;
use super::{HostCodeRewriter, support};
use crate::place::peeled;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, PointerMutability, Type};

/// Whether `expr` is evidently a raw pointer that was made from a `&`.
pub fn is_pointer(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Cast(cast) => {
            matches!(&*cast.ty, Type::Ptr(it) if matches!(it.mutability, PointerMutability::Const(_)))
        }
        Expr::MethodCall(call) => call.method == "as_ptr" && call.args.is_empty(),
        _ => false,
    }
}

impl HostCodeRewriter {
    /// Rewrites a pointer or a reference of which only the address counts.
    pub(super) fn address(&mut self, pointer: &mut Expr) {
        self.borrowing(pointer);
        let ((support, span), inner) = (support(pointer.span()), bare(pointer));
        self.replace(pointer, quote_spanned!(span=> #support::original(#inner)));
    }
}
