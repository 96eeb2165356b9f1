//! Tracks the variables and maps in scope, which decide what places may be present.

use super::fields::is_in_field_of_element;
use super::mention::{Base, Mention, Route};
use super::shapes::{TypeShape, is_array, is_complete, is_number, is_one_of, pointee};
use crate::directive::Map;
use crate::place::{peeled, root_of};
use crate::variables::bindings;
use proc_macro2::Ident;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, FnArg, Member, Pat, ReceiverKind, Signature, Type, UnOp};

/// The types of std that may dereference to an array.
const POINTERS: &str = "Box Rc Arc Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard";

/// What is known of a variable that may point into a present array.
#[derive(Clone, Copy, Default)]
pub struct AliasInfo {
    /// Whether the syntax shows it to be a slice, a vector or an array.
    pub is_array: bool,
    /// `Some` if the syntax shows it to be a reference, and true for a `&mut`.
    pub reference: Option<bool>,
    /// Whether it is an element that was brought up to date when it was borrowed.
    pub is_item: bool,
    /// Whether it was served as a whole, so that only its parts may refer to stale elements.
    pub is_served: bool,
    /// Whether it came from `iter` or the like, so that nothing can be written through it.
    pub is_shared_item: bool,
    /// Whether it may be a chunk that was brought up to date when it was cut.
    pub is_chunk: bool,
    /// Whether rustc has surely inferred its type, as the runtime's probes for device types need.
    pub is_typed: bool,
    /// Whether it holds a type of the user's by value, so that a method may consume it.
    pub is_users: bool,
}

impl AliasInfo {
    /// What is known of a variable whose value may borrow these places.
    pub fn borrowing(places: &[Base]) -> Option<Self> {
        let is_shared_item = places.iter().all(|place| place.route == Route::SharedItems);
        let is_item =
            places.iter().all(|place| !matches!(place.route, Route::Handed | Route::Served));
        let is_served = places.iter().all(|place| place.route != Route::Handed);
        let is_chunk = places.iter().any(|place| place.is_cut);
        let is_typed = places.iter().all(|place| place.is_typed);
        let alias =
            Self { is_item, is_served, is_shared_item, is_chunk, is_typed, ..Self::default() };
        (!places.is_empty()).then_some(alias)
    }

    pub fn typed(is_typed: bool) -> Self {
        Self { is_typed, ..Self::default() }
    }
}

#[derive(Clone)]
struct ScopedVariable {
    name: Ident,
    /// Distinguishes variables of one name. It is the same in both passes.
    number: usize,
    alias: Option<AliasInfo>,
    shape: TypeShape,
    may_have_keeper: bool,
    is_mutable: bool,
    /// Whether it was declared with a value that borrows nothing present.
    is_owner: bool,
    /// How many loops and closures are around its declaration.
    repeats: usize,
    was_moved: bool,
}

#[derive(Clone, Default)]
pub struct Names {
    variables: Vec<ScopedVariable>,
    declared: usize,
    /// How many of the variables are parameters.
    parameters: usize,
    /// The places that enclosing regions map, each with whether its map type may write it.
    mapped: Vec<(Base, bool)>,
    /// The positions in `mapped` of the places that are mapped whole, not as sections.
    whole: Vec<usize>,
    /// The arrays in which a field of an element may be borrowed at this point.
    borrowed_fields: Vec<Ident>,
    /// How many of the variables are declared outside the innermost closure.
    pub captured: usize,
    /// How many loops and closures are around this point.
    pub repeats: usize,
    /// The variables in which a loop stores a borrow. Their uses may come before that store in the
    /// text, so the next pass tracks them from their declarations.
    pub late_borrowers: Vec<Ident>,
}

