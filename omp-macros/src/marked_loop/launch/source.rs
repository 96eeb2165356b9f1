//! Describes a loop's source, which is stored in the executable for `cargo omp report`.

use super::LaunchGenerator;
use crate::directive::{Floats, Map, MapType};
use crate::function::Mode;
use crate::generated::line;
use crate::marked_loop::table::{Access, Step};
use crate::place::{FieldPath, peeled, spelling};
use omp_inspect::{Effect, Source};
use omp_plan::{AccessKind, Node};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;

impl LaunchGenerator<'_> {
    pub(super) fn source(&self) -> Source {
        let Self { function, clauses, nest, resolved, .. } = self;
        let own = clauses.maps.iter().map(|each| map(each, None, true));
        let may_move = clauses.device.is_some() || clauses.condition.is_some();
        let around = function.mapped.iter().rev();
        let around = around.map(|it| map(&it.map, Some(it.line), it.is_lasting && !may_move));
        let reductions = clauses.reductions.iter().map(|reduction| omp_inspect::Reduction {
            variable: spelling(&reduction.variable),
            operator: reduction.operator.symbol().into(),
            scanned: reduction.scanned,
            is_array: reduction.is_array,
        });
        let captures = resolved.captures.iter().enumerate().map(|(number, capture)| {
            let accesses = resolved.accesses_of(number).map(|access| self.access(access)).collect();
            let (name, is_indexed) = (capture.name.clone(), capture.is_indexed);
            omp_inspect::Capture { name, is_indexed, accesses }
        });
        Source {
            function: function.name.clone(),
            file: nest.span.file(),
            line: self.line(),
            last_line: last_line(nest.unresolved.to_token_stream()),
            directive: nest.kind.name().into(),
            offloads: function.mode == Mode::Target,
            axes: nest.axes.iter().map(|axis| spelling(&axis.written)).collect(),
            clauses: self.shaping_clauses(),
            maps: own.chain(around).collect(),
            reductions: reductions.collect(),
            captures: captures.collect(),
        }
    }

    fn shaping_clauses(&self) -> Vec<String> {
        let clauses = self.clauses;
        let valued = [
            ("if", &clauses.condition),
            ("device", &clauses.device),
            ("num_teams", &clauses.num_teams),
            ("thread_limit", &clauses.thread_limit),
            ("num_threads", &clauses.num_threads),
        ];
        let valued = valued
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}({})", spelling(value.as_ref()?))));
        let schedule = clauses.schedule.as_ref().map(|schedule| {
            let chunk = schedule.chunk.as_ref().map(|chunk| format!(", {}", spelling(chunk)));
            let kind = schedule.kind.to_string().to_lowercase();
            format!("schedule({kind}{})", chunk.unwrap_or_default())
        });
        let floats = self.function.floats.max(clauses.floats);
        let flags = [
            ("nowait", clauses.nowait),
            ("contract", floats == Floats::Contract),
            ("fast_math", floats == Floats::Fast),
            ("independent", clauses.independent),
            ("unsafe(independent)", clauses.vouching.is_some()),
        ];
        let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
        valued.chain(schedule).chain(flags).collect()
    }

    fn access(&self, access: &Access) -> omp_inspect::Access {
        let subscripts = access.path.iter().filter(|step| matches!(step, Step::Subscript(..)));
        let planned = access.path.first().is_some_and(|first| *first != Step::UNKNOWN)
            && !has_several_axes(&access.written);
        omp_inspect::Access {
            text: spelling(&access.written),
            // A generated access has the span of the function's attribute, so use the loop's line.
            line: line(&access.written).max(self.line()),
            effect: self.effect(access),
            conditional: access.conditional,
            planned,
            unplanned: subscripts.count() > usize::from(planned),
        }
    }

    fn effect(&self, access: &Access) -> Effect {
        let axes = &self.nest.axes;
        let is_partial = |step: &Step| matches!(step, Step::Field(_)) || *step == Step::UNKNOWN;
        let is_run = |table: &omp_plan::Table<'_>| match table.accesses[0].path {
            [omp_plan::Step::Index(node)] => {
                matches!(table.nodes[usize::from(*node)], Node::Axis(axis) if !axes[usize::from(axis)].has_step)
            }
            _ => false,
        };
        match access.kind {
            AccessKind::Read => Effect::Reads,
            AccessKind::Update | AccessKind::Atomic => Effect::Updates,
            _ if access.path.is_empty() || access.path.iter().any(is_partial) => Effect::WritesPart,
            _ if self.resolved.nodes.inspect(axes.len(), &[access], is_run) => Effect::WritesRun,
            AccessKind::Write => Effect::WritesSome,
        }
    }
}

fn map(
    Map { map_type, always, array }: &Map,
    region: Option<u32>,
    is_lasting: bool,
) -> omp_inspect::Map {
    let (word, always) =
        (format!("{map_type:?}").to_lowercase(), if *always { "always, " } else { "" });
    omp_inspect::Map {
        variable: spelling(whole(array)),
        clause: format!("map({always}{word}: {})", spelling(array)),
        copies_in: matches!(map_type, MapType::To | MapType::ToFrom),
        copies_out: matches!(map_type, MapType::From | MapType::ToFrom),
        is_present: *map_type == MapType::Present,
        is_whole: FieldPath::of(array).is_some(),
        is_lasting,
        region,
    }
}

/// The array that `section` is a part of.
fn whole(section: &Expr) -> &Expr {
    match peeled(section) {
        Expr::Index(index) => whole(&index.expr),
        Expr::Unary(unary) => whole(&unary.expr),
        other => other,
    }
}

/// Whether a place has a subscript like that of `a[[i, j]]`, which the array's own code checks.
fn has_several_axes(place: &Expr) -> bool {
    match peeled(place) {
        Expr::Index(index) => {
            matches!(peeled(&index.index), Expr::Array(_) | Expr::Tuple(_))
                || has_several_axes(&index.expr)
        }
        Expr::Field(field) => has_several_axes(&field.base),
        _ => false,
    }
}

fn last_line(tokens: TokenStream) -> u32 {
    let of = |token| match token {
        TokenTree::Group(group) => last_line(group.stream()),
        other => other.span().start().line as u32,
    };
    tokens.into_iter().map(of).max().unwrap_or(0)
}
