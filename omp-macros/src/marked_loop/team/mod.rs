//! The `#[parallel_for]` loops inside `#[teams_distribute]`.
//!
//! To the team's own loop they are ordinary inner loops, and the host runs them so. Here each gets
//! its race check, and is wrapped so that `kernel` can share it among a team's threads.

mod check;
mod kernel;
mod locals;

pub use kernel::share_inner_loops;

use super::intrinsic::{self, INNER_LOOP};
use super::nest::split_adaptors;
use super::table::Access;
use super::{Analysis, analyze};
use crate::directive::{Clauses, Kind};
use crate::function::Function;
use crate::generated::hidden;
use crate::place::{Place, identifiers, peeled};
use crate::variables::declares;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprForLoop, Stmt, parse_quote};

/// The clauses that such a loop takes.
pub const INNER_CLAUSES: &[&str] = &["collapse", "reduction", "scan", "unsafe"];

/// What is known of a team's inner loops.
pub struct Team {
    pub loops: Vec<Clauses>,
    /// The team's whole loop.
    code: Expr,
    /// The checks that are the same for all teams, which the host makes once.
    pub prelude: Vec<(Ident, TokenStream)>,
    /// The names through which they write.
    written: Vec<Ident>,
    /// The pairs of accesses that they check for races.
    pub races: Vec<[Access; 2]>,
}

impl Team {
    pub fn new(marked: &ExprForLoop) -> Self {
        let (code, prelude) = (Expr::ForLoop(marked.clone()), Vec::new());
        Self { loops: Vec::new(), code, prelude, written: Vec::new(), races: Vec::new() }
    }

    /// Whether the host can evaluate `check` before the launch, with no panic and no stale data.
    fn is_invariant(&self, bounds: &[(Ident, Expr)], check: &TokenStream) -> bool {
        let is_variable = |name: &Ident| name.to_string().starts_with(char::is_lowercase);
        let is_plain = |value: &Expr| {
            Place::of(value).is_some() || !identifiers(quote!(#value)).iter().any(is_variable)
        };
        let is_item =
            |word: &Ident| ["const", "static", "use", "type"].iter().any(|keyword| word == keyword);
        let values = bounds.iter().map(|(_, value)| value);
        values.clone().all(is_plain)
            && !identifiers(self.code.to_token_stream()).iter().any(is_item)
            && !identifiers(quote!(#check #(, #values)*))
                .iter()
                .any(|name| declares(&self.code, name))
    }

    /// What replaces an inner loop, before the team's body is resolved.
    pub fn add(
        &mut self,
        function: &Function,
        clauses: &Clauses,
        marked: &ExprForLoop,
    ) -> syn::Result<Expr> {
        let Analysis { clauses, nest, resolved } =
            analyze(function, Kind::ParallelFor, clauses, marked)?;
        for capture in (0..resolved.captures.len()).filter(|&capture| resolved.is_written(capture))
        {
            let root = &resolved.captures[capture].place.root;
            match nest.sources.iter().find(|source| source.slice == *root) {
                Some(source) => self.written.extend(identifiers(source.written.to_token_stream())),
                None => self.written.push(root.clone()),
            }
        }

        let (mut marked, mut bounds) = (marked.clone(), Vec::new());
        let mut each = &mut marked;
        let mut axes = Vec::new();
        for axis in &nest.axes {
            axes.push(hoist(&mut each.expr, axis.counts_items, axes.len(), &mut bounds));
            if axes.len() < nest.axes.len() {
                each = next_loop(each);
            }
        }

        let lets: TokenStream =
            bounds.iter().map(|(name, value)| quote!(let #name = #value;)).collect();
        let parallel = hidden("parallel");
        // An array would need a copy for each thread, so one thread reduces it.
        let may_share = !clauses.reductions.iter().any(|reduction| reduction.is_array);
        let mut checks = Vec::new();
        if may_share && clauses.independent.is_none() {
            for (pair, mut is_apart) in check::conditions(&nest, &resolved, &axes) {
                let number = self.races.len() as u32;
                if self.is_invariant(&bounds, &is_apart) {
                    let verdict = hidden(format!("apart_{number}"));
                    self.prelude.push((verdict.clone(), quote!({ #lets #is_apart })));
                    is_apart = quote!(#verdict);
                }
                let note = intrinsic::call("note_race", marked.for_token.span, quote!(#number));
                checks.push(quote!(&& (#is_apart || { #note; false })));
                self.races.push(pair);
            }
        }
        let number = self.loops.len();
        self.loops.push(clauses);
        let wrapped =
            intrinsic::call(INNER_LOOP, marked.for_token.span, quote!(#number, #parallel, #marked));
        Ok(parse_quote!({ #lets let #parallel = #may_share #(#checks)*; #wrapped; }))
    }
}

/// The values of an inner loop's counter, or more: `start + k * step` for each `k` below `trips`.
struct Trips {
    start: TokenStream,
    step: Option<TokenStream>,
    trips: TokenStream,
}

/// Moves what `items` evaluates into `bounds`, so that the check and the threads can name it again.
fn hoist(
    items: &mut Expr,
    counts_items: bool,
    axis: usize,
    bounds: &mut Vec<(Ident, Expr)>,
) -> Option<Trips> {
    let mut evaluate = |role: &str, value: &mut Expr| {
        let name = hidden(format!("{role}_{axis}"));
        bounds.push((name.clone(), std::mem::replace(value, parse_quote!(#name))));
        name
    };
    let (core, adaptors) = split_adaptors(items);
    let (mut core, mut adaptors): (_, Vec<_>) =
        (core.clone(), adaptors.into_iter().cloned().collect());
    let trips = match &mut core {
        Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), .. }) => {
            let (start, _) = (evaluate("start", start), evaluate("end", end));
            let first = adaptors.first_mut().filter(|call| call.method == "step_by");
            let step =
                first.and_then(|call| call.args.first_mut()).map(|step| evaluate("step", step));
            let (stepped, step) = (step.iter(), step.as_ref().map(ToTokens::to_token_stream));
            Some(Trips {
                start: quote!((#start as usize)),
                trips: quote!((#core) #(.step_by(#stepped))* .count()),
                step,
            })
        }
        other => {
            let name = evaluate("items", other);
            counts_items.then(|| Trips {
                start: quote!(0usize),
                step: None,
                trips: quote!(#name.len()),
            })
        }
    };
    *items = adaptors.into_iter().fold(core, |receiver, call| {
        Expr::MethodCall(syn::ExprMethodCall { receiver: Box::new(receiver), ..call })
    });
    trips
}

/// The next of loops that `collapse` has been found to fuse.
fn next_loop(outer: &mut ExprForLoop) -> &mut ExprForLoop {
    let [Stmt::Expr(inner, _)] = &mut outer.body.stmts[..] else {
        unreachable!("the loops are perfectly nested")
    };
    *inner = peeled(inner).clone();
    let Expr::ForLoop(inner) = inner else { unreachable!("the loops are perfectly nested") };
    inner
}