impl Names {
    /// Declares the parameters. Returns those that are references to something other than an array,
    /// each with whether it is a `&mut`.
    pub fn declare_parameters(&mut self, signature: &Signature) -> Vec<(Ident, bool)> {
        for parameter in &signature.inputs {
            match parameter {
                FnArg::Typed(typed) => {
                    self.declare(&typed.pat, of_type(&typed.ty, &typed.pat));
                    self.note_type(&typed.pat, &typed.ty);
                }
                FnArg::Receiver(receiver) => {
                    let reference = match &receiver.kind {
                        ReceiverKind::Reference(.., mutability) => Some(mutability.is_some()),
                        _ => None,
                    };
                    let is_users = reference.is_none();
                    let alias = Some(AliasInfo { reference, is_users, ..AliasInfo::typed(true) });
                    let name = Ident::new("self", receiver.self_token.span);
                    self.push(name, alias, receiver.mutability.is_some());
                }
            }
        }
        self.parameters = self.declared;
        let scalar = |variable: &ScopedVariable| {
            let alias = variable.alias.filter(|alias| !alias.is_array && !variable.is_mutable)?;
            Some((variable.name.clone(), alias.reference?))
        };
        self.variables.iter().filter_map(scalar).collect()
    }

    pub fn declare(&mut self, pattern: &Pat, alias: Option<AliasInfo>) {
        let is_whole = is_plain_name(pattern);
        for binding in bindings(pattern) {
            let alias =
                alias.map(|it| AliasInfo { reference: it.reference.filter(|_| is_whole), ..it });
            let is_mutable = binding.mutability.is_some() && binding.by_ref.is_none();
            self.push(binding.ident.clone(), alias, is_mutable);
        }
        if let Pat::Type(typed) = pattern {
            self.note_type(&typed.pat, &typed.ty);
        }
    }

    fn note_type(&mut self, pattern: &Pat, ty: &Type) {
        if let Pat::Ident(binding) = pattern {
            self.note_shape(&binding.ident, TypeShape::of_type(ty));
        }
    }

    pub fn note_shape(&mut self, name: &Ident, shape: TypeShape) {
        if let Some(variable) = self.variables.iter_mut().rfind(|it| it.name == *name) {
            variable.shape = shape;
        }
    }

    /// With `are_opaque`, notes that the variables of `pattern` may own a `Mapped`.
    pub fn note_opaque(&mut self, pattern: &Pat, are_opaque: bool) {
        for binding in bindings(pattern).into_iter().filter(|_| are_opaque) {
            if let Some(variable) = self.variables.iter_mut().rfind(|it| it.name == binding.ident) {
                variable.shape.is_opaque = true;
            }
        }
    }

    /// The place of `value`, if that is untracked but may own a `Mapped`.
    pub fn owner(&self, value: &Expr) -> Option<Base> {
        let place = if let Expr::Reference(borrow) = peeled(value) { &borrow.expr } else { value };
        let is_owner = self.may_own_mapped(place) && self.mention(place).is_none();
        self.base(place).filter(|_| is_owner)
    }

    /// Notes that a value which may borrow a present array has been stored in the variable of
    /// `place`.
    pub fn note_borrower(&mut self, place: &Expr) {
        let variable =
            root_of(place).and_then(|root| self.variables.iter_mut().rfind(|it| it.name == *root));
        if let Some(variable) = variable.filter(|it| it.alias.is_none() && !it.shape.is_plain()) {
            variable.alias = Some(AliasInfo::default());
            if variable.repeats < self.repeats && !self.late_borrowers.contains(&variable.name) {
                self.late_borrowers.push(variable.name.clone());
            }
        }
    }

    pub fn shape_of(&self, expr: &Expr) -> TypeShape {
        let Expr::Path(variable) = peeled(expr) else { return TypeShape::default() };
        self.named(&variable.path).map(|it| it.shape).unwrap_or_default()
    }

    /// Declares a closure's parameter. `passed` is what is known of the caller's argument, if that
    /// may borrow a present array.
    pub fn declare_input(&mut self, input: &Pat, passed: Option<AliasInfo>) {
        let alias = match input {
            Pat::Type(typed) if is_number(pointee(&typed.ty)) => None,
            Pat::Type(typed) => of_type(&typed.ty, &typed.pat)
                .map(|alias| AliasInfo { is_typed: is_complete(&typed.ty), ..alias }),
            _ => passed,
        };
        self.declare(input, alias);
    }

