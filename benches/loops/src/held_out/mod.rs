//! Loops written after the vector compiler was tuned, to show how it does on code that it never saw.

use crate::group::{Group, loops};

pub const GROUP: Group =
    Group { name: "held_out", title: "Plain loops written after tuning", loops: loops![] };
