//! The calls that give a view of one part of an `ndarray` array, such as `a.row_mut(i)`.
//!
//! On an array that the loop writes, such a call is an access, whose path is the subscripts that the
//! call fixes. `resolve` records it, and `host` has the array's view confirm those subscripts.

use crate::place::{FieldPath, is_assigning, peeled};
use crate::strided::{Slicing, may_be_of_ndarray};
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Lit};

/// The method by which generated code takes an item of `rows_mut` and its like.
pub const PART_MUT: &str = "__omp_part_mut";

/// A call of `row`, `column`, `index_axis` or `slice`, or of one of their `_mut` forms.
pub struct Subview {
    pub is_mutable: bool,
    pub cut: SubviewCut,
}

pub enum SubviewCut {
    /// The last argument is a subscript of this axis.
    Axis(usize),
    Slicing(Slicing),
}

impl Subview {
    pub fn of(call: &ExprMethodCall) -> Option<Self> {
        let (name, arguments) =
            (call.method.to_string(), Vec::from_iter(call.args.iter().map(peeled)));
        let cut = match (name.strip_suffix("_mut").unwrap_or(&name), &arguments[..]) {
            (_, [_]) if name == PART_MUT => SubviewCut::Axis(0),
            ("row", [_]) => SubviewCut::Axis(0),
            ("column", [_]) => SubviewCut::Axis(1),
            ("index_axis", [axis, _]) => SubviewCut::Axis(literal_axis(axis)?),
            ("slice", [Expr::Macro(call)]) => SubviewCut::Slicing(Slicing::parse(&call.mac)?),
            _ => return None,
        };
        Some(Self { is_mutable: name.ends_with("_mut"), cut })
    }

    /// For each leading axis, its subscript or its range in `call`, if it has one.
    pub fn subscripts<'c>(&'c mut self, call: &'c mut ExprMethodCall) -> Vec<Option<&'c mut Expr>> {
        match &mut self.cut {
            SubviewCut::Axis(axis) => {
                (0..*axis).map(|_| None).chain([call.args.last_mut()]).collect()
            }
            SubviewCut::Slicing(slicing) => {
                slicing.cuts.iter_mut().map(|cut| Some(&mut cut.bounds)).collect()
            }
        }
    }
}

/// The number in `Axis(0)`, if an array can have that axis.
fn literal_axis(axis: &Expr) -> Option<usize> {
    let Expr::Call(call) = axis else { return None };
    let (Expr::Path(name), Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. })) =
        (&*call.func, call.args.first()?)
    else {
        return None;
    };
    number
        .base10_parse()
        .ok()
        .filter(|&axis| axis < 6 && name.path.segments.last().is_some_and(|it| it.ident == "Axis"))
}

/// The axis whose length `call` seems to give.
pub fn measured_axis(call: &ExprMethodCall) -> Option<usize> {
    let axis = match (call.method.to_string().as_str(), call.args.first()) {
        ("nrows", None) => 0,
        ("ncols", None) => 1,
        ("len_of", Some(axis)) => literal_axis(peeled(axis))?,
        _ => return None,
    };
    may_be_of_ndarray(&call.method).then_some(axis)
}

/// The places that `body` evidently writes a part of: by assigning or mutably borrowing an element,
/// or through a mutable [`Subview`].
pub fn written_places(body: &Expr) -> Vec<FieldPath> {
    struct Search(Vec<FieldPath>);

    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            let array = match expr {
                Expr::Assign(assign) => indexed(&assign.left),
                Expr::Binary(binary) if is_assigning(&binary.op) => indexed(&binary.left),
                Expr::Reference(borrow) if borrow.mutability.is_some() => indexed(&borrow.expr),
                Expr::MethodCall(call) if Subview::of(call).is_some_and(|it| it.is_mutable) => {
                    Some(&*call.receiver)
                }
                _ => None,
            };
            self.0.extend(array.and_then(FieldPath::of));
            visit::visit_expr(self, expr);
        }
    }

    let mut search = Search(Vec::new());
    search.visit_expr(body);
    search.0
}

/// The base of the first subscript in `place`.
fn indexed(place: &Expr) -> Option<&Expr> {
    match peeled(place) {
        Expr::Field(field) => indexed(&field.base),
        Expr::Index(index) => indexed(&index.expr).or(Some(&index.expr)),
        _ => None,
    }
}

/// Whether `call` may be of a method of `ndarray`'s arrays, or is generated for one.
pub fn is_on_an_array(call: &ExprMethodCall) -> bool {
    call.method == PART_MUT || may_be_of_ndarray(&call.method)
}
