//! Support for the skeleton, which has rustc confirm that the macro resolved each name correctly.
//!
//! The skeleton is a copy of a kernel's scopes in which every variable and label has its own type.

/// The type of one binding in the skeleton. If hygiene makes rustc resolve a name to a different
/// binding than the macro did, the types differ and the skeleton doesn't compile.
#[derive(Clone, Copy)]
pub struct Binding<const NUMBER: u32>;

/// Holds if a name resolves to the binding that the macro expected.
#[diagnostic::on_unimplemented(
    message = "this name means two different variables in one kernel",
    label = "a macro's hygiene keeps this apart from another variable of the same name",
    note = "rename one of them"
)]
pub trait SameVariable<const NUMBER: u32> {}

#[diagnostic::do_not_recommend]
impl<const NUMBER: u32> SameVariable<NUMBER> for &Binding<NUMBER> {}

/// A use of a name in the skeleton.
pub fn resolves_to<const NUMBER: u32>(_: &impl SameVariable<NUMBER>) {}

/// Holds if a label resolves to the loop that the macro expected.
#[diagnostic::on_unimplemented(
    message = "this label means two different loops in one kernel",
    label = "a macro's hygiene keeps this apart from another label of the same name",
    note = "rename one of them"
)]
pub trait SameLabel<const NUMBER: u32> {}

#[diagnostic::do_not_recommend]
impl<const NUMBER: u32> SameLabel<NUMBER> for Binding<NUMBER> {}

/// The value of a `break` in the skeleton.
pub fn same_label<const NUMBER: u32, Target: SameLabel<NUMBER>>() -> Target {
    crate::witness::never()
}
