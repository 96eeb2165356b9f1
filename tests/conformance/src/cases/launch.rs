//! Parameters, and the shape of the grid.

use crate::Case;
use crate::author::{Author, team_size};
use omp_backend::MAX_PARAMETERS;
use omp_ir::*;

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let size = team_size(capabilities);
    let mut cases = vec![
        no_parameters(size),
        grid("grid", size, 5),
        grid("largest_team", capabilities.max_team_size, 2),
    ];
    // The counts in between are around the size of the smallest push-constant space.
    let all = MAX_PARAMETERS;
    let counts = [(1, 14), (2, 14), (9, 8), (1, all - 1), (all / 2, all / 2), (all, 0)];
    cases.extend(counts.map(|(buffers, arguments)| parameters(size, buffers, arguments)));
    cases
}

fn no_parameters(team_size: u32) -> Case {
    Case {
        kernel: Builder::new("no_parameters", team_size).finish(),
        teams: 1,
        buffers: Vec::new(),
        arguments: Vec::new(),
        columns: Vec::new(),
        reports_subgroup_size: false,
    }
}

fn grid(name: &str, team_size: u32, teams: u32) -> Case {
    let mut k = Author::new(name, team_size, teams);
    // Neither is used, and the name must stay text wherever an emitter puts it.
    k.data("\"; */ %0 \\ é\n.entry \0", true, Vec::new(), 0);
    k.word(0);
    for query in [Query::Thread, Query::Team, Query::Teams] {
        k.record_op(query.to_string(), Op::Query(query));
    }
    k.finish()
}

fn parameters(team_size: u32, buffers: usize, arguments: usize) -> Case {
    let mut k = Author::new(format!("parameters_{buffers}_{arguments}"), team_size, 1);
    let mut rng = fastrand::Rng::with_seed(2);
    let offset = k.i64(0);
    let mut words: Vec<_> = (0..arguments).map(|_| k.word(rng.u64(..))).collect();
    for _ in 1..buffers {
        let buffer = k.data("word", false, rng.u64(..).to_le_bytes().to_vec(), 0);
        words.push(k.op(Op::Load(Address::Buffer { buffer, offset, cell: Cell::I64 })));
    }
    let hash = words.into_iter().fold(offset, |hash, word| {
        let scaled = k.binary_with(Binary::Mul, hash, 31);
        k.binary(Binary::Xor, scaled, word)
    });
    k.record("the hash of all parameters", hash);
    k.finish()
}
