//! Transformations that all back ends share. Each takes a valid kernel and leaves a valid one.
