//! The allow-list of code without side effects, and what rustc must confirm about its types.
//!
//! Each claim about a type is asked in dead code beside the statement that relies on it. No claim
//! covers a call, but the kernel's IR can: a kernel's callees change only what they are passed by
//! `&mut`.

use super::claim;
use super::claims::{Claims, question, question_of_len};
use crate::generated::is_hidden;
use crate::marked_loop::Analysis;
use crate::marker::Marker;
use crate::place::{is_assigning, is_place, peeled, root_of};
use crate::profile;
use omp_plan::AccessKind;
use omp_syntax::Planned;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Lit, Pat, Stmt, Type, UnOp, parse_quote};

const PRIMITIVES: &str = "u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64";
/// Inherent methods of integers, which win over any trait's and can't panic.
const OF_INTEGERS: &str = "count_ones leading_zeros trailing_zeros abs_diff \
    wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul";
const OF_FLOATS: &str = "abs sqrt floor ceil round trunc is_nan is_finite is_infinite to_bits";
/// Inherent methods of unsigned integers that may panic. On a signed integer, a trait may supply
/// the name.
const OF_UNSIGNED_PANICKING: &str = "div_ceil next_multiple_of next_power_of_two";

/// Returns `operand`, and adds the claims under which it neither has a side effect nor panics.
pub fn harmless(operand: &Expr, analysis: &Analysis, claims: &mut Claims) -> Expr {
    PurityChecker { may_panic: false, ..PurityChecker::new(analysis, claims, &[]) }.operand(operand)
}

/// Returns `operand`, and adds the claims under which it has no side effect.
pub fn without_effects(operand: &Expr, analysis: &Analysis, claims: &mut Claims) -> Expr {
    PurityChecker::new(analysis, claims, &[]).operand(operand)
}

pub struct PurityChecker<'a> {
    analysis: &'a Analysis,
    claims: &'a mut Claims,
    /// The variables that borrow a part of an array mutably. They may only be read through.
    borrows: &'a [String],
    may_panic: bool,
    /// Whether the code is a scan's first pass, which may assign its own variables and leave
    /// blocks.
    pub is_whole_pass: bool,
    /// The innermost access around the code that is being visited.
    access: Option<u32>,
    /// The questions about the current statement.
    questions: Vec<TokenStream>,
    /// Whether all the code so far is on the allow-list.
    pub is_listed: bool,
    /// Whether the code has a loop, or a call that may hold one.
    pub may_run_long: bool,
}

impl<'a> PurityChecker<'a> {
    pub fn new(analysis: &'a Analysis, claims: &'a mut Claims, borrows: &'a [String]) -> Self {
        let questions = Vec::new();
        Self {
            analysis,
            claims,
            borrows,
            may_panic: true,
            is_whole_pass: false,
            access: None,
            questions,
            is_listed: true,
            may_run_long: false,
        }
    }

