//! Resolves place expressions: which capture each starts from, and which part of it is touched.

use super::{Capture, ElementUse, LocalValue, Resolver};
use crate::directive::DirectiveKind;
use crate::function::Mode;
use crate::generated::is_hidden;
use crate::marked_loop::prelude::Source;
use crate::marked_loop::reslice;
use crate::marked_loop::table::{Access, Basis, Doubt, Step};
use crate::marked_loop::term::IndexTerm;
use crate::marker::Marker;
use crate::place::{FieldPath, is_place, peeled, root_of, spelling};
use omp_plan::AccessKind;
use omp_syntax::Planned;
use quote::ToTokens;
use std::rc::Rc;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprIndex, UnOp};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// It is copied, moved or borrowed again.
    Value,
    /// A method of numbers is called on it.
    Operand,
    Read,
    Write,
    Update,
    Atomic,
    /// It is an element of a reduced array, and is updated by the operator.
    Reduce,
    /// A slice's method that may write is called on it.
    Rearrange,
    /// `fill` or `copy_from_slice` is called on it.
    Fill,
    /// `len` or `is_empty` is called on it.
    Length,
    /// A method that we don't know is called on it.
    Receiver(Doubt),
}

impl Usage {
    /// The usage of a whole place, given this usage of one of its parts.
    fn of_whole(self) -> Self {
        match self {
            Self::Write | Self::Fill => Self::Update,
            Self::Length | Self::Value | Self::Operand => Self::Read,
            other => other,
        }
    }

    pub(super) fn writes(self) -> bool {
        !matches!(self, Self::Value | Self::Operand | Self::Read | Self::Length | Self::Receiver(_))
    }
}

/// The state of a place expression while it is resolved from its root outwards.
enum Followed {
    /// A local of the body, or a place that needs no more work.
    Inside,
    /// A variable that borrows this access, followed by this many `*`s.
    Element(usize, usize),
    /// A place outside the loop, not yet marked.
    Outside(FieldPath),
    /// A part of a captured array, not yet recorded as an access.
    Part(ArrayPart),
}

struct ArrayPart {
    capture: usize,
    path: Vec<Step>,
    /// The inner loops that the path mentions.
    inner_loops: Vec<usize>,
    conditional: bool,
    basis: Basis,
    reach: Option<Rc<IndexTerm>>,
    is_resliced: bool,
}

impl ArrayPart {
    fn new(capture: usize, path: Vec<Step>) -> Self {
        Self {
            capture,
            path,
            inner_loops: Vec::new(),
            conditional: false,
            basis: Basis::Plain,
            reach: None,
            is_resliced: false,
        }
    }
    fn is_slice(&self) -> bool {
        use omp_plan::Step::{Chunk, Range};
        matches!(self.path.last(), Some(Step::Subscript(Range { .. } | Chunk { .. }, _)))
    }
}

