//! Desugars each form of `#[atomic]` to one intrinsic call that returns the old value.
//!
//! Operands and subscripts are evaluated before the call, in Rust's order and as many times as Rust
//! evaluates them.

use super::intrinsic;
use super::same_place::{SamePlace, may_name};
use crate::generated::{hidden, label, located};
use crate::place::{is_assigning, is_place, peeled, root_of, same_tokens};
use omp_syntax::builtin::{self, Effect, lists};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{BinOp, Block, Error, Expr, ExprIf, Lit, Pat, Stmt, parse_quote};

/// The intrinsic that wraps the new value of a compare-and-swap, or the right operand of `&&` or
/// `||`. Another thread may change the place while that code runs, so if the code has a side
/// effect, the loop runs in order.
pub const SPECULATIVE: &str = "speculative";
/// The intrinsic that wraps an operator's right operand, a primitive or a reference to one, and
/// returns the primitive.
pub const OPERAND: &str = "operand";
/// Like [`OPERAND`], but refuses a reference, for which Rust would evaluate in another order.
pub const PRIMITIVE: &str = "primitive";

/// Like [`OPERAND`], but also takes a vector, whose components are updated one by one. Nothing may
/// read the result, and Rust's other order of evaluation for a vector must not matter.
pub const SUMMAND: &str = "summand";

/// A desugared `#[atomic]` statement.
pub struct AtomicStatement {
    pub place: Expr,
    /// An expression with the statement's effect and value, in terms of the atomic intrinsics.
    pub desugared: Expr,
}

const FORMS: &str = "`#[atomic]` takes `x op= v;`, `x = v;`, `let v = x;`, `x = x.min(v);`, `x = x.max(v);`, \
    `let old = { let old = x; x += v; old };` and `let won = if x == old { x = new; true } else { false };`";

/// The methods without side effects, which a compare-and-swap loop may safely call again.
const METHODS: &str = "min max wrapping_add wrapping_sub wrapping_mul \
    saturating_add saturating_sub saturating_mul";

/// Desugars an expression statement, or with `is_value` the initializer of a `let`.
pub fn desugar(expr: &Expr, is_value: bool) -> syn::Result<AtomicStatement> {
    let mut attributes = FirstAttribute(None);
    attributes.visit_expr(expr);
    if let Some(span) = attributes.0 {
        let message = "an atomic statement can't have an attribute inside it; evaluate this part in a \
                       `let` before the statement";
        return Err(Error::new(span, message));
    }
    let atomic = match peeled(expr) {
        Expr::If(choice) => compare_exchange(choice),
        Expr::Block(block) => capture(&block.block)?,
        place if is_value && is_place(place) => {
            let desugared = operation("atomic_load", place, quote!());
            Some(AtomicStatement { place: place.clone(), desugared })
        }
        statement => {
            AtomicUpdate::of(statement).and_then(|update| update.desugared(CapturedValue::None))
        }
    };
    atomic.ok_or_else(|| Error::new_spanned(expr, FORMS))
}

/// Finds the first `cfg`, `cfg_attr` or nested `atomic` attribute in a statement.
struct FirstAttribute(Option<Span>);

impl Visit<'_> for FirstAttribute {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let name = attribute.path().segments.last().map(|segment| segment.ident.to_string());
        if name.is_some_and(|name| lists("cfg cfg_attr atomic", &name)) {
            self.0.get_or_insert(attribute.span());
        }
    }
}

/// A statement that changes `place`.
struct AtomicUpdate<'e> {
    place: &'e Expr,
    operand: &'e Expr,
    /// Whether the right side repeats the place, as in `x = x + v`.
    repeats_place: bool,
    operator: Option<BinOp>,
    /// The value to store, in terms of the hidden variables `old` and `operand`.
    new: TokenStream,
    native: Option<&'static str>,
}

/// When a capturing form reads the place, relative to the update.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CapturedValue {
    None,
    Before,
    After,
}

