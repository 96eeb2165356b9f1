//! How a loop uses the places that may be present, and whether it can be written twice.

use super::methods::*;
use super::names::{Mention, Names};
use super::places::subscripts_of;
use crate::place::{FieldPath, is_assigning, is_place, peeled, peeled_mut, root_of};
use omp_syntax::builtin::lists;
use proc_macro2::Ident;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprMethodCall, Stmt};

/// These declare nothing, and take expressions.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    print println eprint eprintln panic unreachable todo unimplemented format write writeln vec matches";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// Only its length is used.
    Measured,
    Read,
    /// It is an operand of arithmetic, a range or a cast, and so is copied.
    Counted,
    /// It is compared or formatted.
    Shown,
    /// It is an argument, so that a `&mut` in it is reborrowed.
    Passed,
    Assigned,
    /// A method changes its elements.
    Changed,
    Resized,
    /// An element is borrowed for a call, mutably or not.
    Lent(bool),
    /// It is borrowed by something that stays in sight.
    Borrowed(bool),
    /// A borrow of it goes to a call, or to a variable that stands for all of it.
    Handed(bool),
    /// It is the receiver of a method that may be anyone's.
    Unknown,
}

pub struct Use {
    pub mention: Mention,
    pub way: Way,
    /// The method of slices that it is the receiver of.
    pub method: Option<String>,
    /// Whether another iteration may follow it, which shows that no older borrow is in its way.
    pub is_repeated: bool,
    pub is_in_macro: bool,
    /// How many subscripts it has.
    pub subscripts: usize,
}

/// Shows `found` each use, with its place.
pub struct Uses<'a, F> {
    names: &'a Names,
    found: F,
    is_leaving: bool,
    is_in_macro: bool,
    /// The variables that are passed to calls as they stand.
    pub passed: Vec<Ident>,
    pub has_loops: bool,
    /// Whether it holds anything that can't be written twice, or that may keep a borrow from one
    /// iteration to the next.
    pub is_unfit: bool,
}

impl<'a, F: FnMut(Use, &mut Expr)> Uses<'a, F> {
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

    fn place(&mut self, place: &mut Expr, way: Way) {
        self.receiver(place, way, None);
    }

    fn receiver(&mut self, place: &mut Expr, way: Way, method: Option<String>) {
        if matches!(way, Way::Passed | Way::Handed(_) | Way::Unknown) && !is_element(place) {
            self.passed.extend(root_of(place).cloned());
        }
        let Some(mention) = self.names.mention(place) else {
            self.hidden(place, way);
            return self.inside(place, way);
        };
        let subscripts = subscripts_of(place).len();
        subscripts_of(place).into_iter().for_each(|it| self.visit_expr_mut(it));
        let (is_repeated, is_in_macro) = (!self.is_leaving, self.is_in_macro);
        (self.found)(Use { mention, way, method, is_repeated, is_in_macro, subscripts }, place);
    }

