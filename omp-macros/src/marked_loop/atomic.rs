//! The forms of `#[atomic]`, each as one call that gives the old value.

use super::intrinsic;
use crate::generated::{hidden, located};
use crate::place::{is_assigning, is_place, peeled, same_tokens};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, ExprIf, Lit, Stmt, parse_quote};

/// An atomic statement, taken apart.
pub struct Atomic {
    pub place: Expr,
    /// An expression with the same effect and value.
    pub desugared: Expr,
}

const FORMS: &str = "`#[atomic]` takes `x op= v;`, `x = v;`, `let v = x;`, `x = x.min(v);`, `x = x.max(v);`, \
    `let old = { let old = x; x += v; old };` and `let won = if x == old { x = new; true } else { false };`";

/// For the expression of a statement, or with `is_value` for the value of a `let`.
pub fn desugar(expr: &Expr, is_value: bool) -> syn::Result<Atomic> {
    let atomic = match peeled(expr) {
        Expr::If(choice) => compare_exchange(choice),
        Expr::Block(block) => capture(&block.block),
        place if is_value && is_place(place) => {
            let desugared = operation("atomic_load", place, quote!());
            Some(Atomic { place: place.clone(), desugared })
        }
        statement => update(statement).map(|Update { place, statements, .. }| Atomic {
            place,
            desugared: parse_quote!({ #statements }),
        }),
    };
    atomic.ok_or_else(|| Error::new_spanned(expr, FORMS))
}

/// Statements that change `place`, and leave its former value in the hidden variable `old`.
struct Update {
    place: Expr,
    statements: TokenStream,
    /// The value that was stored.
    new: TokenStream,
}

fn update(statement: &Expr) -> Option<Update> {
    let [old, value] = ["old", "operand"].map(hidden);
    let (place, operand, new, native) = match peeled(statement) {
        Expr::Binary(binary) if is_assigning(&binary.op) => {
            (&binary.left, &*binary.right, applied(binary.op), native(&binary.op))
        }
        Expr::Assign(assign) => match peeled(&assign.right) {
            Expr::Binary(binary) if same_tokens(&binary.left, &assign.left) => {
                (&assign.left, &*binary.right, applied(binary.op), native(&binary.op))
            }
            Expr::MethodCall(call)
                if same_tokens(&call.receiver, &assign.left) && call.args.len() == 1 =>
            {
                let method = &call.method;
                let native = [("min", "atomic_min"), ("max", "atomic_max")]
                    .into_iter()
                    .find(|(name, _)| method == name);
                (
                    &assign.left,
                    &call.args[0],
                    quote!(#old.#method(#value)),
                    native.map(|(_, native)| native),
                )
            }
            _ => (&assign.left, &*assign.right, quote!(#value), Some("atomic_swap")),
        },
        _ => return None,
    };
    let call = match native {
        Some(native) => operation(native, place, quote!(#value)),
        None => operation("atomic_update", place, quote!(|#old| #new)),
    };
    // The operators also take a reference, as an iterator gives one.
    let is_name = matches!(peeled(operand), Expr::Path(_))
        && native.is_some_and(|name| name != "atomic_swap");
    let copy = is_name.then(|| quote_spanned!(operand.span()=> .clone()));
    let overflow_check =
        matches!(native, Some("atomic_add" | "atomic_sub")).then(|| quote!(let _ = #new;));
    let statements = quote!(let #value = #operand #copy; let #old = #call; #overflow_check);
    is_place(place).then(|| Update { place: (**place).clone(), statements, new })
}

/// `old op operand`, for `op` or `op=`, with panics shown at the user's operator.
fn applied(op: BinOp) -> TokenStream {
    let [old, value] = ["old", "operand"].map(|name| located(hidden(name), op.span()));
    let mut symbols: Vec<_> = op.to_token_stream().into_iter().collect();
    symbols.truncate(symbols.len() - usize::from(is_assigning(&op)));
    // The parentheses have the user's span, so the whole expression has it.
    quote_spanned!(op.span()=> (#old) #(#symbols)* (#value))
}

fn native(op: &BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add(_) | BinOp::AddAssign(_) => "atomic_add",
        BinOp::Sub(_) | BinOp::SubAssign(_) => "atomic_sub",
        BinOp::BitAnd(_) | BinOp::BitAndAssign(_) => "atomic_and",
        BinOp::BitOr(_) | BinOp::BitOrAssign(_) => "atomic_or",
        BinOp::BitXor(_) | BinOp::BitXorAssign(_) => "atomic_xor",
        _ => return None,
    })
}

/// `{ let old = x; x += v; old }`, or `{ x += v; x }`.
fn capture(block: &Block) -> Option<Atomic> {
    let (Update { place, statements, .. }, result) = match &block.stmts[..] {
        [Stmt::Local(old), Stmt::Expr(statement, Some(_)), Stmt::Expr(result, None)] => {
            let update = update(statement)?;
            let is_old = same_tokens(&old.init.as_ref()?.expr, &update.place)
                && same_tokens(&old.pat, result);
            let name = hidden("old");
            is_old.then_some((update, quote!(#name)))?
        }
        [Stmt::Expr(statement, Some(_)), Stmt::Expr(result, None)] => {
            let update = update(statement).filter(|update| same_tokens(&update.place, result))?;
            let new = update.new.clone();
            (update, new)
        }
        _ => return None,
    };
    Some(Atomic { place, desugared: parse_quote!({ #statements #result }) })
}

/// `if x == old { x = new; true } else { false }`, or the same without a value.
fn compare_exchange(choice: &ExprIf) -> Option<Atomic> {
    let is_just = |statements: &[Stmt], value: bool| matches!(statements, [Stmt::Expr(Expr::Lit(syn::ExprLit { lit: Lit::Bool(given), .. }), None)] if given.value == value);
    let (Expr::Binary(test), [Stmt::Expr(Expr::Assign(store), _), rest @ ..]) =
        (peeled(&choice.cond), &choice.then_branch.stmts[..])
    else {
        return None;
    };
    let expected = match test.op {
        BinOp::Eq(_) if same_tokens(&test.left, &store.left) => &test.right,
        BinOp::Eq(_) if same_tokens(&test.right, &store.left) => &test.left,
        _ => return None,
    };
    let (wanted, new) = (hidden("expected"), &store.right);
    let call = operation("atomic_compare_exchange", &store.left, quote!(#wanted, #new));
    let result = match choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
        None if rest.is_empty() => quote!(;),
        Some(Expr::Block(otherwise))
            if is_just(rest, true) && is_just(&otherwise.block.stmts, false) =>
        {
            quote!(== #wanted)
        }
        _ => return None,
    };
    let desugared = parse_quote!({ let #wanted = #expected; #call #result });
    is_place(&store.left).then(|| Atomic { place: (*store.left).clone(), desugared })
}

fn operation(name: &str, place: &Expr, operands: TokenStream) -> Expr {
    let span: Span = place.span();
    intrinsic::call(name, span, quote_spanned!(span=> &mut #place, #operands))
}
