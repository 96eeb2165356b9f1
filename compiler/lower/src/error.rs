//! Why a loop has no kernel.

use omp_ir::ValidationError;

/// Why a loop can't run on a device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} (at {file}:{line})")]
pub struct Unsupported {
    /// The reason.
    pub cause: Cause,
    /// The user's file.
    pub file: &'static str,
    /// The last line of the user's code that lowering reached.
    pub line: u32,
}

/// The causes of [`Unsupported`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Cause {
    #[error(
        "`{0}` calls itself, and no constant ends that within {1} calls; \
        pass it a constant depth to count down, or write it as a loop"
    )]
    Recursion(String, usize),
    #[error(
        "it calls a closure or a function that kernels can't see; \
        write it as `#[declare_target] move |x| ..` in a `#[target]` function, \
        and pass it as `impl Fn`"
    )]
    UnmarkedClosure,
    #[error("the layout of `{0}` in memory could not be found; give it `#[repr(u8)]`")]
    Layout(&'static str),

    #[error(
        "the kernel has more than {0} operations once its calls are inlined; \
         split the loop, or make repeated calls from an inner loop"
    )]
    TooLarge(usize),
    #[error("the kernel's calls nest more than {0} deep; merge some of the functions")]
    TooDeep(usize),
    #[error(
        "the kernel captures {count} numbers and arrays, and the limit is {limit}; \
         gather the numbers in an array"
    )]
    TooManyParameters { count: usize, limit: usize },
    #[error(
        "a local array has {count} numbers, and the limit is {limit}; \
         use a part of a slice from outside the loop"
    )]
    LocalTooLarge { count: usize, limit: usize },
    #[error("it calls `{0}`, which only the host's threads can answer")]
    AsksPlace(String),
    #[error("a message has more than {0} numbers in it; print fewer at a time")]
    MessageTooLong(usize),
    #[error("the kernel can panic or print in more than {0} places; split the loop")]
    TooManyMessages(usize),
    #[error(
        "this call runs `{0}`, which is not the function that kernels know by that name; \
         put `#[declare_target]` on it, or rename it"
    )]
    OtherFunction(String),
    #[error(
        "`{0}` comes from a trait whose `impl` for this type is not marked; \
         put `#[declare_target]` on the `impl`"
    )]
    Unmarked(String),
    #[error(
        "this type has an unmarked method `{0}` of its own, which hides the marked trait's; \
         put `#[declare_target]` on it, or rename one"
    )]
    Hidden(String),
    #[error(
        "a kernel can't tell whether this type has a method `{0}` of its own, which would hide the \
         marked trait's; name the trait in the call, as `Trait::{0}(..)`"
    )]
    MaybeHidden(String),
    #[error(
        "a kernel can't tell what `{name}` does on `{ty}`; put `#[declare_target]` on the `impl`, \
         or write `#[derive({name})]` after the attribute that derives `DeviceCopy` or `DeviceView`"
    )]
    Trait { name: &'static str, ty: &'static str },
    #[error(
        "a kernel can't run the `{name}` of `{ty}` from inside std's or a derived one; \
         call it for each part"
    )]
    NestedTrait { name: &'static str, ty: &'static str },
    #[error(
        "a kernel can't make a value that owns memory or implements `Drop`; \
         borrow it from outside the loop, or end its use with a marked method"
    )]
    Drop,
    #[error(
        "a kernel can't follow the `Deref` of `{0}`; \
         name the field that it leads to, or call a marked method that gives it"
    )]
    Deref(&'static str),
    #[error(
        "the field `{0}` of `{1}` stays on the host, because of its type or `#[omp(skip)]`; \
         kernels see plain values, vectors of them, and `DeviceView` structs"
    )]
    HostField(String, &'static str),
    #[error("a kernel can't call `{0}` on this type; write it out, or call it before the loop")]
    Method(String),
    #[error("a kernel can't {what}; {remedy}")]
    Construct { what: &'static str, remedy: &'static str },
    /// Only for the host's vector code, which would not give the closure's results.
    #[error("{0} has no vector code")]
    NoLanes(&'static str),
    /// Internal: [`lower`](crate::lower()) catches this, and writes a kernel for one thread
    /// instead.
    #[error(transparent)]
    NeedsOrder(crate::SerialDependence),
    #[error(transparent)]
    Device(ValidationError),
}