    /// Checks one operand. If its syntax is off the allow-list, the kernel's IR decides.
    fn operand(mut self, operand: &Expr) -> Expr {
        let (mut checked, slots) = (operand.clone(), self.claims.slots.len());
        self.visit_expr_mut(&mut checked);
        if !self.is_listed {
            self.claims.slots.truncate(slots);
            self.claims.needs_kernel = true;
            return operand.clone();
        }
        let questions = self.take_questions();
        parse_quote!(({ #questions #checked }))
    }

    pub fn take_questions(&mut self) -> Option<Stmt> {
        self.claims.ask(std::mem::take(&mut self.questions))
    }

    fn ask(&mut self, subject: &Expr, references: usize, name: &str) {
        self.questions.push(question(subject, self.access, references, name));
    }

    /// Asks that `operand` be a number. Binary operators are skipped, since their own operands are
    /// asked about, and std's operators on numbers return numbers.
    fn ask_number(&mut self, operand: &Expr) {
        match peeled(operand) {
            Expr::Binary(_) | Expr::Lit(syn::ExprLit { lit: Lit::Int(_), .. }) => {}
            Expr::Cast(cast) if is_primitive(&cast.ty) || matches!(*cast.ty, Type::Infer(_)) => {}
            _ => self.ask(operand, 0, "is_number"),
        }
    }

    /// Asks that `value` be no reference, since a coercion could call its referent's `Deref`. Only
    /// places and borrows are asked about: other expressions give no reference, or have their parts
    /// checked.
    fn ask_uncoerced(&mut self, value: &Expr) {
        let value = peeled(value);
        if is_place(value) || Marker::read(value).is_some() || matches!(value, Expr::Reference(_)) {
            self.ask(value, 0, "is_value");
        }
    }

    fn ask_slice(&mut self, base: &Expr) {
        match Marker::read(peeled(base)) {
            Some((Marker::Capture(capture), _)) => {
                let capture = capture as usize;
                if !self.claims.arrays.contains(&capture) {
                    self.claims.arrays.push(capture);
                }
            }
            _ => self.ask(base, 1, "is_slice"),
        }
    }

    fn ask_never_overflows(&mut self, operand: &Expr) {
        if !self.may_panic {
            let (claim, checks) = (claim(), profile::overflow_checks());
            let is_float = question(operand, self.access, 1, "is_float");
            self.questions.push(quote!(#claim::If::<{ #checks }, _>(#is_float)));
        }
    }

    fn is_borrow(&self, place: &Expr) -> bool {
        root_of(place).is_some_and(|name| self.borrows.contains(&name.unraw().to_string()))
    }

    /// Leaves `expr` to the kernel's IR. It binds variables that a question beside the statement
    /// couldn't name.
    fn visit_for_the_kernel(&mut self, expr: &mut Expr) {
        self.claims.needs_kernel = true;
        visit_mut::visit_expr_mut(self, expr);
    }

    /// Checks the place in a `let` that borrows an element, without rewriting it.
    pub fn visit_borrowed(&mut self, access: u32, place: &Expr) {
        self.access = Some(access);
        let slots = self.claims.slots.len();
        self.visit_expr_mut(&mut place.clone());
        self.is_listed &= self.claims.slots.len() == slots;
    }

    /// Checks the base of a field, a subscript or a `*`, where an element borrow is allowed.
    fn visit_base(&mut self, base: &mut Expr) {
        if !(matches!(peeled(base), Expr::Path(_)) && self.is_borrow(base)) {
            self.visit_expr_mut(base);
        }
    }

    fn visit_marked(&mut self, marker: Marker, inner: &mut Expr) {
        match (marker, inner) {
            (Marker::Capture(_), _) => {}
            (Marker::Access(number), place) => {
                let access = &self.analysis.resolved.accesses[number as usize];
                self.is_listed &= access.kind == AccessKind::Read;
                let outer = self.access.replace(number);
                self.visit_expr_mut(place);
                self.access = outer;
            }
            (Marker::Subscript(planned), Expr::Index(index)) => self.visit_index(index, planned),
            _ => self.is_listed = false,
        }
    }

    fn visit_index(&mut self, index: &mut syn::ExprIndex, planned: Planned) {
        self.ask_slice(&index.expr);
        self.is_listed &= self.may_panic || planned != Planned::No;
        self.claims.needs_bounds |= !self.may_panic;
        // A program may implement `Index` for a subscript of its own type.
        if !matches!(peeled(&index.index), Expr::Range(_)) {
            self.ask_number(&index.index);
        }
        self.visit_base(&mut index.expr);
        self.visit_expr_mut(&mut index.index);
    }

    fn visit_binary(&mut self, binary: &mut syn::ExprBinary) {
        use BinOp::*;
        self.ask_number(&binary.left);
        self.ask_number(&binary.right);
        match binary.op {
            Add(_) | Sub(_) | Mul(_) | Shl(_) | Shr(_) => self.ask_never_overflows(&binary.left),
            Div(_) | Rem(_) if !self.may_panic && !is_nonzero(&binary.right) => {
                self.ask(&binary.left, 1, "is_float");
            }
            op if is_assigning(&op) => self.check_assignee(&binary.left),
            _ => {}
        }
        self.visit_expr_mut(&mut binary.left);
        self.visit_expr_mut(&mut binary.right);
    }

    /// Allows an assignment only in a first pass. It can only hit that pass's own variables, since
    /// the closure borrows all others immutably.
    fn check_assignee(&mut self, left: &Expr) {
        self.is_listed &= self.is_whole_pass && root_of(left).is_some() && !self.is_borrow(left);
    }

    fn visit_method(&mut self, call: &mut syn::ExprMethodCall) {
        let (name, receiver) = (call.method.to_string(), &call.receiver);
        self.is_listed &= !self.is_borrow(receiver);
        match name.as_str() {
            "len" | "is_empty" => {
                self.ask_slice(receiver);
                // A written array has no value to ask about here. `confirm_lengths` checks it.
                let is_written = matches!(Marker::read(peeled(receiver)), Some((Marker::Capture(it), _))
                    if self.analysis.resolved.is_written(it as usize));
                if !is_written {
                    self.questions.push(question_of_len(receiver, self.access, &call.method));
                }
            }
            "min" | "max" => self.ask(receiver, 0, "has_std_min"),
            _ if lists(OF_FLOATS, &name) => self.ask(receiver, 0, "is_float"),
            _ if lists(OF_INTEGERS, &name) || self.may_panic && name == "pow" => {
                self.ask(receiver, 0, "is_integer");
            }
            _ if name == "is_multiple_of"
                || self.may_panic && lists(OF_UNSIGNED_PANICKING, &name) =>
            {
                self.ask(receiver, 0, "is_unsigned");
            }
            _ => (self.claims.needs_kernel, self.may_run_long) = (true, true),
        }
        visit_mut::visit_expr_method_call_mut(self, call);
    }
}

impl VisitMut for PurityChecker<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let (Some((marker, _)), Expr::Call(call)) = (Marker::read(&expr.clone()), &mut *expr) {
            return self.visit_marked(marker, &mut call.args[0]);
        }
        let whole = &expr.clone();
        self.may_run_long |= matches!(whole, Expr::ForLoop(_));
        coercible_parts(whole).into_iter().for_each(|part| self.ask_uncoerced(part));
        match expr {
            Expr::Binary(binary) => return self.visit_binary(binary),
            Expr::MethodCall(call) => return self.visit_method(call),
            Expr::Index(index) => return self.visit_index(index, Planned::No),
            Expr::Field(field) => {
                self.ask(&field.base, 2, "has_own_fields");
                return self.visit_base(&mut field.base);
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: pointer, .. }) => {
                self.ask(pointer, 0, "is_reference");
                return self.visit_base(pointer);
            }
            Expr::Unary(unary) if !matches!(peeled(&unary.expr), Expr::Lit(_)) => {
                self.ask_number(&unary.expr);
                if matches!(unary.op, UnOp::Neg(_)) {
                    self.ask_never_overflows(&unary.expr);
                }
            }
            // `None` has no type outside its statement, so no question can be asked about it.
            Expr::Path(path) if path.path.segments.last().is_some_and(|it| it.ident == "None") => {
                self.claims.needs_kernel = true;
            }
            // A constant is a new value each time, which may have a destructor.
            Expr::Path(_) | Expr::Struct(_) => {
                self.is_listed &= !self.is_borrow(whole);
                self.ask(whole, 0, "is_copy");
            }
            Expr::Call(call) => {
                match (is_conversion(&call.func), call.args.first()) {
                    (true, Some(source)) => self.ask_number(source),
                    _ => (self.claims.needs_kernel, self.may_run_long) = (true, true),
                }
                self.is_listed &= matches!(peeled(&call.func), Expr::Path(_))
                    && crate::marked_loop::intrinsic::name_of(call).is_none();
                return call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Assign(assign) => {
                self.check_assignee(&assign.left);
                // A variable may get its type only from this assignment, so ask nothing about it.
                if matches!(*assign.left, Expr::Path(_)) {
                    return self.visit_expr_mut(&mut assign.right);
                }
            }
            Expr::Reference(borrow) => self.is_listed &= borrow.mutability.is_none(),
            Expr::ForLoop(inner) if self.is_whole_pass => match peeled(&inner.expr) {
                Expr::Range(syn::ExprRange { start: Some(_), end: Some(_), .. }) => {}
                _ => self.claims.needs_kernel = true,
            },
            Expr::Break(_) | Expr::Continue(_) => self.is_listed &= self.is_whole_pass,
            Expr::If(choice) if has_let(&choice.cond) => return self.visit_for_the_kernel(expr),
            Expr::Closure(_) | Expr::Match(_) => return self.visit_for_the_kernel(expr),
            Expr::Lit(_) | Expr::Unary(_) | Expr::Paren(_) | Expr::Group(_) | Expr::Cast(_) => {}
            Expr::If(_)
            | Expr::Let(_)
            | Expr::Block(_)
            | Expr::Tuple(_)
            | Expr::Array(_)
            | Expr::Range(_) => {}
            _ => self.is_listed = false,
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = std::mem::take(&mut self.questions);
        for mut statement in std::mem::take(&mut block.stmts) {
            self.visit_stmt_mut(&mut statement);
            block.stmts.extend(self.take_questions().into_iter().chain([statement]));
        }
        self.questions = outer;
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match &*statement {
            Stmt::Local(syn::Local { pat: Pat::Type(typed), init: Some(init), .. })
                if !is_primitive(&typed.ty) =>
            {
                self.ask_uncoerced(&init.expr);
            }
            Stmt::Expr(value, None) => self.ask_uncoerced(value),
            _ => {}
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        self.is_listed &= !matches!(pattern, Pat::Ident(binding) if binding.by_ref.is_some());
        visit_mut::visit_pat_mut(self, pattern);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        self.is_listed &= is_inert(attribute);
    }

    fn visit_macro_mut(&mut self, _: &mut syn::Macro) {
        self.is_listed = false;
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}

pub fn is_inert(attribute: &syn::Attribute) -> bool {
    attribute
        .path()
        .get_ident()
        .is_some_and(|name| name == "allow" || name == "expect" || is_hidden(name))
}

/// The operands of `expr` that Rust may coerce to another type.
fn coercible_parts(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Assign(assign) => vec![&assign.right],
        Expr::Cast(cast) if !is_primitive(&cast.ty) => vec![&cast.expr],
        Expr::Break(exit) => exit.expr.as_deref().into_iter().collect(),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().collect()
        }
        Expr::Struct(record) => record.fields.iter().map(|field| &field.expr).collect(),
        _ => Vec::new(),
    }
}

fn is_primitive(ty: &Type) -> bool {
    lists(PRIMITIVES, &quote!(#ty).to_string())
}

fn is_nonzero(divisor: &Expr) -> bool {
    matches!(peeled(divisor), Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. }) if it.base10_digits() != "0")
}

/// Whether `function` is a primitive's `from`, such as `u32::from`.
fn is_conversion(function: &Expr) -> bool {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = function else { return false };
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    matches!(&names[..], [owner, name] if name == "from" && lists(PRIMITIVES, owner))
}

pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) => has_let(&chain.left) || has_let(&chain.right),
        _ => false,
    }
}
