//! OpenMP's queries about the current device, team and thread, as they run on the host. In a
//! kernel, lowering replaces the calls.

/// Whether the caller runs on the host.
///
/// ```
/// # use omp_runtime as omp;
/// assert!(omp::is_initial_device());
/// ```
#[must_use]
pub fn is_initial_device() -> bool {
    !crate::check::is_in_loop()
}

/// The number of the caller's team, below [`num_teams`].
///
/// ```
/// # use omp_runtime as omp;
/// assert_eq!(omp::team_num(), 0);
/// ```
#[must_use]
pub fn team_num() -> usize {
    0
}

/// The number of teams that run the loop. The host's threads are one team.
///
/// ```
/// # use omp_runtime as omp;
/// assert_eq!(omp::num_teams(), 1);
/// ```
#[must_use]
pub fn num_teams() -> usize {
    1
}

/// The caller's number in its team, below [`num_threads`].
///
/// ```
/// # use omp_runtime as omp;
/// assert_eq!(omp::thread_num(), 0);
/// ```
#[must_use]
pub fn thread_num() -> usize {
    omp_host::thread_num()
}

/// The number of threads in the caller's team, which is 1 outside a marked loop. A short loop on
/// the host may leave some of them idle.
///
/// ```
/// # use omp_runtime as omp;
/// assert_eq!(omp::num_threads(), 1);
/// ```
#[must_use]
pub fn num_threads() -> usize {
    omp_host::num_threads()
}
