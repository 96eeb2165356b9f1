//! Rewrites the pointers that are compared or turned into numbers. A reference may lead into a
//! mirror, and must then count as having the original's address.

use super::serving::bare;
use super::{HostCodeRewriter, support};
use crate::place::peeled;
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, PointerMutability, Type};

/// The receiver of `as_ptr()`, which may be the user's method.
fn source_of_pointer(expr: &Expr) -> Option<&Expr> {
    let Expr::MethodCall(call) = peeled(expr) else { return None };
    (call.method == "as_ptr" && call.args.is_empty()).then_some(&call.receiver)
}

fn is_cast_to_pointer(expr: &Expr) -> bool {
    let Expr::Cast(cast) = peeled(expr) else { return false };
    matches!(&*cast.ty, Type::Ptr(it) if matches!(it.mutability, PointerMutability::Const(_)))
}

/// Whether `expr` looks like a raw pointer that was made from a `&`.
pub fn may_be_pointer(expr: &Expr) -> bool {
    is_cast_to_pointer(expr) || source_of_pointer(expr).is_some()
}

/// Whether `call` looks like one of a raw pointer's methods that use only addresses.
pub fn reads_addresses(call: &syn::ExprMethodCall) -> bool {
    const DISTANCES: &str = "offset_from offset_from_unsigned byte_offset_from";
    let has_pointer = may_be_pointer(&call.receiver) || call.args.iter().any(may_be_pointer);
    has_pointer && (call.method == "addr" || super::methods::is_named(DISTANCES, call))
}

impl HostCodeRewriter {
    /// Rewrites the operands of a comparison or a cast, of which one [`may_be_pointer`].
    pub(super) fn addresses(&mut self, operands: &mut [&mut Expr]) {
        let is_of_sequence = |it: &Expr| self.names.shape_of(it).is_sequence;
        let is_pointer = |it: &&mut Expr| {
            is_cast_to_pointer(it) || source_of_pointer(it).is_some_and(is_of_sequence)
        };
        // Beside a real pointer, a reference is coerced to one.
        let function =
            if operands.iter().any(is_pointer) { "original" } else { "original_if_pointer" };
        operands.iter_mut().for_each(|it| self.address(it, function));
    }

    /// Passes a pointer or a reference, of which only the address counts, through `function`.
    pub(super) fn address(&mut self, pointer: &mut Expr, function: &str) {
        self.scalar(pointer);
        let ((support, span), inner) = (support(pointer.span()), bare(pointer));
        let function = Ident::new(function, span);
        self.replace(pointer, quote_spanned!(span=> #support::#function(#inner)));
    }
}
