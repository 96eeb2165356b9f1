//! `OMP_CHECK`: finds mapping mistakes, on any device.
//!
//! Each present array has a [`Shadow`] of both of its copies, so comparing values shows who changed
//! what. If a loop's footprint holds a value that would be wrong to read, `launch/check` rehearses
//! the loop in the IR's interpreter to learn whether it really reads it. A machine with no GPU gets
//! a device that only keeps separate storage.

mod device;
mod leaves;
mod mistake;
mod results;
mod shadow;

pub(crate) use device::{InLoop, checking_device, is_in_loop};
pub(crate) use leaves::Leaves;
pub(crate) use mistake::{Element, Mapping, Mistake, Touch};
pub(crate) use results::{Writer, note_delivery};
pub(crate) use shadow::{Origin, Shadow};