    fn push(&mut self, name: Ident, alias: Option<AliasInfo>, is_mutable: bool) {
        self.declared += 1;
        let (number, shape) = (self.declared, TypeShape::default());
        let variable = ScopedVariable {
            alias: alias.or(self.late_borrowers.contains(&name).then(AliasInfo::default)),
            name,
            number,
            shape,
            may_have_keeper: false,
            is_mutable,
            is_owner: alias.is_none(),
            repeats: self.repeats,
            was_moved: false,
        };
        self.variables.push(variable);
    }

    fn named(&self, path: &syn::Path) -> Option<&ScopedVariable> {
        self.find(path.get_ident()?)
    }

    pub fn alias_of(&self, name: &Ident) -> Option<AliasInfo> {
        self.find(name)?.alias
    }

    /// Whether the variable is declared outside the innermost closure.
    pub fn is_captured(&self, name: &Ident) -> bool {
        self.variables[self.captured..].iter().all(|it| it.name != *name)
    }

    pub fn is_declared(&self, path: &syn::Path) -> bool {
        self.named(path).is_some()
    }

    /// Marks a variable as able to have a keeper, and returns its number.
    pub fn allow_keeper(&mut self, name: &Ident) -> Option<usize> {
        let variable = self.variables.iter_mut().rfind(|it| it.name == *name)?;
        variable.may_have_keeper = true;
        Some(variable.number)
    }

    pub fn keeper_of(&self, name: &Ident) -> Option<usize> {
        let variable = self.variables[self.captured..].iter().rfind(|it| it.name == *name)?;
        variable.may_have_keeper.then_some(variable.number)
    }

    /// Adds `arrays`, and returns the count with which `keep_borrowed_fields` removes them again.
    pub fn note_borrowed_fields(&mut self, arrays: Vec<Ident>) -> usize {
        let before = self.borrowed_fields.len();
        self.borrowed_fields.extend(arrays);
        before
    }

    pub fn keep_borrowed_fields(&mut self, count: usize) {
        self.borrowed_fields.truncate(count);
    }

    pub fn has_borrowed_field(&self, array: &Ident) -> bool {
        self.borrowed_fields.contains(array)
    }

    pub fn map(&mut self, maps: &[Map]) {
        for map in maps {
            // An undeclared root may be a static, or a variable that a macro declared.
            if let Some(root) = root_of(&map.array).filter(|root| self.find(root).is_none()) {
                self.push(root.clone(), None, false);
            }
            if let Expr::Index(row) = peeled(&map.array)
                && let Expr::Path(rows) = peeled(&row.expr)
                && !matches!(peeled(&row.index), Expr::Range(_))
                && let Some(rows) = rows.path.get_ident()
            {
                self.note_shape(
                    rows,
                    TypeShape { has_sequences: true, ..self.shape_of(&row.expr) },
                );
            }
            if is_in_field_of_element(&map.array) {
                self.borrowed_fields.extend(root_of(&map.array).cloned());
            }
            if !is_indexed(&map.array) && self.base(&map.array).is_some() {
                self.whole.push(self.mapped.len());
            }
            self.mapped.extend(self.base(&map.array).map(|base| (base, map.is_mutable())));
        }
    }

    /// The places that are mapped whole and lie inside any of `places`.
    pub fn whole_maps_in(&self, places: &[Base]) -> Vec<Base> {
        let whole = self.whole.iter().map(|&position| &self.mapped[position].0);
        whole.filter(|mapped| places.iter().any(|place| place.holds(mapped))).cloned().collect()
    }

    pub fn mapped_count(&self) -> usize {
        self.mapped.len()
    }

    /// The position, among the mapped places, of the first that lies in `place`.
    pub fn first_map_in(&self, place: &Base) -> Option<usize> {
        self.mapped.iter().position(|(mapped, _)| place.holds(mapped))
    }

