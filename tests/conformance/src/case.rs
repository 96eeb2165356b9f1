//! A kernel with its inputs, and the comparison of two runs.

use crate::column::Column;
use omp_ir::{Grid, InterpretError, Kernel, Memory, interpret};

/// The bytes that each thread has in each column.
pub(crate) const SLOT: usize = 8;

/// A launch whose result does not depend on the order of its threads.
#[derive(Clone, Debug)]
pub struct Case {
    /// The kernel. A test of a pass changes it, and expects the same result.
    pub kernel: Kernel,
    /// The number of teams.
    pub teams: u32,
    pub(crate) buffers: Vec<Data>,
    /// The kernel's argument words.
    pub arguments: Vec<u64>,
    /// What the first buffer holds afterwards: one column after another, with a slot a thread.
    pub(crate) columns: Vec<Column>,
    /// Whether the first slot holds the subgroup size, which a driver may choose for each kernel.
    pub(crate) reports_subgroup_size: bool,
}

/// An allocation's contents, and the base of the buffer in it.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub bytes: Vec<u8>,
    pub base: i64,
}

impl Case {
    /// Gives memory to a buffer that a pass has added. Its contents are no part of the result.
    pub fn add_buffer(&mut self, bytes: usize) {
        self.buffers.push(Data { bytes: vec![0xA5; bytes], base: 0 });
    }

    /// The contents of each buffer's allocation after a run in the interpreter.
    pub fn interpret(&self, subgroup_size: u32) -> Result<Vec<Vec<u8>>, InterpretError> {
        let mut buffers = self.buffers.clone();
        let mut memory: Vec<_> =
            buffers.iter_mut().map(|Data { bytes, base }| Memory { bytes, base: *base }).collect();
        let grid = Grid { subgroup_size, ..Grid::new(self.teams) };
        interpret(&self.kernel, &grid, &mut memory, &self.arguments)?;
        Ok(buffers.into_iter().map(|data| data.bytes).collect())
    }

    /// Checks code that works in the host's memory. `run` gets the number of teams, the address of
    /// each buffer, and the arguments.
    pub fn check_in_place(&self, run: impl FnOnce(u32, &[u64], &[u64])) -> Result<(), String> {
        let expected = self.interpret(1).map_err(|error| error.to_string())?;
        let mut actual: Vec<_> = self.buffers.iter().map(|data| data.bytes.clone()).collect();
        let starts = actual.iter_mut().map(|bytes| bytes.as_mut_ptr().expose_provenance() as u64);
        let bases =
            starts.zip(&self.buffers).map(|(start, data)| start.wrapping_add_signed(data.base));
        run(self.teams, &bases.collect::<Vec<_>>(), &self.arguments);
        self.compare(&expected, &actual)
    }

    /// Describes where two results differ by more than the IR allows.
    pub fn compare(&self, expected: &[Vec<u8>], actual: &[Vec<u8>]) -> Result<(), String> {
        let column_bytes = (self.teams * self.kernel.team_size) as usize * SLOT;
        let mut problems = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let [expected, actual] =
                [expected, actual].map(|run| &run[0][index * column_bytes..][..column_bytes]);
            problems.extend(column.compare(expected, actual).err());
        }
        for (buffer, info) in self.kernel.buffers.iter() {
            let start = if buffer.index() == 0 { self.columns.len() * column_bytes } else { 0 };
            let [expected, actual] = [expected, actual].map(|run| &run[buffer.index()][start..]);
            let problem = compare_bytes(expected, actual).err();
            problems.extend(problem.map(|problem| format!("{buffer} {:?}: {problem}", info.name)));
        }
        match problems.len() {
            0 => Ok(()),
            count => {
                Err(format!("{count} wrong\n    {}", problems[..count.min(12)].join("\n    ")))
            }
        }
    }
}

pub(crate) fn compare_bytes(expected: &[u8], actual: &[u8]) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    let at = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
    let [expected, actual] = [expected, actual].map(|bytes| &bytes[at..bytes.len().min(at + 8)]);
    Err(format!("from byte {at}, expected {expected:02x?} and got {actual:02x?}"))
}