    /// A place that a loop around has hidden still counts as used, though it needs no guard.
    fn hidden(&mut self, place: &Expr, way: Way) {
        if is_place(place)
            && root_of(place).is_none()
            && let Ok(mut copy) = syn::parse2::<Expr>(quote!(#place))
            && let Some(mention) = self.names.mention(&copy)
        {
            let subscripts = subscripts_of(&mut copy).len();
            let it = Use {
                mention,
                way,
                method: None,
                is_repeated: false,
                is_in_macro: true,
                subscripts,
            };
            (self.found)(it, &mut copy);
        }
    }

    /// An expression that is no place which may be present.
    fn inside(&mut self, expr: &mut Expr, way: Way) {
        if FieldPath::of(expr).is_some() {
            return;
        }
        match peeled_mut(expr) {
            Expr::Tuple(parts) => parts.elems.iter_mut().for_each(|part| self.place(part, way)),
            Expr::Array(_) | Expr::Call(_) | Expr::Struct(_) if way == Way::Assigned => {
                self.is_unfit = true;
            }
            Expr::Assign(assign) => {
                self.is_unfit |= self.may_keep_borrow(assign);
                self.place(&mut assign.left, Way::Assigned);
                self.visit_expr_mut(&mut assign.right);
            }
            Expr::Binary(binary) => {
                let (left, right) = match binary.op {
                    BinOp::Eq(_) | BinOp::Ne(_) => (Way::Shown, Way::Shown),
                    _ if is_assigning(&binary.op) => (Way::Assigned, Way::Counted),
                    BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => {
                        (Way::Read, Way::Read)
                    }
                    _ => (Way::Counted, Way::Counted),
                };
                self.place(&mut binary.left, left);
                self.place(&mut binary.right, right);
            }
            Expr::Range(range) => {
                range
                    .start
                    .iter_mut()
                    .chain(&mut range.end)
                    .for_each(|it| self.place(it, Way::Counted));
            }
            Expr::Cast(cast)
                if !matches!(*cast.ty, syn::Type::Ptr(_) | syn::Type::Reference(_)) =>
            {
                self.place(&mut cast.expr, Way::Counted);
            }
            Expr::Reference(borrow) => {
                let is_mutable = borrow.mutability.is_some();
                let is_section = matches!(peeled(&borrow.expr), Expr::Index(_));
                let way = match way {
                    Way::Passed if is_element(&borrow.expr) => Way::Lent(is_mutable),
                    _ if is_element(&borrow.expr) => Way::Borrowed(is_mutable),
                    Way::Read | Way::Counted | Way::Shown if is_section => {
                        Way::Borrowed(is_mutable)
                    }
                    _ => Way::Handed(is_mutable),
                };
                self.place(&mut borrow.expr, way);
            }
            Expr::Call(call) => {
                self.place(&mut call.func, Way::Unknown);
                call.args.iter_mut().for_each(|argument| self.place(argument, Way::Passed));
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

    /// An iterator that is used up on the spot. The types of its closures go nowhere else.
    pub fn spent(&mut self, items: &mut Expr) {
        match peeled_mut(items) {
            Expr::MethodCall(call) => self.method_call(call, true),
            _ => self.place(items, Way::Read),
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall, is_spent: bool) {
        self.is_unfit |= is_named("device device_mut", call);
        match self.names.mention(&call.receiver) {
            None if is_spent && !is_place(&call.receiver) => {
                self.spent(&mut call.receiver);
            }
            mention => {
                let (way, method) = (way_of(call, mention.as_ref()), call.method.to_string());
                self.receiver(&mut call.receiver, way, Some(method));
            }
        }
        let takes_items = is_named(ITERATING_ARGUMENTS, call);
        for argument in &mut call.args {
            match argument {
                Expr::Closure(closure) if is_spent && closure.asyncness.is_none() => {
                    visit_mut::visit_expr_closure_mut(self, closure);
                }
                _ if is_spent && takes_items => self.spent(argument),
                _ if takes_items => self.place(argument, Way::Read),
                _ => self.place(argument, Way::Passed),
            }
        }
    }

    /// Whether an outer variable may be given a borrow in place of another.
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

/// Whether it lies in one element of an array.
fn is_element(place: &Expr) -> bool {
    match peeled(place) {
        Expr::Index(index) => !matches!(peeled(&index.index), Expr::Range(_)),
        Expr::Field(field) => is_element(&field.base),
        _ => false,
    }
}

fn way_of(call: &ExprMethodCall, mention: Option<&Mention>) -> Way {
    let is_element = is_element(&call.receiver);
    let is_mutable = !is_element && mention.is_none_or(|it| takes_mutable(call, it));
    match () {
        _ if is_named("len is_empty", call) => Way::Measured,
        _ if is_named(VIEWS, call) => Way::Unknown,
        _ if is_mutable && (is_named(CHANGING, call) || is_named(REPLACING, call)) => Way::Changed,
        _ if is_mutable && is_named(RESIZING, call) => Way::Resized,
        _ if is_mutable && is_named(LENDING, call) => Way::Borrowed(true),
        _ if is_named(PICKING, call) => Way::Borrowed(call.method.to_string().ends_with("_mut")),
        _ if is_named(READING, call) => Way::Borrowed(false),
        _ if is_element && is_named(ON_NUMBERS, call) && !is_named(CHANGING, call) => Way::Read,
        _ if is_element && call.method == "clone" => Way::Read,
        _ => Way::Unknown,
    }
}

impl<F: FnMut(Use, &mut Expr)> VisitMut for Uses<'_, F> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.place(expr, Way::Read);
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

    /// Its arguments are looked at in a copy, since it may print them.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
        let arguments = &call.tokens;
        self.is_unfit |= !lists(PLAIN_MACROS, &name);
        let outer = std::mem::replace(&mut self.is_in_macro, true);
        match syn::parse2(quote!([#arguments])) {
            Ok(Expr::Array(mut list)) if name != "vec" => self.leaving(|this| {
                for (position, argument) in list.elems.iter_mut().enumerate() {
                    let is_target = position == 0 && name.starts_with("write");
                    this.place(argument, if is_target { Way::Unknown } else { Way::Shown });
                }
            }),
            Ok(mut list) => self.leaving(|this| this.visit_expr_mut(&mut list)),
            Err(_) => self.is_unfit = true,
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
