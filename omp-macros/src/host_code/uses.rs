//! Finds how a loop uses the places that may be present, and whether its code can be duplicated.

use super::macros::in_format_strings;
use super::mention::Mention;
use super::methods::*;
use super::names::Names;
use super::places::subscripts_of;
use crate::place::{FieldPath, is_assigning, is_place, peeled, peeled_mut, root_of};
use omp_syntax::builtin::lists;
use proc_macro2::Ident;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Stmt};

/// Macros that declare nothing, and whose arguments are expressions.
pub const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    print println eprint eprintln panic unreachable todo unimplemented format write writeln vec matches";

/// What a use does with its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    /// Only its length is used.
    Length,
    Read,
    /// It is an operand of arithmetic, a range or a cast, and so is copied.
    Copied,
    /// It is compared or formatted.
    Inspected,
    /// It is an argument, so that a `&mut` in it is reborrowed.
    Passed,
    Assigned,
    /// A method changes its elements.
    Changed,
    Resized,
    /// An element is borrowed for a call, mutably or not.
    Lent(bool),
    /// It is borrowed, mutably or not, by something whose uses are all in the loop.
    Borrowed(bool),
    /// A borrow of it, mutable or not, goes to a call or to a variable that aliases all of it.
    Handed(bool),
    /// It is the receiver of an unknown method.
    Unknown,
}

impl UseKind {
    /// Whether it writes the elements, or lets other code do so.
    pub fn writes(self) -> bool {
        use UseKind::*;
        matches!(self, Assigned | Changed | Lent(true) | Borrowed(true) | Handed(true))
    }
}

pub struct PlaceUse {
    pub mention: Mention,
    pub kind: UseKind,
    /// The name of the method that it is the receiver of, if any.
    pub method: Option<String>,
    /// Whether another iteration may follow this use, which proves that no older borrow conflicts
    /// with it.
    pub is_repeated: bool,
    pub is_in_macro: bool,
    /// How many subscripts the place has.
    pub subscripts: usize,
}

/// A visitor that calls `found` with each use and its place expression.
pub struct UseFinder<'a, F> {
    names: &'a Names,
    found: F,
    is_leaving: bool,
    is_in_macro: bool,
    /// The variables that are passed to calls without a subscript.
    pub passed: Vec<Ident>,
    pub has_loops: bool,
    /// Whether the code holds anything that can't be duplicated, or that may keep a borrow from one
    /// iteration to the next.
    pub is_unfit: bool,
}

impl<'a, F: FnMut(PlaceUse, &mut Expr)> UseFinder<'a, F> {
    pub fn new(names: &'a Names, found: F) -> Self {
        let passed = Vec::new();
        Self {
            names,
            found,
            is_leaving: false,
            is_in_macro: false,
            passed,
            has_loops: false,
            is_unfit: false,
        }
    }

    fn place(&mut self, place: &mut Expr, kind: UseKind) {
        self.receiver(place, kind, None);
    }

    fn receiver(&mut self, place: &mut Expr, kind: UseKind, method: Option<String>) {
        if matches!(kind, UseKind::Passed | UseKind::Handed(_) | UseKind::Unknown)
            && !is_element(place)
        {
            self.passed.extend(root_of(place).cloned());
        }
        let Some(mention) = self.names.mention(place) else {
            self.hidden(place, kind);
            return self.inside(place, kind);
        };
        let subscripts = subscripts_of(place).len();
        subscripts_of(place).into_iter().for_each(|it| self.visit_expr_mut(it));
        let (is_repeated, is_in_macro) = (!self.is_leaving, self.is_in_macro);
        (self.found)(
            PlaceUse { mention, kind, method, is_repeated, is_in_macro, subscripts },
            place,
        );
    }

