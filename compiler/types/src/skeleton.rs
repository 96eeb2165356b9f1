//! What a skeleton of a kernel's scopes calls, to check that the macro resolved names as rustc does.

/// Stands for one binding, in a skeleton of the kernel's scopes. If rustc resolves a name to
/// another binding than the macro did, as hygiene can make it, the skeleton doesn't compile.
#[derive(Clone, Copy)]
pub struct Binding<const NUMBER: u32>;

/// Says that a name is the binding that the macro took it for.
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

/// Says that a label is the one that the macro took it for.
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
