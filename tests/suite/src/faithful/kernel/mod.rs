//! A kernel runs what Rust would run, or its loop stays on the host.

mod adapters;
mod bounds;
mod closures;
mod coercions;
mod methods;
mod names;
mod namesakes;
mod refused;
mod rivals;
mod traits;
mod values;

use crate::declared::each;
use refused::refused;