    /// Whether `place` may lie in an item that is still in use. An item has no checks, so it relies
    /// on its array's loan.
    pub fn may_lie_in_item(&self, place: &Base) -> bool {
        let is_item = |it: &&ScopedVariable| {
            it.alias.is_some_and(|alias| alias.is_item && !alias.is_shared_item)
        };
        let Some(oldest) = self.variables.iter().find(is_item) else { return false };
        // An older variable may have been assigned since.
        let may_be_repointed = |it: &ScopedVariable| {
            it.number == place.variable && it.is_mutable && it.alias.is_some()
        };
        place.variable >= oldest.number || self.variables.iter().any(may_be_repointed)
    }

    /// Whether `place` may have been reached through the loan of another variable. Borrowing it then
    /// doesn't show that loan to be over.
    pub fn may_come_from(&self, place: &Base, lent: &Base) -> bool {
        let variable = self.variables.iter().find(|it| it.number == place.variable);
        let is_later = place.variable > self.parameters.max(lent.variable);
        !place.has_root_of(lent)
            && variable.is_some_and(|it| it.alias.is_some() && (is_later || it.is_mutable))
    }

    pub fn mark(&self) -> (usize, usize, usize) {
        (self.variables.len(), self.mapped.len(), self.borrowed_fields.len())
    }

    pub fn forget_since(&mut self, (variables, mapped, borrowed): (usize, usize, usize)) {
        self.variables.truncate(variables);
        self.borrowed_fields.truncate(borrowed);
        self.mapped.truncate(mapped);
        self.whole.retain(|&position| position < mapped);
    }

    /// Notes whether a variable may have been moved out of.
    pub fn set_moved(&mut self, root: &Ident, was_moved: bool) {
        if let Some(variable) = self.variables.iter_mut().rfind(|it| it.name == *root) {
            variable.was_moved = was_moved;
        }
    }

    pub fn moves(&self) -> Vec<bool> {
        self.variables.iter().map(|variable| variable.was_moved).collect()
    }

    /// Joins another control-flow path: a variable may have been moved if `other` says so.
    pub fn keep_moves(&mut self, other: &[bool]) {
        self.variables.iter_mut().zip(other).for_each(|(it, was_moved)| it.was_moved |= was_moved);
    }

    pub fn set_moves(&mut self, moves: &[bool]) {
        self.variables.iter_mut().zip(moves).for_each(|(it, &was_moved)| it.was_moved = was_moved);
    }

    fn find(&self, name: &Ident) -> Option<&ScopedVariable> {
        self.variables.iter().rfind(|variable| variable.name == *name)
    }

