//! The analyses on loops that people write, and against brute force on random ones.

mod bounds;
mod brute_force;
mod footprints;
mod memo;
mod model;
mod races;
mod random;
mod symbolic;