impl Resolver<'_> {
    pub(super) fn place(&mut self, expr: &mut Expr, usage: Usage) {
        if !is_place(expr) {
            return self.visit_expr_mut(expr);
        }
        let written = expr.clone();
        self.substitute(expr, usage != Usage::Length);
        let followed = self.follow(expr, usage, &written);
        self.finish(expr, followed, usage, &written);
    }

    fn follow(&mut self, expr: &mut Expr, usage: Usage, written: &Expr) -> Followed {
        match self.follow_last_step(expr, usage, written) {
            Followed::Outside(place) if self.hold(expr, &place) => Followed::Inside,
            other => other,
        }
    }

    fn follow_last_step(&mut self, expr: &mut Expr, usage: Usage, written: &Expr) -> Followed {
        if self.read_scanned(expr, usage) {
            return Followed::Inside;
        }
        self.substitute(expr, false);
        match expr {
            Expr::Paren(syn::ExprParen { attrs, expr, .. })
            | Expr::Group(syn::ExprGroup { attrs, expr, .. }) => {
                self.visit_attributes_mut(attrs);
                self.follow(expr, usage, written)
            }
            Expr::Path(path) => {
                self.visit_attributes_mut(&mut path.attrs);
                path.path.get_ident().filter(|_| path.qself.is_none()).map_or(
                    Followed::Inside,
                    |name| match self.local(name) {
                        Some(&LocalValue::Element(access)) => Followed::Element(access, 0),
                        None if self.is_variable(name, usage) => {
                            Followed::Outside(FieldPath::variable(name))
                        }
                        _ => Followed::Inside,
                    },
                )
            }
            Expr::Field(field) => {
                self.visit_attributes_mut(&mut field.attrs);
                match self.follow(&mut field.base, usage, written) {
                    Followed::Outside(place) => Followed::Outside(place.field(&field.member)),
                    Followed::Part(mut part) => {
                        let name = field.member.to_token_stream().to_string();
                        part.path.push(Step::Field(name.trim_start_matches("r#").into()));
                        Followed::Part(part)
                    }
                    other => self.finish(&mut field.base, other, usage.of_whole(), written),
                }
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.visit_attributes_mut(&mut unary.attrs);
                match self.follow(&mut unary.expr, usage, written) {
                    Followed::Outside(place) => Followed::Outside(place.dereferenced()),
                    Followed::Element(access, derefs) => Followed::Element(access, derefs + 1),
                    other => self.finish(&mut unary.expr, other, usage.of_whole(), written),
                }
            }
            Expr::Index(index) => {
                self.visit_attributes_mut(&mut index.attrs);
                self.join_subscripts(index);
                let (part, planned) = self.index(index, usage, written);
                if planned != Planned::No {
                    *expr = Marker::Subscript(planned).wrap(expr);
                }
                part.map_or(Followed::Inside, Followed::Part)
            }
            _ => {
                self.visit_expr_mut(expr);
                Followed::Inside
            }
        }
    }

    /// Makes one subscript of `a[start..][rest]`, if the loop may write `a`.
    fn join_subscripts(&self, index: &mut ExprIndex) {
        let Some((array, start)) = reslice::open_ended(index) else { return };
        let may_write = FieldPath::of(array).is_some_and(|it| {
            self.local(&it.root).is_none()
                && self.function.variables.is_writable(&it.root)
                && !self.cells.held.iter().any(|held| held.overlaps(&it))
        });
        if may_write && self.kind != DirectiveKind::Serial {
            let rest = &index.index;
            let pair = syn::parse_quote_spanned!(index.bracket_token.span.join()=> (#start, #rest));
            (*index.index, *index.expr) = (Marker::Resliced.wrap(&pair), array.clone());
        }
    }

    fn index(
        &mut self,
        index: &mut ExprIndex,
        usage: Usage,
        written: &Expr,
    ) -> (Option<ArrayPart>, Planned) {
        let part = match self.follow(&mut index.expr, usage, written) {
            Followed::Outside(place) => self
                .array(&place, usage, &mut index.expr)
                .map(|capture| ArrayPart::new(capture, Vec::new())),
            Followed::Part(part) if !part.is_slice() => Some(part),
            other => {
                self.finish(&mut index.expr, other, usage.of_whole(), written);
                None
            }
        };
        let is_resliced = reslice::parts(&index.index).is_some();
        match &mut *index.index {
            Expr::Call(marker) if is_resliced => self.visit_expr_mut(&mut marker.args[0]),
            subscript => self.visit_expr_mut(subscript),
        }
        let Some(mut part) = part else { return (None, Planned::No) };
        let composed =
            reslice::parts(&index.index).map(|(start, rest)| reslice::composed(start, rest));
        let (subscript, is_first) =
            (composed.as_ref().unwrap_or(&index.index), part.path.is_empty());
        part.basis = part.basis.max(self.basis(subscript));
        part.is_resliced |= is_resliced;
        if is_first {
            part.reach = self.reach(subscript);
        }
        let chunk = self.source_of(part.capture).and_then(|source| source.chunk.clone());
        let axes = axes(subscript).filter(|_| is_first);
        let steps: Vec<_> = (axes.clone().unwrap_or_else(|| vec![subscript]).into_iter())
            .map(|subscript| self.subscript(subscript, chunk.clone(), &mut part.inner_loops))
            .collect();
        part.conditional = self.conditional
            || !self.inner_loops.iter().all(|each| part.inner_loops.contains(each));
        let planned = match part.conditional {
            _ if !is_first || is_resliced || axes.is_some() || steps == [Step::UNKNOWN] => {
                Planned::No
            }
            true => Planned::Conditional,
            false => Planned::Unconditional,
        };
        part.path.extend(steps);
        (Some(part), planned)
    }

    /// Records what is done with `expr`, and marks it.
    fn finish(
        &mut self,
        expr: &mut Expr,
        followed: Followed,
        usage: Usage,
        written: &Expr,
    ) -> Followed {
        match followed {
            Followed::Inside => {}
            Followed::Element(access, derefs) => self.use_element(expr, access, derefs, usage),
            Followed::Outside(place) => self.use_whole(expr, &place, usage, written),
            Followed::Part(part) => {
                let kind = match usage {
                    Usage::Atomic | Usage::Reduce => AccessKind::Atomic,
                    _ if self.source_of(part.capture).is_some_and(|source| source.is_result) => {
                        AccessKind::Atomic
                    }
                    Usage::Write => AccessKind::Write,
                    // On anything but a slice, `fill` may be a user's method that also reads.
                    Usage::Fill if part.is_slice() => AccessKind::Write,
                    Usage::Fill | Usage::Update | Usage::Rearrange => AccessKind::Update,
                    Usage::Value
                    | Usage::Operand
                    | Usage::Read
                    | Usage::Length
                    | Usage::Receiver(_) => AccessKind::Read,
                };
                let doubt = if let Usage::Receiver(doubt) = usage { Some(doubt) } else { None };
                let ArrayPart { capture, path, conditional, basis, reach, is_resliced, .. } = part;
                let is_generated = root_of(written).is_some_and(is_hidden);
                let source = self.source_of(capture).filter(|_| is_generated);
                let is_swapped = matches!(written, Expr::Index(it) if root_of(&it.index).is_some_and(|it| is_hidden(it) && it.to_string().ends_with("_swapped")));
                let written = self.last_swap.as_ref().filter(|_| is_swapped).unwrap_or(written);
                let written = source.map_or(written, |source| &source.written).clone();
                *expr = Marker::Access(self.resolved.accesses.len() as u32).wrap(expr);
                self.resolved.accesses.push(Access {
                    capture,
                    path,
                    kind,
                    conditional,
                    may_be_removed: self.is_removable,
                    doubt,
                    basis,
                    reach,
                    is_resliced,
                    written,
                });
            }
        }
        Followed::Inside
    }

    fn use_element(&mut self, expr: &mut Expr, access: usize, derefs: usize, usage: Usage) {
        let path = self.resolved.accesses[access].path.clone();
        let borrowed = ArrayPart::new(0, path);
        let is_store = usage == Usage::Write && derefs == 1;
        if is_store {
            *expr = Marker::Access(access as u32).wrap(expr);
        }
        let overwrites = is_store || usage == Usage::Fill && derefs <= 1 && borrowed.is_slice();
        let usage = match overwrites && !self.conditional && self.inner_loops.is_empty() {
            true => ElementUse::Overwritten,
            false => ElementUse::Otherwise,
        };
        for (_, so_far) in self.elements.iter_mut().filter(|(borrowed, _)| *borrowed == access) {
            *so_far = usage.max(*so_far);
        }
    }

    fn use_whole(&mut self, expr: &mut Expr, place: &FieldPath, usage: Usage, written: &Expr) {
        if usage == Usage::Length {
            self.array(place, usage, expr);
            return;
        }
        let Some(capture) = self.capture(place, 0, usage, written) else { return };
        self.resolved.captures[capture].is_borrowed |=
            !matches!(usage, Usage::Value | Usage::Operand);
        if self.change_whole(expr, place, usage) {
            return;
        }
        if usage.writes() {
            let name = spelling(place);
            let remedy = match usage {
                Usage::Write => format!(
                    "keep the last value with `lastprivate({name})`, combine values with `reduction`"
                ),
                Usage::Update => {
                    format!("combine values with `reduction(+: {name})` or `#[atomic]`")
                }
                _ => "do this before or after the loop".to_owned(),
            };
            let message = format!(
                "all iterations would change `{name}` at once, which is a race; {remedy}, give each \
                 iteration its own element as in `{name}[i]`, or declare a variable inside the loop"
            );
            return self.diagnostics.error_once(written, message);
        }
        *behind_dereferences(expr) = Marker::Capture(capture as u32).wrap(&place.to_expr());
        let (path, kind, written) = (Vec::new(), AccessKind::Read, written.clone());
        self.resolved.accesses.push(Access {
            capture,
            path,
            kind,
            conditional: true,
            may_be_removed: self.is_removable,
            doubt: if let Usage::Receiver(doubt) = usage { Some(doubt) } else { None },
            basis: Basis::Plain,
            reach: None,
            is_resliced: false,
            written,
        });
    }

    /// Captures and marks `expr`, an array that is indexed or whose length is taken. Its `*`s are
    /// part of the capture.
    fn array(&mut self, place: &FieldPath, usage: Usage, expr: &mut Expr) -> Option<usize> {
        let capture = self.capture(place, place.last_derefs(), usage, expr)?;
        self.resolved.captures[capture].is_indexed = true;
        *expr = Marker::Capture(capture as u32).wrap(&place.behind(place.last_derefs()));
        Some(capture)
    }

    /// The number of the capture of `place`. Reports an error and returns `None` for an
    /// accumulator.
    pub(super) fn capture(
        &mut self,
        place: &FieldPath,
        derefs: usize,
        usage: Usage,
        written: &Expr,
    ) -> Option<usize> {
        let reduction = self.reductions.iter().position(|each| each.place.overlaps(place));
        if let Some(misused) = reduction.map(|number| &self.reductions[number])
            && !(misused.is_array && matches!(usage, Usage::Reduce | Usage::Length))
        {
            self.misused_accumulator(misused, written);
            return None;
        }
        let captures = &mut self.resolved.captures;
        // A `*` may lead to other elements, so each spelling is its own capture. A written array
        // has one capture, and rustc confirms that its spellings agree.
        let is_one_array = self.cells.changed.contains(place);
        let is_it = |it: &Capture| it.place == *place && (is_one_array || it.derefs == [derefs]);
        let number = captures.iter().position(is_it).unwrap_or_else(|| {
            let source = self.sources.iter().find(|source| source.slice == place.root);
            captures.push(Capture {
                place: place.clone(),
                derefs: Vec::new(),
                name: source.map_or_else(|| spelling(place), |source| source.name.clone()),
                written: source.map_or(written, |source| &source.written).clone(),
                is_indexed: false,
                is_only_measured: true,
                is_borrowed: false,
                is_mutable: self.function.variables.is_writable(&place.root)
                    || self.cells.scalars.iter().any(|(_, cell)| *cell == place.root),
                reduction,
                is_claimed: false,
                is_unclaimable: false,
                held: None,
                callable: self.function.variables.callable(place),
            });
            captures.len() - 1
        });
        captures[number].is_only_measured &= usage == Usage::Length;
        if !captures[number].derefs.contains(&derefs) {
            captures[number].derefs.push(derefs);
        }
        Some(number)
    }

    fn source_of(&self, capture: usize) -> Option<&Source> {
        self.sources
            .iter()
            .find(|source| source.slice == self.resolved.captures[capture].place.root)
    }

    /// Whether a name that the body doesn't declare is a variable, and not an item.
    fn is_variable(&self, name: &proc_macro2::Ident, usage: Usage) -> bool {
        let text = name.to_string();
        let is_constant = text.trim_start_matches('_').starts_with(char::is_uppercase);
        let is_declared = self.function.variables.get(name).is_some() && text != "None";
        // A macro may have declared the variable. On the host, a read needs no marker, since the
        // closure captures the variable itself.
        let is_needed = self.function.mode == Mode::Target || usage.writes();
        let is_function = || crate::derive::functions::parameters(None, name).is_some();
        is_declared || is_hidden(name) || !is_constant && is_needed && !is_function()
    }
}

fn behind_dereferences(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => behind_dereferences(expr),
        _ => expr,
    }
}

/// The parts of `[i, j]` or `(i, j)`, which the plan takes as it takes `[i][j]`.
fn axes(subscript: &Expr) -> Option<Vec<&Expr>> {
    match peeled(subscript) {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            (!elems.is_empty()).then(|| elems.iter().collect())
        }
        _ => None,
    }
}