    /// Reports a place that an enclosing loop's guard has hidden. It counts as used, though it
    /// needs no guard.
    fn hidden(&mut self, place: &Expr, kind: UseKind) {
        if is_place(place)
            && root_of(place).is_none()
            && let Ok(mut copy) = syn::parse2::<Expr>(quote!(#place))
            && let Some(mention) = self.names.mention(&copy)
        {
            let subscripts = subscripts_of(&mut copy).len();
            let it = PlaceUse {
                mention,
                kind,
                method: None,
                is_repeated: false,
                is_in_macro: true,
                subscripts,
            };
            (self.found)(it, &mut copy);
        }
    }

    /// Visits the operands of an expression that is not itself a possibly present place.
    fn inside(&mut self, expr: &mut Expr, kind: UseKind) {
        if FieldPath::of(expr).is_some() {
            return;
        }
        match peeled_mut(expr) {
            Expr::Tuple(parts) => parts.elems.iter_mut().for_each(|part| self.place(part, kind)),
            Expr::Array(_) | Expr::Call(_) | Expr::Struct(_) if kind == UseKind::Assigned => {
                self.is_unfit = true;
            }
            Expr::Assign(assign) => {
                self.is_unfit |= self.may_keep_borrow(assign);
                self.place(&mut assign.left, UseKind::Assigned);
                self.visit_expr_mut(&mut assign.right);
            }
            Expr::Binary(binary) => {
                let (left, right) = match binary.op {
                    BinOp::Eq(_) | BinOp::Ne(_) => (UseKind::Inspected, UseKind::Inspected),
                    _ if is_assigning(&binary.op) => (UseKind::Assigned, UseKind::Copied),
                    BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => {
                        (UseKind::Read, UseKind::Read)
                    }
                    _ => (UseKind::Copied, UseKind::Copied),
                };
                self.place(&mut binary.left, left);
                self.place(&mut binary.right, right);
            }
            Expr::Range(range) => {
                range
                    .start
                    .iter_mut()
                    .chain(&mut range.end)
                    .for_each(|it| self.place(it, UseKind::Copied));
            }
            Expr::Cast(cast)
                if !matches!(*cast.ty, syn::Type::Ptr(_) | syn::Type::Reference(_)) =>
            {
                self.place(&mut cast.expr, UseKind::Copied);
            }
            Expr::Reference(borrow) => {
                let is_mutable = borrow.mutability.is_some();
                let is_section = matches!(peeled(&borrow.expr), Expr::Index(_));
                let kind = match kind {
                    UseKind::Passed if is_element(&borrow.expr) => UseKind::Lent(is_mutable),
                    _ if is_element(&borrow.expr) => UseKind::Borrowed(is_mutable),
                    UseKind::Read | UseKind::Copied | UseKind::Inspected if is_section => {
                        UseKind::Borrowed(is_mutable)
                    }
                    _ => UseKind::Handed(is_mutable),
                };
                self.place(&mut borrow.expr, kind);
            }
            Expr::Call(call) => {
                self.place(&mut call.func, UseKind::Unknown);
                call.args.iter_mut().for_each(|argument| self.place(argument, UseKind::Passed));
            }
            Expr::MethodCall(call) => {
                let is_spent = is_named(ITERATING, call) || is_named(SPENDING, call);
                self.method_call(call, is_spent);
            }
            Expr::ForLoop(inner) => {
                self.has_loops = true;
                self.spent(&mut inner.expr);
                self.visit_pat_mut(&mut inner.pat);
                self.visit_block_mut(&mut inner.body);
                self.is_unfit |= !inner.attrs.is_empty();
            }
            expr @ (Expr::While(_) | Expr::Loop(_)) => {
                self.has_loops = true;
                visit_mut::visit_expr_mut(self, expr);
            }
            expr @ (Expr::Return(_) | Expr::Break(_)) => {
                self.leaving(|this| visit_mut::visit_expr_mut(this, expr));
            }
            Expr::Closure(_)
            | Expr::Async(_)
            | Expr::Await(_)
            | Expr::Const(_)
            | Expr::RawAddr(_)
            | Expr::Unsafe(_) => self.is_unfit = true,
            expr => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// Visits an iterator that is consumed at once. Its closures can be duplicated, since their
    /// types go nowhere else.
    pub fn spent(&mut self, items: &mut Expr) {
        match peeled_mut(items) {
            Expr::MethodCall(call) => self.method_call(call, true),
            _ => self.place(items, UseKind::Read),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall, is_spent: bool) {
        self.is_unfit |= is_owners_array(call);
        match self.names.mention(&call.receiver) {
            None if is_spent && !is_place(&call.receiver) => {
                self.spent(&mut call.receiver);
            }
            mention => {
                let (kind, method) = (use_kind_of(call, mention.as_ref()), call.method.to_string());
                self.receiver(&mut call.receiver, kind, Some(method));
            }
        }
        let takes_items = is_named(ITERATING_ARGUMENTS, call);
        for argument in &mut call.args {
            match argument {
                Expr::Closure(closure) if is_spent && closure.asyncness.is_none() => {
                    visit_mut::visit_expr_closure_mut(self, closure);
                }
                _ if is_spent && takes_items => self.spent(argument),
                _ if takes_items => self.place(argument, UseKind::Read),
                _ => self.place(argument, UseKind::Passed),
            }
        }
    }

    /// Whether `assign` may store a new borrow in a variable from outside the loop.
    fn may_keep_borrow(&self, assign: &syn::ExprAssign) -> bool {
        let is_reference =
            |it: &Expr| self.names.mention(it).is_some_and(|it| it.reference.is_some());
        let borrows = match peeled(&assign.right) {
            Expr::Reference(_) => true,
            Expr::Call(call) => call
                .args
                .iter()
                .any(|it| matches!(it, Expr::Reference(borrow) if borrow.mutability.is_some())),
            Expr::MethodCall(call) => may_borrow(call),
            _ => false,
        };
        matches!(peeled(&assign.left), Expr::Path(it) if self.names.is_declared(&it.path))
            && (borrows || is_reference(&assign.left))
    }

    fn leaving(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_leaving, true);
        visit(self);
        self.is_leaving = outer;
    }
}

/// Whether `place` lies in one element of an array.
fn is_element(place: &Expr) -> bool {
    match peeled(place) {
        Expr::Index(index) => !matches!(peeled(&index.index), Expr::Range(_)),
        Expr::Field(field) => is_element(&field.base),
        _ => false,
    }
}

fn use_kind_of(call: &ExprMethodCall, mention: Option<&Mention>) -> UseKind {
    let is_element = is_element(&call.receiver);
    let is_mutable = !is_element && mention.is_none_or(|it| takes_mutable(call, it));
    match () {
        _ if is_named("len is_empty", call) => UseKind::Length,
        _ if is_named(VIEWS, call) => UseKind::Unknown,
        _ if is_mutable && (is_named(CHANGING, call) || is_named(REPLACING, call)) => {
            UseKind::Changed
        }
        _ if is_mutable && is_named(RESIZING, call) => UseKind::Resized,
        _ if is_mutable && is_named(LENDING, call) => UseKind::Borrowed(true),
        _ if is_named(PICKING, call) => {
            UseKind::Borrowed(call.method.to_string().ends_with("_mut"))
        }
        _ if is_named(READING, call) => UseKind::Borrowed(false),
        _ if is_element && is_named(ON_NUMBERS, call) && !is_named(CHANGING, call) => UseKind::Read,
        _ if is_element && call.method == "clone" => UseKind::Read,
        _ => UseKind::Unknown,
    }
}

impl<F: FnMut(PlaceUse, &mut Expr)> VisitMut for UseFinder<'_, F> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.place(expr, UseKind::Read);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let leaves = |statement: &Stmt| match statement {
            Stmt::Expr(Expr::Return(_) | Expr::Break(_), _) => true,
            Stmt::Expr(Expr::Continue(next), _) => next.label.is_some(),
            Stmt::Macro(call) => call.mac.path.is_ident("panic"),
            _ => false,
        };
        match block.stmts.iter().any(leaves) {
            true => self.leaving(|this| visit_mut::visit_block_mut(this, block)),
            false => visit_mut::visit_block_mut(self, block),
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let first = quote!(#statement).into_iter().next();
        self.is_unfit |= first.is_some_and(|it| it.to_string() == "#");
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        self.is_unfit |= binding.by_ref.is_some();
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    /// Visits a copy of the macro's arguments, since the macro may print their source text.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
        let arguments = &call.tokens;
        self.is_unfit |= !lists(PLAIN_MACROS, &name);
        let outer = std::mem::replace(&mut self.is_in_macro, true);
        match syn::parse2(quote!([#arguments])) {
            Ok(Expr::Array(mut list)) if name != "vec" => self.leaving(|this| {
                for (position, argument) in list.elems.iter_mut().enumerate() {
                    let is_target = position == 0 && name.starts_with("write");
                    this.place(
                        argument,
                        if is_target { UseKind::Unknown } else { UseKind::Inspected },
                    );
                }
            }),
            Ok(mut list) => self.leaving(|this| this.visit_expr_mut(&mut list)),
            Err(_) => self.is_unfit = true,
        }
        for name in in_format_strings(call.tokens.clone()) {
            self.leaving(|this| this.place(&mut syn::parse_quote!(#name), UseKind::Inspected));
        }
        self.is_in_macro = outer;
    }

    /// A directive may launch a loop, and `cfg` may remove a name.
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {
        self.is_unfit = true;
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {
        self.is_unfit = true;
    }
}