    pub fn base(&self, place: &Expr) -> Option<Base> {
        let extend = |inner: &Expr, field: Option<&Member>| {
            let mut base = self.base(inner)?;
            if !is_indexed(inner) {
                base.expr = without_attributes(place);
                base.fields.extend(field.cloned());
            }
            Some(base)
        };
        match peeled(place) {
            Expr::Path(path) if path.qself.is_none() => {
                let variable = self.find(path.path.get_ident()?)?;
                Some(Base {
                    expr: without_attributes(place),
                    route: Route::Handed,
                    is_typed: variable.alias.is_none_or(|it| it.is_typed)
                        || variable.shape.has_numbers,
                    is_cut: false,
                    variable: variable.number,
                    fields: Vec::new(),
                })
            }
            Expr::Field(field) => extend(&field.base, Some(&field.member)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => extend(&unary.expr, None),
            Expr::Index(index) => self.base(&index.expr),
            _ => None,
        }
    }

    /// Describes `place`, or returns `None` if it can't be present.
    pub fn mention(&self, place: &Expr) -> Option<Mention> {
        let (root, base) = (root_of(place)?, self.base(place)?);
        let variable = self.find(root)?;
        let around = || self.mapped.iter().filter(|(mapped, _)| mapped.holds(&base));
        let inside = |(mapped, _): &&(Base, bool)| base.holds(mapped) && !mapped.holds(&base);
        let alias = variable.alias.unwrap_or_default();
        let is_writable = match alias.reference {
            _ if around().any(|&(_, is_mutable)| is_mutable) => Some(true),
            None if variable.is_mutable && variable.is_owner => Some(true),
            None if alias.is_shared_item && !variable.is_mutable => Some(false),
            evident => evident,
        };
        let holds: Vec<_> = (self.mapped.iter().filter(inside))
            .map(|(mapped, is_mutable)| (mapped.clone(), *is_mutable || is_writable == Some(true)))
            .collect();
        let is_mapped = around().next().is_some();
        // A region needs the types of its variables.
        let is_typed = base.is_typed || is_mapped || !holds.is_empty();
        let shape = if base.fields.is_empty() { variable.shape } else { TypeShape::default() };
        (variable.alias.is_some() || is_mapped || !holds.is_empty()).then(|| Mention {
            root: root.clone(),
            is_indexed: is_indexed(place),
            is_section: matches!(peeled(place), Expr::Index(it) if matches!(peeled(&it.index), Expr::Range(_))),
            is_mapped,
            is_array: (alias.is_array && base.fields.is_empty())
                || around().any(|(mapped, _)| base.holds(mapped)),
            is_sequence: shape.is_sequence,
            has_numbers: shape.has_numbers,
            has_sequences: shape.has_sequences,
            is_variable_mutable: variable.is_mutable,
            reference: alias.reference.filter(|_| matches!(peeled(place), Expr::Path(_))),
            is_writable,
            is_behind_reference: alias.reference.is_some(),
            may_point_at_stale: variable.alias.is_some_and(|it| !it.is_item),
            is_typed,
            is_container: variable.is_owner && !is_mapped && holds.is_empty(),
            was_moved: variable.was_moved,
            holds,
            base: Base { is_typed, ..base.clone() },
        })
    }
}

/// A copy of `place` with no attributes, since `syn` attaches a statement's attributes to its
/// leftmost expression.
fn without_attributes(place: &Expr) -> Expr {
    struct Strip;

    impl VisitMut for Strip {
        fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
            attributes.clear();
        }
    }

    let mut copy = peeled(place).clone();
    Strip.visit_expr_mut(&mut copy);
    copy
}

pub fn is_indexed(place: &Expr) -> bool {
    match peeled(place) {
        Expr::Field(field) => is_indexed(&field.base),
        Expr::Unary(unary) => is_indexed(&unary.expr),
        other => matches!(other, Expr::Index(_)),
    }
}

/// Whether the pattern binds the whole value, by value.
pub fn is_plain_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(typed) => is_plain_name(&typed.pat),
        Pat::Ident(binding) => binding.by_ref.is_none() && binding.subpat.is_none(),
        _ => false,
    }
}

/// What a parameter's type shows, or `None` if the parameter can't point into a present array.
fn of_type(ty: &Type, pattern: &Pat) -> Option<AliasInfo> {
    match ty {
        Type::Group(group) => of_type(&group.elem, pattern),
        _ if is_number(ty) || is_one_of("str String", pointee(ty)) => None,
        Type::Reference(borrow) if is_plain_name(pattern) => {
            let reference = Some(borrow.mutability.is_some());
            Some(AliasInfo {
                is_array: is_array(&borrow.elem),
                reference,
                ..AliasInfo::typed(true)
            })
        }
        // The caller lent an array that it passed by value, so that one is current. Its elements
        // may still borrow present arrays, unless they are numbers.
        Type::Path(_) if TypeShape::of_type(ty).has_numbers => None,
        Type::Path(_) if is_plain_name(pattern) && !is_array(ty) && !is_one_of(POINTERS, ty) => {
            Some(AliasInfo { is_users: true, ..AliasInfo::typed(true) })
        }
        _ => Some(AliasInfo::typed(true)),
    }
}
