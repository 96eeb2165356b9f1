//! What a kernel may not contain, and what to write instead.

use super::{names, source};
use crate::diagnostics::Diagnostics;
use crate::std_macro::{MacroKind, StdMacro};
use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Attribute, Error, Expr, FnArg, Item, Macro, MetaList, Path, Type};

pub const ASYNC: &str = "a kernel can't be asynchronous; await before the loop and use the result";

const ALLOCATION: &str = "a kernel can't allocate; use a fixed-size array such as `[0.0; 8]`, \
    or allocate before the loop and give each iteration a part";

const DECLARATION: &str = "a kernel can't declare this; move it out of the function";

const POINTER: &str = "a kernel can't use raw pointers; use a slice and an index";

/// The error for an expression that has no translation.
pub fn expression(expr: &Expr) -> Error {
    match expr {
        Expr::Async(block) => Error::new_spanned(block.async_token, ASYNC),
        Expr::Await(wait) => Error::new_spanned(wait.await_token, ASYNC),
        Expr::RawAddr(address) => Error::new_spanned(address.raw, POINTER),
        Expr::Unsafe(block) => Error::new_spanned(
            block.unsafe_token,
            "a kernel can't contain `unsafe`; index normally, since bounds checks that the launch \
             can prove cost nothing, and write `independent` on the loop to scatter",
        ),
        _ => Error::new_spanned(
            expr,
            "a kernel can't contain this expression; compute it before the loop",
        ),
    }
}

/// The error for an item that a kernel's body may not declare. The witness repeats each item, which
/// only some kinds allow.
pub fn item(item: &Item) -> Option<&'static str> {
    match item {
        Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_) | Item::Fn(_) => None,
        Item::Struct(_) | Item::Enum(_) | Item::Trait(_) | Item::Impl(_) => None,
        _ => Some(DECLARATION),
    }
}

/// [`item`], which also refuses an `impl` for a type that isn't repeated with it.
pub fn item_of(block: &syn::Block, item: &Item) -> Option<&'static str> {
    let Item::Impl(implementation) = item else { return self::item(item) };
    let Type::Path(ty) = &*implementation.self_ty else { return Some(DECLARATION) };
    let is_beside = block.stmts.iter().any(|statement| match statement {
        syn::Stmt::Item(Item::Struct(it)) => it.ident == ty.path.segments[0].ident,
        syn::Stmt::Item(Item::Enum(it)) => it.ident == ty.path.segments[0].ident,
        _ => false,
    });
    (!is_beside).then_some(DECLARATION)
}

pub fn function(path: &Path) -> Option<&'static str> {
    let mut names = path.segments.iter().rev().map(|segment| names::text(&segment.ident));
    let (name, owner) = (names.next()?, names.next().unwrap_or_default());
    let refusal = match (owner.as_str(), name.as_str()) {
        ("Vec" | "Box" | "String" | "Rc" | "Arc" | "VecDeque" | "BinaryHeap", _)
        | ("HashMap" | "HashSet" | "BTreeMap" | "BTreeSet", _) => Some(ALLOCATION),

        ("ptr", _) => Some(POINTER),

        _ => None,
    };
    let owner = path.segments.iter().rev().nth(1);
    refusal.filter(|_| !owner.is_some_and(|owner| source::declares_type(&owner.ident)))
}

pub fn method(name: &Ident) -> Option<&'static str> {
    match names::text(name).as_str() {
        "collect" | "to_vec" | "to_string" | "to_owned" => Some(ALLOCATION),
        "as_ptr" | "as_mut_ptr" => Some(POINTER),

        _ => None,
    }
}

pub fn other_macro(path: &Path) -> String {
    let name = path.segments.last().map(|segment| names::text(&segment.ident)).unwrap_or_default();
    if name == "vec" || name == "format" {
        return ALLOCATION.into();
    }
    format!(
        "a kernel can't see inside `{name}!`; write its code out, or make it a `#[declare_target]` \
         function. Kernels can use assertions, `panic!`, `unreachable!`, `matches!` and `println!`"
    )
}

/// Finds the types and attributes that are refused wherever they stand.
pub fn scan(body: &Expr, errors: &mut Diagnostics) {
    RefusalFinder(errors).visit_expr(body);
}

/// [`scan`], for a type in a signature.
pub fn scan_type(ty: &Type, errors: &mut Diagnostics) {
    RefusalFinder(errors).visit_type(ty);
}

/// [`scan`], for the attributes of a function's parameter.
pub fn scan_parameter(parameter: &FnArg, errors: &mut Diagnostics) {
    let attributes = match parameter {
        FnArg::Receiver(receiver) => &receiver.attrs,
        FnArg::Typed(typed) => &typed.attrs,
    };
    attributes.iter().for_each(|attribute| RefusalFinder(errors).visit_attribute(attribute));
}

struct RefusalFinder<'a>(&'a mut Diagnostics);

impl Visit<'_> for RefusalFinder<'_> {
    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::Ptr(_) => self.0.error(ty, POINTER),
            Type::TraitObject(_) => self.0.error(
                ty,
                "a kernel can't use `dyn`; use a generic parameter, or `match` on an enum",
            ),
            Type::FnPtr(_) => self.0.error(
                ty,
                "a kernel can't use a function pointer; take `impl Fn(..)` and pass a closure",
            ),
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        let (name, arguments) = (attribute.path(), attribute.meta.require_list());
        let gives_cfg = |list: &MetaList| list.tokens.to_string().replace(' ', "").contains("cfg(");
        if name.is_ident("cfg") || name.is_ident("cfg_attr") && arguments.is_ok_and(gives_cfg) {
            self.0.error(attribute, "a kernel can't contain `#[cfg]`; write `if cfg!(..) { .. }`");
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        let Some(Ok(mut call)) = StdMacro::parse(call) else { return };
        call.operands_mut().into_iter().for_each(|operand| self.visit_expr(operand));
        if let MacroKind::Matches { pattern, .. } = &call.kind {
            self.visit_pat(pattern);
        }
    }

    /// The host evaluates a `const` block, so it may hold anything.
    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}

    fn visit_item(&mut self, _: &Item) {}
}
