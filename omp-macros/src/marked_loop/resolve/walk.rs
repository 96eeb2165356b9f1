//! The resolver's walk over the body: scopes, control flow, and how each expression uses its
//! operands.

use super::place::Usage;
use super::{LocalValue, Resolver};
use crate::directive::{Directive, DirectiveKind};
use crate::exits::may_leave;
use crate::marked_loop::intrinsic;
use crate::marked_loop::table::{Basis, Doubt, number_inner_loop};
use crate::marked_loop::term::IndexTerm;
use crate::marker::Marker;
use crate::place::{is_assigning, is_place, peeled};
use crate::variables::bindings;
use omp_syntax::builtin;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprForLoop, Item, Pat, Stmt};

impl VisitMut for Resolver<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(directive) = Directive::take_atomic(expr) {
            self.diagnostics.check(directive.clauses(&[]));
            return self.atomic(expr, false);
        }
        if self.accumulate(expr) || self.lend(expr) || self.strided_call(expr) {
            return;
        }
        self.spell_out_swap(expr);
        match expr {
            _ if is_place(expr) => self.place(expr, Usage::Value),
            Expr::Call(call) if let Some(name) = intrinsic::name_of(call) => {
                self.intrinsic(&name, call)
            }
            Expr::Reference(borrow) => {
                if borrow.mutability.is_some() {
                    self.refuse_changed_pointer(&borrow.expr);
                }
                self.place(&mut borrow.expr, Usage::borrow(borrow.mutability.is_some()))
            }
            Expr::RawAddr(borrow) => {
                let mutable = matches!(borrow.mutability, syn::PointerMutability::Mut(_));
                self.place(&mut borrow.expr, Usage::borrow(mutable));
            }
            Expr::Assign(assign) => {
                self.visit_attributes_mut(&mut assign.attrs);
                self.visit_expr_mut(&mut assign.right);
                self.assignee(&mut assign.left);
            }
            Expr::Binary(binary) if is_assigning(&binary.op) => {
                self.visit_expr_mut(&mut binary.right);
                self.place(&mut binary.left, Usage::Update);
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr_mut(&mut binary.left);
                self.conditionally(|this| this.visit_expr_mut(&mut binary.right));
            }
            Expr::MethodCall(call) => self.method_call(call, Doubt::LikelyReads),
            Expr::Call(call) => self.function_call(call),
            Expr::If(choice) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut choice.cond);
                    this.conditionally(|this| this.visit_block_mut(&mut choice.then_branch));
                });
                if let Some((_, otherwise)) = &mut choice.else_branch {
                    self.conditionally(|this| this.visit_expr_mut(otherwise));
                }
            }
            Expr::Let(test) => {
                self.place(&mut test.expr, Usage::matched_by([&*test.pat]));
                self.bind(&test.pat, None);
            }
            Expr::Match(choice) => {
                self.place(
                    &mut choice.expr,
                    Usage::matched_by(choice.arms.iter().map(|arm| &arm.pat)),
                );
                for arm in &mut choice.arms {
                    self.scoped(|this| {
                        this.conditional = true;
                        this.is_removable |= !arm.attrs.iter().all(is_inert);
                        this.pattern(&mut arm.pat);
                        this.visit_expr_mut(&mut arm.body);
                    });
                }
            }
            Expr::ForLoop(inner) => self.for_loop(inner),
            Expr::While(_) | Expr::Loop(_) => self.scoped(|this| {
                this.conditional = true;
                visit_mut::visit_expr_mut(this, expr);
            }),
            Expr::Closure(_) | Expr::Async(_) => self.closure(expr),
            Expr::Unsafe(block) => self.scoped(|this| {
                this.has_own_items = true;
                this.visit_block_mut(&mut block.block);
            }),
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            Expr::Macro(call) => {
                self.macro_call(&mut call.mac);
                if let Some(wrapped) = self.accesses_in(&call.mac, &*call) {
                    *expr = wrapped;
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            this.declare_items(block);
            let mut statements = Vec::from_iter(this.guard_block(block));
            let mut later = std::mem::take(&mut block.stmts).into_iter();
            while let Some(mut statement) = later.next() {
                this.conditional = this.conditional || may_leave(&mut statement);
                let outer = (this.conditional, this.is_removable);
                if has_condition(&statement) {
                    (this.conditional, this.is_removable) = (true, true);
                }
                if let Stmt::Expr(expr, _) = &mut statement {
                    this.spell_out_swap(expr);
                }
                match &mut statement {
                    Stmt::Expr(Expr::MethodCall(call), Some(_)) => {
                        this.method_call(call, Doubt::LikelyWrites)
                    }
                    other => this.visit_stmt_mut(other),
                }
                if let Stmt::Macro(call) = &statement
                    && let Some(stand_ins) = this.accesses_in(&call.mac, quote::quote!(()))
                {
                    statements.push(Stmt::Expr(stand_ins, Some(Default::default())));
                }
                this.resolved.may_rebind_locals |= this.unknown_macro(&statement).is_some();
                (this.conditional, this.is_removable) = outer;
                this.guard_names(statement, later.as_slice(), &mut statements);
            }
            block.stmts = statements;
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let atomic = Directive::take_from(&mut local.attrs, |kind| {
            kind == DirectiveKind::Atomic && local.init.is_some()
        });
        self.visit_attributes_mut(&mut local.attrs);
        let Some(init) = &mut local.init else { return self.bind(&local.pat, None) };
        let borrow = bindings(&local.pat).into_iter().find_map(|it| it.by_ref);
        match Usage::matched_by([&local.pat]) {
            _ if atomic.is_some() && borrow.is_some() => {
                self.diagnostics.error(borrow, "an atomic `let` copies the value; remove `ref`");
            }
            _ if atomic.is_some() => self.atomic(&mut init.expr, true),
            Usage::Read if bindings(&local.pat).iter().all(|it| it.by_ref.is_none()) => {
                self.visit_expr_mut(&mut init.expr)
            }
            usage => self.place(&mut init.expr, usage),
        }
        if let Some((_, otherwise)) = &mut init.diverge {
            self.conditionally(|this| this.visit_expr_mut(otherwise));
        }
        // If a `#[cfg]` may remove the statement, its value can't be relied on.
        let value = local.attrs.iter().all(is_inert).then_some(&*init.expr);
        for (pattern, value) in self.values_of(&local.pat, value) {
            self.bind(pattern, value);
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if !matches!(field.expr, Expr::Path(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    /// A `#[parallel_for]` in a marked loop runs serially, as nested parallelism does in OpenMP.
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| {
            let Some(kind) = DirectiveKind::of(attribute) else { return true };
            if kind == DirectiveKind::Atomic {
                self.diagnostics.error(attribute, kind.misplaced());
            } else if kind != DirectiveKind::ParallelFor {
                let message = format!(
                    "`#[{}]` can't stand inside a marked loop; put it around the loop",
                    kind.name()
                );
                self.diagnostics.error(attribute, message);
            }
            false
        });
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.macro_call(call);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

impl Resolver<'_> {
    /// Declares the names of an arm's pattern, and visits its guard.
    pub(super) fn pattern(&mut self, pattern: &mut Pat) {
        self.bind(pattern, None);
        if let Pat::Guard(guarded) = pattern {
            self.conditionally(|this| this.visit_expr_mut(&mut guarded.guard));
        }
    }

    /// The parts of a `let`'s pattern, each with what is known of its resolved value.
    fn values_of<'p>(
        &self,
        pattern: &'p Pat,
        value: Option<&Expr>,
    ) -> Vec<(&'p Pat, Option<LocalValue>)> {
        let known = match (pattern, value.map(peeled)) {
            // A declared type may coerce the borrow to a part of the element.
            (Pat::Type(typed), Some(Expr::Reference(_))) => {
                return self.values_of(&typed.pat, None);
            }
            (Pat::Type(typed), Some(Expr::Tuple(values)))
                if values
                    .elems
                    .iter()
                    .any(|it| matches!(peeled(it), Expr::Reference(_) | Expr::Tuple(_))) =>
            {
                return self.values_of(&typed.pat, None);
            }
            (Pat::Type(typed), _) => return self.values_of(&typed.pat, value),
            (Pat::Tuple(parts), Some(Expr::Tuple(values)))
                if !parts.elems.iter().any(|part| matches!(part, Pat::Rest(_)))
                    && parts.elems.len() == values.elems.len() =>
            {
                let parts = parts.elems.iter().zip(&values.elems);
                return parts.flat_map(|(part, value)| self.values_of(part, Some(value))).collect();
            }
            (_, Some(Expr::Reference(borrow))) if borrow.mutability.is_some() => {
                match Marker::read(&borrow.expr) {
                    Some((Marker::Access(access), _)) => Some(LocalValue::Element(access as usize)),
                    _ => None,
                }
            }
            (Pat::Reference(copied), Some(Expr::Reference(borrow))) => {
                return self.values_of(&copied.pat, Some(&borrow.expr));
            }
            (_, value) => value.map(|value| self.known(self.any_term(value), value)),
        };
        vec![(pattern, known)]
    }

    /// What is known of a variable that holds `term`, and is computed from `source`.
    fn known(&self, term: Option<Rc<IndexTerm>>, source: &Expr) -> LocalValue {
        match term {
            Some(term) if term.is_planned => LocalValue::Integer(term),
            other => LocalValue::Derived(self.basis(source), other),
        }
    }

    /// Declares the items of `block`, which are in scope throughout it.
    fn declare_items(&mut self, block: &Block) {
        let items = || {
            block
                .stmts
                .iter()
                .filter_map(|each| if let Stmt::Item(item) = each { Some(item) } else { None })
        };
        for item in items() {
            match item {
                Item::Const(syn::ItemConst { ident, .. })
                | Item::Static(syn::ItemStatic { ident, .. }) => {
                    self.locals.push((ident.clone(), LocalValue::Unknown))
                }
                Item::Fn(item) => self
                    .locals
                    .push((item.sig.ident.clone(), LocalValue::Derived(Basis::Plain, None))),
                _ => self.has_own_items = true,
            }
        }
        for item in items() {
            if let Item::Const(constant) = item
                && constant.attrs.iter().all(is_inert)
                && let Some(term) = self.term(&constant.expr)
            {
                self.locals.push((constant.ident.clone(), LocalValue::Integer(term)));
            }
        }
    }

    /// Resolves the left side of `=`, which may destructure.
    fn assignee(&mut self, left: &mut Expr) {
        match left {
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|part| self.assignee(part)),
            Expr::Array(array) => array.elems.iter_mut().for_each(|part| self.assignee(part)),
            Expr::Call(call) => call.args.iter_mut().for_each(|part| self.assignee(part)),
            Expr::Struct(record) => {
                record.fields.iter_mut().for_each(|field| self.assignee(&mut field.expr))
            }
            _ => self.place(left, Usage::Write),
        }
    }

    fn for_loop(&mut self, inner: &mut ExprForLoop) {
        self.visit_attributes_mut(&mut inner.attrs);
        self.visit_expr_mut(&mut inner.expr);
        let number = self.inner_loops_seen;
        self.inner_loops_seen += 1;
        let is_enumerated = is_enumerated(&inner.expr);
        // In `for (k, item) in (0..n).zip(items)`, `k` takes some of the range's values.
        let (counter, counted, item) = match (&*inner.pat, peeled(&inner.expr)) {
            (Pat::Tuple(pair), Expr::MethodCall(call))
                if (call.method == "zip" || is_enumerated) && pair.elems.len() == 2 =>
            {
                (&pair.elems[0], &*call.receiver, Some(&pair.elems[1]))
            }

            (pattern, items) => (pattern, items, None),
        };
        let range = self.inner_range(counted, number).filter(|_| !is_enumerated);
        let is_term = range.as_ref().is_some_and(|(term, _)| term.is_planned);
        let is_whole = is_term
            && item.is_none()
            && range.as_ref().is_some_and(|&(_, is_whole)| is_whole)
            && !inner.body.stmts.iter_mut().any(may_leave);
        let value = match range {
            // Only lowering knows how far `enumerate` counts.
            _ if is_enumerated && item.is_some() => LocalValue::Derived(Basis::Computed, None),
            range => self.known(range.map(|(term, _)| term), counted),
        };
        let item_value = is_enumerated.then(|| LocalValue::Derived(self.basis(counted), None));
        self.scoped(|this| {
            this.conditional |= !is_whole;
            this.bind(counter, Some(value));
            item.iter().for_each(|item| this.bind(item, item_value.clone()));
            this.inner_loops.push(number);
            this.visit_block_mut(&mut inner.body);
            this.inner_loops.pop();
        });
        if is_term {
            number_inner_loop(inner, number);
        }
    }
}

impl Usage {
    fn borrow(mutable: bool) -> Self {
        if mutable { Self::Update } else { Self::Read }
    }

    fn matched_by<'p>(patterns: impl IntoIterator<Item = &'p Pat>) -> Self {
        let mut all = patterns.into_iter().flat_map(bindings);
        Self::borrow(all.any(|binding| binding.by_ref.is_some() && binding.mutability.is_some()))
    }
}

/// Whether `items` are some of those of an `enumerate`.
fn is_enumerated(items: &Expr) -> bool {
    let Expr::MethodCall(call) = peeled(items) else { return false };
    let picks = builtin::lists(
        "rev skip take step_by filter take_while skip_while",
        &call.method.to_string(),
    );
    call.method == "enumerate" || picks && is_enumerated(&call.receiver)
}

fn is_inert(attribute: &Attribute) -> bool {
    ["allow", "expect", "warn", "deny", "doc"].iter().any(|name| attribute.path().is_ident(name))
}

/// Whether `#[cfg]` stands on `statement`, or on a part of it outside its blocks and arms.
fn has_condition(statement: &Stmt) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            self.0 |= attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
        }

        fn visit_block(&mut self, _: &Block) {}

        fn visit_arm(&mut self, _: &syn::Arm) {}
    }

    let mut search = Search(false);
    visit::visit_stmt(&mut search, statement);
    search.0
}
