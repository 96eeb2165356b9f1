//! The description of a kernel function: its stored syntax, and what rustc inferred for each slot.

use crate::dispatch::{Rival, Rivals};
use crate::packed::{Packed, PackingSource};
use crate::{Capture, DeviceCopy, Placement, Scattered, Type, Visitor, Words};
use std::any::TypeId;
use std::borrow::Cow;
use std::collections::HashSet;

/// Returns a function's description. Two instantiations share an address only if their descriptions
/// are equal, so the address can serve as a key.
pub type Describe = fn() -> Description;

/// Formats a message from a kernel's words, and prints it or panics with it.
pub type Reporter = fn(&mut Words<'_>);

/// Identifies one instantiation of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its `type_name`. This is not unique, since functions in two blocks of one function share it.
    pub name: &'static str,
    /// The `TypeId` of its function item type, ignoring lifetimes.
    pub id: TypeId,
}

/// A function's syntax, and a fact for each of its slots.
#[derive(Clone, Debug)]
pub struct Description {
    /// The identity of a named function, which lowering compares with the function that the host
    /// calls by the same path.
    pub identity: Option<Identity>,
    /// The user's file.
    pub file: &'static str,
    /// Its `module_path!`, which decides the fields that it can name.
    pub module: &'static str,
    /// An encoded `omp_syntax::Function`.
    pub syntax: &'static [u8],
    /// Indexed by slot.
    pub facts: Vec<Fact>,
    /// Whether its crate was built with overflow checks.
    pub overflow_checks: bool,
    /// Whether its own body prints, not counting its callees.
    pub prints: bool,
    /// Whether its own body may call an elementary function, such as `exp`.
    pub calls_math: bool,
    /// Panics with a message, with the location set to the given line of the user's file.
    pub raise: fn(u32, Cow<'static, str>) -> !,
}

impl Description {
    /// Whether its own body may call an elementary function, directly or inside another crate.
    pub fn may_call_math(&self) -> bool {
        let is_trigonometry =
            |fact: &Fact| matches!(fact, Fact::Callee(Callee::Foreign(Foreign::GlamTrigonometry)));
        self.calls_math || self.facts.iter().any(is_trigonometry)
    }

    /// Whether `test` holds for the function or for any that it may call.
    pub fn any(self, mut test: impl FnMut(&Self) -> bool) -> bool {
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        while let Some(description) = pending.pop() {
            if test(&description) {
                return true;
            }
            for fact in description.facts {
                let callees = match fact {
                    Fact::Callee(callee) => vec![callee],
                    Fact::Type { describe, .. } => describe().marked_traits(),
                    _ => continue,
                };
                for callee in callees {
                    if let Callee::Declared(describe) | Callee::Contested(describe, _) = callee
                        && seen.insert(describe as usize)
                    {
                        pending.push(describe());
                    }
                }
            }
        }
        false
    }
}

/// What rustc inferred for one slot.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// The type of an expression.
    Type {
        /// Returns the type's description.
        describe: fn() -> Type,
        /// See [`DeviceType::needs_drop`](crate::DeviceType::needs_drop).
        needs_drop: bool,
        /// Whether the type is a `&mut`, since the description is the same for `&` and `&mut`.
        is_mutable_reference: bool,
    },
    /// Whether both operands of an `op=` are concrete primitive types, not type parameters.
    PrimitiveOperands(bool),
    /// Whether a method's receiver is behind a shared reference, so that `self` takes a copy of it.
    SharedReceiver(bool),
    /// A value that might have been coerced is no reference to a type that kernels describe.
    Uncoerced,
    /// The value of a constant or a static.
    Constant(fn() -> Constant),
    /// What a call or an operator runs.
    Callee(Callee),
    /// The identity of a function that is called by path.
    Identity(Identity),
    /// The host function that formats a `panic!` or a `println!`.
    Reporter(Reporter),
    /// The host function that gives a part of the message of `unwrap` or `expect`, if there is one.
    Text(Option<fn(&mut Words<'_>) -> String>),
}

/// What a call or an operator runs.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A built-in, which lowering knows by name.
    BuiltIn,
    /// A `#[declare_target]` function.
    Declared(Describe),
    /// A marked trait's method, which an inherent method of the receiver's type may hide.
    Contested(Describe, Rivals),
    /// A marked trait's method that an unmarked inherent method does hide at this call, or may.
    Hidden(Rival),
    /// A provided method of a trait, for a type whose `impl` is not marked and may override it.
    Unmarked,
    /// A function of another crate, which lowering knows by name.
    Foreign(Foreign),
}

/// Whose function a [`Callee::Foreign`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    /// glam's.
    Glam,
    /// glam's, and it may call an elementary function although its name is none's.
    GlamTrigonometry,
    /// half's.
    Half(DoubleRounding),
    /// An operator of std's `Wrapping`.
    Wrapping,
    /// An operator of std's `Saturating`.
    Saturating,
    /// A BLAS library's, to which `ndarray` leaves a product.
    Blas,
}

/// How half rounds an `f64` to 16 bits, which depends on the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoubleRounding {
    /// To the nearest.
    Exact,
    /// First to an `f32`.
    ThroughSingle,
    /// To the nearest, after dropping the low 32 bits.
    HighWord,
}

/// A value that is known when the kernel is compiled.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// Whether dropping it runs code.
    pub needs_drop: bool,
    /// Its words. An array is its length, then its elements' words.
    pub words: Vec<u64>,
}

impl Constant {
    pub(crate) fn of<T: Capture>(value: &T) -> Self {
        let mut constant =
            Self { ty: T::device_type(), needs_drop: T::needs_drop(), words: Vec::new() };
        value.visit_parts(&mut constant);
        constant
    }
}

/// The source of a constant's arrays, which are never stale.
struct Unchanging;

impl PackingSource for Unchanging {
    fn copies(&self) -> bool {
        true
    }

    fn current<'a, T: DeviceCopy>(&self, array: &'a [T]) -> &'a [T] {
        array
    }
}

impl Visitor<'_> for Constant {
    fn copied<T: DeviceCopy>(&mut self, value: T) {
        value.to_words(&mut self.words);
    }

    fn nested<T: Capture>(&mut self, nested: &[T]) {
        let Packed { rows, elements, descriptor, .. } = Packed::of(nested, &Unchanging);
        self.array(&rows);
        self.array(&elements);
        self.words.extend(descriptor);
    }

    fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'_, T>) -> Placement {
        self.array(&array.packed(|run| run));
        Placement::Packed
    }

    fn array<T: DeviceCopy>(&mut self, array: &[T]) {
        self.words.push(array.len() as u64);
        array.iter().for_each(|element| element.to_words(&mut self.words));
    }
}

impl Callee {
    /// Turns a marked trait's method into [`Self::Contested`], with what is known of inherent
    /// methods of the same name.
    pub fn contested_by(self, rivals: Rivals) -> Self {
        match self {
            Self::Declared(describe) => Self::Contested(describe, rivals),
            _ => self,
        }
    }
}
