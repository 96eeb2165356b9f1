//! A stable version of `Try::branch`, so that a data region can copy its arrays back before a `?`
//! leaves the function.

use std::convert::Infallible;
use std::ops::ControlFlow;

/// `Ok` with the value of `value?`, or `Err` with a residual to which generated code applies `?`.
pub fn branch<T: Branch>(value: T) -> Result<T::Output, T::Residual> {
    value.branch()
}

#[diagnostic::on_unimplemented(
    message = "`?` can't be applied to `{Self}` in a data region",
    label = "not a `Result`, an `Option` or a `ControlFlow`",
    note = "it applies to `Result`, `Option` and `ControlFlow` there"
)]
pub trait Branch {
    type Output;
    type Residual;

    fn branch(self) -> Result<Self::Output, Self::Residual>;
}

impl<T, E> Branch for Result<T, E> {
    type Output = T;
    type Residual = Result<Infallible, E>;

    fn branch(self) -> Result<T, Self::Residual> {
        self.map_err(Err)
    }
}

impl<T> Branch for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;

    fn branch(self) -> Result<T, Self::Residual> {
        self.ok_or(None)
    }
}

impl<B, C> Branch for ControlFlow<B, C> {
    type Output = C;
    type Residual = ControlFlow<B, Infallible>;

    fn branch(self) -> Result<C, Self::Residual> {
        match self {
            Self::Continue(value) => Ok(value),
            Self::Break(value) => Err(ControlFlow::Break(value)),
        }
    }
}
