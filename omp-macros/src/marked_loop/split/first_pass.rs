//! Slices the host's first pass of a scan out of the body: just the statements that compute an
//! iteration's contribution.
//!
//! The slice is found backwards from the last update. A statement is kept if it declares a needed
//! name or could change one. Every kept statement must be on the allow-list of `pure`, so none has
//! a side effect, and no dropped statement can change what they read. An assertion's condition is
//! also kept if a loop follows, since it may be what keeps that loop finite.

use super::claim;
use super::claims::{Claims, question};
use super::pure::{self, PurityChecker};
use super::terms;
use super::updates::reduction_at;
use crate::exits::may_leave;
use crate::generated::{hidden, runtime};
use crate::marked_loop::Analysis;
use crate::marked_loop::update::Update;
use crate::marker::{Marker, rewrite_markers};
use crate::place::{identifiers, peeled};
use crate::std_macro::{MacroKind, StdMacro};
use crate::variables::bindings;
use omp_syntax::Combiner;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Pat, Stmt, parse_quote};

type NameSet = BTreeSet<String>;

/// The first pass of `body`, or `None` if the syntax doesn't show a safe one. On success, `body`
/// gains the dead code that ties its locals' types to the first pass's.
pub fn of(body: &mut Expr, analysis: &Analysis, claims: &mut Claims) -> Option<Expr> {
    let mut survey = NameSurvey {
        analysis,
        changeable: NameSet::new(),
        borrows: BTreeMap::new(),
        is_clear: true,
    };
    survey.visit_expr(body);
    analysis.nest.axes.iter().for_each(|axis| survey.visit_pat(&axis.variable));
    let NameSurvey { changeable, borrows, is_clear, .. } = survey;

    let (mut tied, mut own) = (body.clone(), claims.clone());
    let (needed, is_needed, may_run_long) = (NameSet::new(), false, false);
    let mut slicer = FirstPassSlicer {
        analysis,
        claims: &mut own,
        changeable,
        borrows,
        needed,
        is_needed,
        may_run_long,
    };
    let first = is_clear.then(|| slicer.slice_expr(&mut tied))??;
    (*body, *claims) = (tied, own);
    Some(first)
}

fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

/// Finds which names in a body can be changed, and which borrow array elements.
struct NameSurvey<'a> {
    analysis: &'a Analysis,
    /// The variables and captures that a statement can change by naming them.
    changeable: NameSet,
    /// The variables that borrow a part of a written array, with the captures that they may borrow.
    borrows: BTreeMap<String, NameSet>,
    /// Whether the syntax shows all that the body declares, and all its exits.
    is_clear: bool,
}

/// For `let v = &mut a[k];`: the variable, the access's number and the place.
fn element_borrow(local: &syn::Local) -> Option<(&Ident, u32, &Expr)> {
    let (Pat::Ident(binding), Some(init)) = (&local.pat, &local.init) else { return None };
    let Expr::Reference(syn::ExprReference { mutability: Some(_), expr, .. }) = peeled(&init.expr)
    else {
        return None;
    };
    let (Marker::Access(access), place) = Marker::read(expr)? else { return None };
    (binding.subpat.is_none() && binding.by_ref.is_none()).then_some((
        &binding.ident,
        access,
        place,
    ))
}

impl Visit<'_> for NameSurvey<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Some((marker @ Marker::Capture(capture), _)) = Marker::read(expr)
            && self.analysis.resolved.is_written(capture as usize)
        {
            self.changeable.insert(marker.name());
        }
        self.is_clear &= !matches!(expr, Expr::Unsafe(_) | Expr::Verbatim(_));
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some((name, access, _)) = element_borrow(local) {
            let capture = self.analysis.resolved.accesses[access as usize].capture;
            self.borrows
                .entry(text(name))
                .or_default()
                .insert(Marker::Capture(capture as u32).name());
        }
        if local.init.is_none() {
            self.changeable.extend(bindings(&local.pat).iter().map(|it| text(&it.ident)));
        }
        visit::visit_local(self, local);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.changeable.extend(binding.mutability.map(|_| text(&binding.ident)));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match StdMacro::parse(call) {
            Some(Ok(mut known)) => {
                known.operands_mut().into_iter().for_each(|it| self.visit_expr(it))
            }
            _ => self.is_clear = false,
        }
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.is_clear &= pure::is_inert(attribute);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.is_clear &= matches!(item, syn::Item::Const(_));
    }
}

