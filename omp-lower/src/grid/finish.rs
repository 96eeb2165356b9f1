//! The passes between a written kernel and a back end.

use super::Draft;
use crate::{Cause, Lowered, Request};
use omp_ir::{Capabilities, Kernel, ValidationError, passes, validate};

/// The most buffers and argument words together. They fit the 4 KiB that every driver passes.
const MAX_PARAMETERS: usize = 480;

pub fn finish(mut kernel: Kernel, draft: Draft, request: &Request<'_>) -> Result<Lowered, Cause> {
    let capabilities = &request.capabilities;
    if cfg!(debug_assertions)
        && let Err(error @ ValidationError::Malformed { .. }) =
            validate(&kernel, &Capabilities::FULL)
    {
        return Err(Cause::Device(error));
    }
    passes::optimize(&mut kernel);
    if let (Some(status), Some(_)) = (draft.watched, capabilities.loop_budget) {
        passes::detect_cut_loops(&mut kernel, status, 0);
    }
    let retained = passes::prune_parameters(&mut kernel);
    let count = retained.buffers.len() + retained.arguments.len();
    if count > MAX_PARAMETERS {
        return Err(Cause::TooManyParameters { count, limit: MAX_PARAMETERS });
    }
    if !capabilities.narrow_storage {
        passes::widen_storage(&mut kernel);
    }
    validate(&kernel, capabilities).map_err(Cause::Device)?;
    Ok(Lowered {
        kernel,
        buffers: retained.buffers.iter().map(|&it| draft.buffers[it].clone()).collect(),
        arguments: retained.arguments.iter().map(|&it| draft.arguments[it]).collect(),
        messages: draft.messages,
        partial_words: request.reductions.len(),
    })
}
