//! `OMP_CHECK`: finds mapping mistakes, on any device.
//!
//! Each present array has a [`Shadow`] of its host and device values, so a comparison shows which
//! side changed what. If a loop's footprint holds a stale value, the launch rehearses the loop in
//! the IR's interpreter to learn whether it really reads that value. A machine with no GPU gets a
//! checking device, which only keeps separate storage.

mod device;
mod leaves;
mod mistake;
mod results;
mod shadow;

pub(crate) use device::{InLoop, checking_device, is_in_loop};
pub(crate) use leaves::ArrayLeaves;
pub(crate) use mistake::{Element, Mapping, Mistake, Touch};
pub(crate) use results::{Writer, note_delivery};
pub(crate) use shadow::{Shadow, WrittenBy};
