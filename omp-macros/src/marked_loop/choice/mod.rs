//! `min` and `max` reductions that the body writes as `if x < best { best = x }`.
//!
//! All the variables that such an `if` assigns, its *targets*, become one hidden accumulator of the
//! facade's type `Choice`, with the operator `combine`. `comparison` recognizes the `if`, and
//! `candidate` rewrites it. This runs before any other analysis of the loop.

mod candidate;
mod comparison;

use crate::directive::{Clauses, Reduction};
use crate::function::Function;
use crate::generated::{hidden, located, quietly};
use crate::marker::rewrite_markers;
use crate::place::{FieldPath, identifiers, peeled, same_tokens, spelling};
use crate::variables::declares;
use comparison::{Comparison, Rule, holder, members};
use omp_syntax::Combiner;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprForLoop, parse_quote, parse_quote_spanned};

/// One hidden accumulator.
struct Choice {
    total: Ident,
    rule: Rule,
    key: Expr,
    targets: Vec<Expr>,
    scanned: bool,
}

/// A loop whose comparisons have been rewritten.
pub struct Desugared {
    pub clauses: Clauses,
    pub marked: ExprForLoop,
    /// Declares the hidden accumulators.
    pub start: TokenStream,
    /// Dead code that compiles only if each spelling of a target means one variable.
    pub hygiene: TokenStream,
}

/// The path of the facade's `choice` module.
pub fn support(span: Span) -> TokenStream {
    quote_spanned!(span=> ::omp::__private::choice)
}

/// The value in the accumulator `total` of its target at `position`.
pub fn chosen(total: impl ToTokens, position: usize) -> TokenStream {
    let (support, position) = (support(total.span()), syn::Index::from(position));
    quote_spanned!(total.span()=> #support::chosen(#total).#position)
}

/// `prefix` starts the names of the hidden accumulators.
pub fn desugar(
    function: &Function,
    clauses: &Clauses,
    marked: &ExprForLoop,
    prefix: &str,
) -> syn::Result<Desugared> {
    let whole = Expr::ForLoop(marked.clone());
    let may_choose = |it: &&Reduction| {
        matches!(it.operator, Combiner::Min | Combiner::Max) && !declares(&whole, &it.place.root)
    };
    let variables: Vec<_> = clauses.reductions.iter().filter(may_choose).cloned().collect();
    // A plain variable from outside the loop may be assigned beside the key without a clause.
    let may_follow = |target: &Expr| {
        let (Expr::Path(_), Some(place)) = (target, FieldPath::of(target)) else { return false };
        function.variables.get(&place.root).is_some()
            && !declares(&whole, &place.root)
            && !clauses.lastprivate.contains(&place.root)
            && clauses.reductions.iter().all(|it| !it.place.overlaps(&place))
    };

    let (mut choices, mut error, mut hygiene) = (Vec::<Choice>::new(), None, TokenStream::new());
    let mut body: Expr =
        Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: marked.body.clone() });
    rewrite_markers(&mut body, &mut |expr| {
        let found = Comparison::of(expr, &variables).filter(|_| error.is_none())?;
        let variable = holder(members(&found.key)[0], &variables)?;
        let known = choices.iter().position(|it| it.holds(members(&found.key)[0]));
        let number = known.unwrap_or_else(|| {
            let total = located(hidden(format!("{prefix}_{}", choices.len())), found.key.span());
            let targets = found.assignments.iter().map(|(target, _)| target.clone()).collect();
            let (rule, key, scanned) = (found.rule, found.key.clone(), variable.scanned);
            choices.push(Choice { total, rule, key, targets, scanned });
            choices.len() - 1
        });
        let choice = &choices[number];
        let is_own = |(position, target): (usize, &Expr)| {
            let is_listed = holder(target, &variables).map(|it| (it.operator, it.scanned));
            is_listed.map_or(may_follow(target), |it| it == (found.rule.operator(), choice.scanned))
                && !choices[..number].iter().any(|other| other.holds(target))
                && !choice.targets[..position].iter().any(|other| overlap(other, target))
        };
        // An assignment's value could read what an earlier one has stored.
        let operands = found.assignments.iter().map(|(_, value)| value);
        let is_sound = found.rule == choice.rule
            && same_tokens(&found.key, &choice.key)
            && choice.targets.iter().enumerate().all(is_own)
            && operands.chain([&found.candidate]).all(|it| choice.first_use(it).is_none());
        let update = choice.update(&found).filter(|_| is_sound);
        match update {
            Some(_) => hygiene.extend(choice.same_variables(expr)),
            None => error = Some(Error::new_spanned(&found.key, advice(variable))),
        }
        update
    });
    error.map_or(Ok(()), Err)?;

    let (mut clauses, mut start) = (clauses.clone(), TokenStream::new());
    for choice in &choices {
        choice.resolve_reads(&mut body)?;
        let Choice { total, key, targets, .. } = choice;
        let (support, generics) = (support(key.span()), choice.generics(key.span()));
        start.extend(quote_spanned!(key.span()=>
            let mut #total = #support::start #generics(#key, (#(#targets,)*));
        ));
        clauses.reductions.retain(|it| !choice.holds(&it.variable));
        clauses.reductions.push(choice.reduction());
    }
    let Expr::Block(body) = body else { unreachable!("a block is no comparison") };
    let marked = ExprForLoop { body: body.block, ..marked.clone() };
    Ok(Desugared { clauses, marked, start, hygiene })
}

