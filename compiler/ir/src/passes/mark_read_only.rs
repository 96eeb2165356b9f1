//! Finds the writable buffers that a kernel only reads.

use crate::*;

/// Makes read-only each buffer that no store or atomic mentions.
///
/// Its loads may then take the faster cache, and its contents need no copy back.
pub fn mark_read_only(kernel: &mut Kernel) {
    let mut written = vec![false; kernel.buffers.len()];
    visit(&kernel.body, &mut |statement| {
        if let Some(Address::Buffer { buffer, .. }) = statement.address() {
            written[buffer.index()] |= !matches!(statement, Statement::Let(_, Op::Load(_)));
        }
    });
    for (index, written) in written.into_iter().enumerate() {
        kernel.buffers[Buffer::new(index)].writable &= written;
    }
}