impl<'e> AtomicUpdate<'e> {
    fn of(statement: &'e Expr) -> Option<Self> {
        let [old, value] = ["old", "operand"].map(hidden);
        let operator = |place, binary: &'e syn::ExprBinary, repeats_place| {
            let (operand, new, native) = (&*binary.right, applied(binary.op), native(&binary.op));
            Some(Self { place, operand, repeats_place, operator: Some(binary.op), new, native })
        };
        let assign = match peeled(statement) {
            Expr::Binary(binary) if is_assigning(&binary.op) => {
                return operator(&binary.left, binary, false);
            }
            Expr::Assign(assign) => assign,
            _ => return None,
        };
        let place = &*assign.left;
        let (operand, repeats_place, new, native) = match peeled(&assign.right) {
            Expr::Binary(binary) if same_tokens(&binary.left, place) => {
                return operator(place, binary, true);
            }
            Expr::MethodCall(call)
                if same_tokens(&call.receiver, place) && call.args.len() == 1 =>
            {
                let method = &call.method;
                let native = match method.to_string().as_str() {
                    "min" => Some("atomic_min"),
                    "max" => Some("atomic_max"),
                    name => lists(METHODS, name).then_some(None)?,
                };
                (&call.args[0], true, quote!(#old.#method(#value)), native)
            }
            _ => (&*assign.right, false, quote!(#value), Some("atomic_swap")),
        };
        Some(Self { place, operand, repeats_place, operator: None, new, native })
    }

    fn desugared(&self, reading: CapturedValue) -> Option<AtomicStatement> {
        let Self { place: written, operand, new, native, .. } = self;
        let [old, value] = ["old", "operand"].map(hidden);
        // How many times Rust evaluates the place before the operand, and how many times after.
        let before =
            usize::from(self.repeats_place) + usize::from(reading == CapturedValue::Before);
        let after = 1 + usize::from(reading == CapturedValue::After);
        let same = SamePlace::new(written, &operand.to_token_stream());
        // In `x[k] += v`, Rust evaluates `k` first if `v` is a reference.
        let is_ordered = self.operator.is_some() && !self.repeats_place && !same.is_evident();
        let is_borrowed = is_ordered && matches!(peeled(operand), Expr::Reference(_));
        let (place, mut steps) = match before + after {
            1 if !is_borrowed => (*written, vec![quote!()]),
            count => (&same.place, [vec![same.first()], vec![same.again(); count - 1]].concat()),
        };
        let variable = root_of(operand).filter(|_| is_inert(operand));
        let is_order_moot =
            !is_ordered || is_inert(operand) && variable.is_none_or(|it| !may_change(written, it));
        // Borrowing the operand's variable has rustc confirm that the subscripts don't change it.
        let (held, is_named) = (hidden("held"), |it| may_name(written.to_token_stream(), it, true));
        let (hold, release) = variable
            .filter(|&it| is_ordered && is_order_moot && is_named(it))
            .map(|it| (quote!(let #held = &#it;), quote!(let _ = &*#held;)))
            .unzip();
        let adds = matches!(native, Some("atomic_add" | "atomic_sub"));
        let wrapped = |name| intrinsic::call(name, operand.span(), quote!(#operand));
        let operand = match self.operator {
            None => (*operand).clone(),
            // Where Rust would short-circuit, the operand becomes the operator's identity.
            Some(op @ (BinOp::And(_) | BinOp::Or(_))) if !is_inert(operand) => {
                let (load, operand) =
                    (operation("atomic_load", place, quote!()), wrapped(SPECULATIVE));
                match op {
                    _ if reading != CapturedValue::None => return None,
                    BinOp::And(_) => parse_quote!(!#load || #operand),
                    _ => parse_quote!(!#load && #operand),
                }
            }
            Some(_)
                if adds && is_order_moot && is_inert(operand) && reading == CapturedValue::None =>
            {
                wrapped(SUMMAND)
            }
            Some(_) if is_order_moot || is_borrowed => wrapped(OPERAND),
            Some(_) => wrapped(PRIMITIVE),
        };
        let before = before + usize::from(is_borrowed);
        let bounds = (before > 0).then(|| bounds_check(place, self.operand));
        steps.insert(before, quote!(#bounds let #value = #operand;));

        let call = match native {
            Some(native) => operation(native, place, quote!(#value)),
            None => operation("atomic_update", place, quote!(|#old| #new)),
        };
        let overflow_check = adds.then(|| quote!(let _ = #new;));
        let result = match reading {
            CapturedValue::None => quote!(),
            CapturedValue::Before => quote!(#old),
            CapturedValue::After => new.clone(),
        };
        let desugared =
            parse_quote!({ #hold #(#steps)* let #old = #call; #release #overflow_check #result });
        let is_one_place = is_place(written)
            && (before + after == 1 && !is_borrowed || root_of(written).is_some());
        is_one_place.then(|| AtomicStatement { place: (*written).clone(), desugared })
    }
}

/// Whether `operand` is a literal or a path, whose evaluation has no side effect.
fn is_inert(operand: &Expr) -> bool {
    matches!(peeled(operand), Expr::Lit(_) | Expr::Path(_))
}

/// Whether `code` seems able to give `variable` another value.
fn may_change(code: &Expr, variable: &Ident) -> bool {
    let either = |a, b| may_change(a, variable) || may_change(b, variable);
    match peeled(code) {
        Expr::Path(_) => false,
        Expr::Binary(binary) if !is_assigning(&binary.op) => either(&binary.left, &binary.right),
        Expr::Index(index) => either(&index.expr, &index.index),
        Expr::Call(call) => {
            call.args.iter().chain([&*call.func]).any(|part| may_change(part, variable))
        }
        Expr::MethodCall(call)
            if builtin::effect(&call.method.to_string(), call.args.len())
                == Some(Effect::Reads) =>
        {
            call.args.iter().chain([&*call.receiver]).any(|part| may_change(part, variable))
        }
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => may_change(expr, variable),
        other => may_name(other.to_token_stream(), variable, true),
    }
}

/// `old op operand`, for `op` or `op=`, with panics shown at the user's operator.
fn applied(op: BinOp) -> TokenStream {
    let [old, value] = ["old", "operand"].map(|name| located(hidden(name), op.span()));
    let mut symbols: Vec<_> = op.to_token_stream().into_iter().collect();
    symbols.truncate(symbols.len() - usize::from(is_assigning(&op)));
    // The parentheses carry the operator's span, which a panic takes as its location.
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

/// Desugars a capture: `{ let old = x; x += v; old }` or `{ x += v; x }`.
fn capture(block: &Block) -> syn::Result<Option<AtomicStatement>> {
    let (read, statement, reading) = match &block.stmts[..] {
        [Stmt::Local(old), Stmt::Expr(statement, Some(_)), Stmt::Expr(result, None)]
            if let (Pat::Ident(binding), Some(init)) = (&old.pat, &old.init)
                && same_tokens(binding, result)
                && init.diverge.is_none() =>
        {
            refuse_uses(&binding.ident, statement)?;
            (&*init.expr, statement, CapturedValue::Before)
        }
        [Stmt::Expr(statement, Some(_)), Stmt::Expr(result, None)] => {
            (result, statement, CapturedValue::After)
        }
        _ => return Ok(None),
    };
    let update = AtomicUpdate::of(statement).filter(|update| same_tokens(update.place, read));
    Ok(update.and_then(|update| update.desugared(reading)))
}

fn refuse_uses(old: &Ident, statement: &Expr) -> syn::Result<()> {
    if !may_name(statement.to_token_stream(), old, false) {
        return Ok(());
    }
    let message = format!(
        "`{old}` is known only once the atomic update has happened, so the update can't use that \
         name; rename it, or read the value with `#[atomic] let` and store it with a compare-and-swap"
    );
    Err(Error::new_spanned(statement, message))
}

/// Desugars `if x == old { x = new; true } else { false }` or `if x == old { x = new; }`.
fn compare_exchange(choice: &ExprIf) -> Option<AtomicStatement> {
    let is_just = |statements: &[Stmt], value: bool| matches!(statements, [Stmt::Expr(Expr::Lit(syn::ExprLit { lit: Lit::Bool(given), .. }), None)] if given.value == value);
    let (Expr::Binary(test), [Stmt::Expr(Expr::Assign(store), _), rest @ ..]) =
        (peeled(&choice.cond), &choice.then_branch.stmts[..])
    else {
        return None;
    };
    let end = match choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
        None if rest.is_empty() => quote!(;),
        Some(Expr::Block(it)) if is_just(rest, true) && is_just(&it.block.stmts, false) => quote!(),
        _ => return None,
    };
    let (written, new, [wanted, value]) =
        (&*store.left, &*store.right, ["expected", "operand"].map(hidden));
    let is_left = same_tokens(&test.left, written);
    let expected = match test.op {
        BinOp::Eq(_) if is_left => &test.right,
        BinOp::Eq(_) if same_tokens(&test.right, written) => &test.left,
        _ => return None,
    };
    let same = SamePlace::new(written, &quote!(#expected #new));
    let bounds = is_left.then(|| bounds_check(&same.place, expected));
    let mut operands = [same.first(), quote!(#bounds let #wanted = #expected;)];
    operands.rotate_left(usize::from(!is_left));

    let swap = |new| operation("atomic_compare_exchange", &same.place, quote!(#wanted, #new));
    let outcome = if is_inert(new) && same.is_evident() {
        let swap = swap(new.to_token_stream());
        quote!(#swap == #wanted)
    } else {
        let (load, again) = (operation("atomic_load", &same.place, quote!()), same.again());
        let new = intrinsic::call(SPECULATIVE, new.span(), quote!(#new));
        let swap = swap(quote!(#value));
        quote!(#load == #wanted && { let #value = #new; #again #swap == #wanted })
    };
    let won = hidden("won");
    let desugared = parse_quote!({ #(#operands)* let #won = #outcome; #won #end });
    root_of(written).map(|_| AtomicStatement { place: written.clone(), desugared })
}

/// Code that panics if `place` is out of bounds, as Rust does before it evaluates `operand`.
///
/// The code breaks out of an atomic call once the element is found, since even an atomic load has a
/// cost.
fn bounds_check(place: &Expr, operand: &Expr) -> TokenStream {
    if is_inert(operand) {
        return quote!();
    }
    let found = label("found", Span::call_site());
    let call = operation("atomic_swap", place, quote!(break #found));
    quote!(#found: { #call; };)
}

fn operation(name: &str, place: &Expr, operands: TokenStream) -> Expr {
    let span: Span = place.span();
    intrinsic::call(name, span, quote_spanned!(span=> &mut #place, #operands))
}
