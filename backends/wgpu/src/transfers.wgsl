// Fills or copies bytes at any alignment. Each thread rewrites whole words of the destination.

struct Parameters {
    start: u32,
    len: u32,
    // For a copy, 1 and the start in `source`. For a fill, 0 and the byte.
    copies: u32,
    origin: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
// The words are atomic because the two ranges may share a word.
@group(0) @binding(1) var<storage, read_write> destination: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> source: array<atomic<u32>>;

// Returns `word`, the destination's word at `index`, with byte `byte` replaced if it is in range.
fn with_byte(word: u32, index: u32, byte: u32) -> u32 {
    let distance = 4u * index + byte - parameters.start;
    if distance >= parameters.len {
        return word;
    }
    var value = parameters.origin;
    if parameters.copies != 0u {
        let at = parameters.origin + distance;
        value = atomicLoad(&source[at / 4u]) >> (at % 4u * 8u);
    }
    return (word & ~(0xffu << (8u * byte))) | ((value & 0xffu) << (8u * byte));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) teams: vec3<u32>) {
    let last = (parameters.start + parameters.len - 1u) / 4u;
    for (var index = parameters.start / 4u + id.x; index <= last; index += 64u * teams.x) {
        let half = with_byte(with_byte(atomicLoad(&destination[index]), index, 0u), index, 1u);
        atomicStore(&destination[index], with_byte(with_byte(half, index, 2u), index, 3u));
    }
}
