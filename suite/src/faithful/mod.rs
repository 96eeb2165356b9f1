//! Programs whose spelling misleads, and which must give the serial answer all the same.