struct FirstPassSlicer<'a> {
    analysis: &'a Analysis,
    claims: &'a mut Claims,
    changeable: NameSet,
    borrows: BTreeMap<String, NameSet>,
    /// The names that the statements kept so far use.
    needed: NameSet,
    /// Whether an update of a scan variable may follow the current statement.
    is_needed: bool,
    /// Whether a loop may follow.
    may_run_long: bool,
}

impl FirstPassSlicer<'_> {
    /// The names in `code`, and the captures that those borrow.
    fn names(&self, code: &impl ToTokens) -> NameSet {
        let mut names: NameSet = identifiers(code.to_token_stream()).iter().map(text).collect();
        let borrowed = names.iter().filter_map(|name| self.borrows.get(name)).flatten();
        names.extend(borrowed.cloned().collect::<Vec<_>>());
        names
    }

    fn is_scanned(&self, target: &Expr) -> bool {
        let reductions = &self.analysis.clauses.reductions;
        reduction_at(target, self.analysis).is_some_and(|number| reductions[number].scanned)
    }

    fn updates(&self, statement: &Stmt) -> bool {
        let mut updates = false;
        rewrite_markers(&mut parse_quote!({ #statement }), &mut |expr| {
            if let Expr::Assign(_) | Expr::Binary(_) = expr {
                updates |=
                    Update::of(&mut expr.clone()).is_some_and(|it| self.is_scanned(it.target));
            }
            None
        });
        updates
    }

    /// Keeps the code that `visit` checks, which uses `names`. Returns `None` if the code is not on
    /// the allow-list, and otherwise the dead code, if any, to put before it.
    fn keep(
        &mut self,
        names: NameSet,
        visit: impl FnOnce(&mut PurityChecker<'_>),
    ) -> Option<Option<Stmt>> {
        self.needed.extend(names);
        let borrows: Vec<_> = self.borrows.keys().cloned().collect();
        let mut checker = PurityChecker::new(self.analysis, self.claims, &borrows);
        checker.is_whole_pass = true;
        visit(&mut checker);
        self.may_run_long |= checker.may_run_long;
        checker.is_listed.then(|| checker.take_questions())
    }

    /// The slice of an expression with an update or an exit in it.
    fn slice_expr(&mut self, expr: &mut Expr) -> Option<Expr> {
        match expr {
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let block = self.block(block)?;
                Some(parse_quote!(#label #block))
            }
            Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
                self.slice_expr(expr)
            }
            Expr::If(choice) if !pure::has_let(&choice.cond) => {
                let is_needed = self.is_needed;
                let otherwise = match &mut choice.else_branch {
                    Some((_, otherwise)) => Some(self.slice_expr(otherwise)?),
                    None => None,
                };
                let is_needed = std::mem::replace(&mut self.is_needed, is_needed);
                let (then, mut condition) =
                    (self.block(&mut choice.then_branch)?, choice.cond.clone());
                self.is_needed |= is_needed;
                let questions =
                    self.keep(self.names(&condition), |it| it.visit_expr_mut(&mut condition))?;
                Some(parse_quote!({ #questions if (#condition) #then else { #otherwise; } }))
            }
            Expr::Break(syn::ExprBreak { expr: None, .. }) => Some(expr.clone()),
            Expr::Macro(call) => self.assertion(&call.mac),
            _ => self.update(expr.clone()),
        }
    }

    /// Slices an assertion. Where it would panic, the first pass gives up and the loop runs in
    /// order.
    fn assertion(&mut self, call: &syn::Macro) -> Option<Expr> {
        let mut holds = condition(call)?;
        let questions = self.keep(self.names(&holds), |it| it.visit_expr_mut(&mut holds))?;
        let runtime = runtime(call.span());
        let is_due = (StdMacro::parse(call)?.ok()?.is_debug())
            .then(|| quote!(::core::cfg!(debug_assertions) &&));
        Some(parse_quote!({
            #questions
            if #is_due !(#holds) { return #runtime::abandon_first_pass(); }
        }))
    }

    fn block(&mut self, block: &mut Block) -> Option<Block> {
        let mut kept = Vec::new();
        let lets = block
            .stmts
            .iter()
            .filter_map(|it| if let Stmt::Local(it) = it { Some(it) } else { None });
        let locals: NameSet =
            lets.flat_map(|it| bindings(&it.pat)).map(|it| text(&it.ident)).collect();
        for position in (0..block.stmts.len()).rev() {
            let statement = &mut block.stmts[position];
            let is_guard = self.may_run_long && asserts(statement);
            if is_guard && let Stmt::Macro(call) = statement {
                kept.push(Stmt::Expr(self.assertion(&call.mac)?, Some(Default::default())));
            } else if is_guard || self.updates(statement) || self.is_needed && may_leave(statement)
            {
                let Stmt::Expr(expr, _) = statement else { return None };
                kept.push(Stmt::Expr(self.slice_expr(expr)?, Some(Default::default())));
            } else if matches!(statement, Stmt::Item(_)) {
                kept.push(statement.clone());
            } else if self.is_needed && self.matters(statement) {
                let (ties, mut copy) = (self.ties(statement)?, statement.clone());
                let questions = self.keep(self.names(&copy), |it| check(it, &mut copy))?;
                if let Stmt::Expr(_, semicolon) = &mut copy {
                    semicolon.get_or_insert_default();
                }
                kept.extend(self.confirm_no_alias(statement));
                kept.extend(ties.clone().into_iter().chain([copy]).chain(questions));
                block.stmts.splice(position + 1..position + 1, ties);
            } else if self.may_run_long
                && checked_names(statement)
                    .iter()
                    .any(|it| locals.contains(it) && self.needed.contains(it))
            {
                return None;
            }
        }
        kept.reverse();
        Some(Block { stmts: kept, ..*block })
    }

    /// Dead code to put after a `let` in both passes, which gives its variables the same types in
    /// each. The code that decides those types may be missing from the first pass. Two copies of a
    /// closure differ in type, so a `let` with one needs a declared type.
    fn ties(&mut self, statement: &Stmt) -> Option<Vec<Stmt>> {
        let Stmt::Local(local) = statement else { return Some(Vec::new()) };
        let mut has_closure = false;
        if let Some(init) = &local.init {
            rewrite_markers(&mut (*init.expr).clone(), &mut |expr| {
                has_closure |= matches!(expr, Expr::Closure(_));
                None
            });
        }
        let tie = |binding: &&syn::PatIdent| {
            let (slot, name) = (hidden(format!("tie_{}", self.claims.ties.len())), &binding.ident);
            self.claims.ties.push(slot.clone());
            parse_quote!(if false { loop {} #slot.bind(&#name); })
        };
        match &local.pat {
            Pat::Type(typed) if has_closure => {
                matches!(*typed.ty, syn::Type::Path(_)).then(Vec::new)
            }
            pattern => (!has_closure).then(|| bindings(pattern).iter().map(tie).collect()),
        }
    }

    /// Asks that a `let`'s variables be `Copy`, and so hold no `&mut`. A method may return a `&mut`
    /// into its receiver, through which a statement could change the receiver without naming it.
    fn confirm_no_alias(&mut self, statement: &Stmt) -> Option<Stmt> {
        let Stmt::Local(local) = statement else { return None };
        let is_copy = |binding: &&syn::PatIdent| {
            let (name, claim) = (&binding.ident, claim());
            match local.init {
                Some(_) => question(&parse_quote!(#name), None, 0, "is_copy"),
                // The type of a variable without an initializer isn't known yet.
                None => quote!(#claim::No),
            }
        };
        let questions = bindings(&local.pat).iter().map(is_copy).collect();
        element_borrow(local).is_none().then(|| self.claims.ask_beside_kernel(questions))?
    }

    fn matters(&self, statement: &Stmt) -> bool {
        if let Stmt::Local(local) = statement {
            let is_needed = |binding: &&syn::PatIdent| self.needed.contains(&text(&binding.ident));
            if bindings(&local.pat).iter().any(is_needed) {
                return true;
            }
        }
        self.names(statement)
            .iter()
            .any(|it| self.changeable.contains(it) && self.needed.contains(it))
    }

    /// Slices an update: evaluates all operands, then applies them to the partial total with
    /// wrapping arithmetic.
    fn update(&mut self, mut expr: Expr) -> Option<Expr> {
        let span = expr.span();
        let Update { target, steps, .. } =
            Update::of(&mut expr).filter(|it| self.is_scanned(it.target))?;
        let reduction = &self.analysis.clauses.reductions[reduction_at(target, self.analysis)?];
        let [mut before, mut wrapping] = [TokenStream::new(), TokenStream::new()];
        self.is_needed = true;
        for (position, (step, operand)) in steps.into_iter().enumerate() {
            before.extend(
                self.keep(self.names(operand), |it| it.visit_expr_mut(operand))?.to_token_stream(),
            );
            let function = match reduction.operator {
                Combiner::Product => quote!(multiply),
                Combiner::Sum if step.subtracts() => quote!(subtract),
                Combiner::Sum => quote!(add),
                _ => continue,
            };
            let (name, runtime, term) = (
                hidden(format!("term_{position}")),
                runtime(span),
                terms::number(reduction, operand),
            );
            before.extend(quote!(let #name = #term;));
            wrapping.extend(quote!(#runtime::wrapping::#function(&mut #target, #name);));
            *operand = parse_quote!(#name);
        }
        // The dead update gives the terms their types.
        Some(match wrapping.is_empty() {
            true => parse_quote!({ #before #expr; }),
            false => parse_quote!({ #before if false { #expr; } #wrapping }),
        })
    }
}

/// The condition under which one of std's macros doesn't panic. `None` if `call` never panics or is
/// unknown.
fn condition(call: &syn::Macro) -> Option<Expr> {
    let known = StdMacro::parse(call)?.ok()?;
    match known.kind {
        MacroKind::Assert { condition, .. } => Some(*condition),
        MacroKind::Compare { equal: true, left, right, .. } => {
            Some(parse_quote!((#left) == (#right)))
        }
        MacroKind::Compare { left, right, .. } => Some(parse_quote!((#left) != (#right))),
        MacroKind::Panic(_) => Some(parse_quote!(false)),
        MacroKind::Print(_) | MacroKind::Matches { .. } | MacroKind::Slicing(_) => None,
    }
}

/// Whether `statement` holds one of std's assertion or panic macros.
fn asserts(statement: &Stmt) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0 |= condition(call).is_some();
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }

    let mut search = Search(false);
    search.visit_stmt(statement);
    search.0
}

/// The names whose values a subscript or an `unwrap` in `statement` may refuse. Such a check may be
/// what keeps a later loop short.
fn checked_names(statement: &Stmt) -> NameSet {
    struct Search(NameSet);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            let checked = match expr {
                Expr::Index(index) => Some(&index.index),
                Expr::MethodCall(it) if it.method == "unwrap" || it.method == "expect" => {
                    Some(&it.receiver)
                }
                _ => None,
            };
            self.0.extend(identifiers(checked.to_token_stream()).iter().map(text));
            visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(NameSet::new());
    search.visit_stmt(statement);
    search.0
}

/// Checks `statement` against the allow-list, which accepts `let v = &mut a[k];` since the borrow
/// itself changes nothing.
fn check(checker: &mut PurityChecker<'_>, statement: &mut Stmt) {
    match statement {
        Stmt::Local(local) if let Some((_, access, place)) = element_borrow(local) => {
            checker.visit_borrowed(access, place);
        }
        _ => checker.visit_stmt_mut(statement),
    }
}