/// The clauses of a team's inner loop, with the `outer` loop's hidden accumulators in place of
/// their targets.
pub fn inherit(clauses: &Clauses, outer: &[Reduction]) -> Clauses {
    let mut clauses = clauses.clone();
    for total in outer {
        let is_target =
            |it: &mut Reduction| total.targets.iter().any(|own| overlap(own, &it.variable));
        let named: Vec<_> = clauses.reductions.extract_if(.., is_target).collect();
        let inherited = named.first().map(|it| Reduction { scanned: it.scanned, ..total.clone() });
        clauses.reductions.extend(inherited);
    }
    clauses
}

fn overlap(a: &Expr, b: &Expr) -> bool {
    FieldPath::of(a).zip(FieldPath::of(b)).is_some_and(|(a, b)| a.overlaps(&b))
}

fn advice(variable: &Reduction) -> String {
    let (name, symbol) = (spelling(&variable.variable), variable.operator.symbol());
    let test = if variable.operator == Combiner::Min { '<' } else { '>' };
    format!(
        "to find a `{symbol}`, write `let x = ..; if x {test} {name} {{ {name} = x; }}`, which \
         stores what it has compared; the `if` may also assign other variables, as in `at = i;`, \
         but can have no `else` or other statement, and all such `if`s must compare and assign alike"
    )
}

impl Choice {
    fn holds(&self, place: &Expr) -> bool {
        self.targets.iter().any(|target| overlap(target, place))
    }

    /// The generic arguments of the functions that make a `Choice`.
    fn generics(&self, span: Span) -> TokenStream {
        let Rule { greatest, ties, unless } = self.rule;
        quote_spanned!(span=> ::<#greatest, #ties, #unless, _, _>)
    }

    fn reduction(&self) -> Reduction {
        let Self { total, targets, scanned, .. } = self;
        Reduction {
            operator: Combiner::User,
            variable: parse_quote!(#total),
            place: FieldPath::variable(total),
            scanned: *scanned,
            is_array: false,
            targets: targets.clone(),
        }
    }

    /// The first place in `code` that overlaps a target.
    fn first_use(&self, code: &Expr) -> Option<Expr> {
        let mut first = None;
        rewrite_markers(&mut code.clone(), &mut |expr| {
            FieldPath::of(expr)?;
            first = first.take().or_else(|| self.holds(expr).then(|| expr.clone()));
            // The base of another field is no use of the whole.
            Some(Expr::Verbatim(TokenStream::new()))
        });
        first
    }

    /// Makes a scan's body read the targets from the accumulator, and refuses all other uses.
    fn resolve_reads(&self, body: &mut Expr) -> syn::Result<()> {
        rewrite_markers(body, &mut |expr| {
            let is_it = |target| self.scanned && same_tokens(target, peeled(expr));
            let value = chosen(&self.total, self.targets.iter().position(is_it)?);
            // Behind a `&`, rustc refuses to change it.
            Some(parse_quote_spanned!(expr.span()=> (*&#value)))
        });
        let Some(used) = self.first_use(body) else { return Ok(()) };
        let message = format!(
            "each thread holds only a part of `{}`, so in the loop only the `if` that compares with \
             `{}` can use it",
            spelling(&used),
            spelling(&self.key)
        );
        Err(Error::new_spanned(used, message))
    }

    /// Dead code that declares each target's variable anew, and expects `statement` to mean that.
    fn same_variables(&self, statement: &Expr) -> TokenStream {
        let roots = self.targets.iter().filter_map(FieldPath::of).map(|place| place.root);
        let roots: Vec<_> = roots.filter(|root| root != "self").collect();
        let names = identifiers(statement.to_token_stream());
        let (uses, quietly) = (names.iter().filter(|name| roots.contains(name)), quietly());
        quote!(#quietly { #(let #roots = ();)* #(let () = #uses;)* };)
    }
}
