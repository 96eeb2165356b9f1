//! What a device's instructions can do.

/// The parts of the IR that a target runs as they are. Lowering avoids or replaces the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    /// The type `F64`.
    pub f64: bool,
    /// Buffer accesses of 8 and 16 bits.
    pub narrow_storage: bool,
    /// [`Binary::FDiv`](crate::Binary::FDiv).
    pub exact_division: bool,
    /// [`Unary::Sqrt`](crate::Unary::Sqrt).
    pub exact_sqrt: bool,
    /// [`Fusion::Fused`](crate::Fusion::Fused).
    pub fused_mul_add: bool,
    /// [`Unary::ApproxExp2`](crate::Unary::ApproxExp2), and the logarithm, sine and cosine like it.
    pub approximate_functions: bool,
    /// [`Convert::FloatToHalf`](crate::Convert::FloatToHalf), and its reverse.
    pub half_conversions: bool,
    /// [`Op::ShuffleXor`](crate::Op::ShuffleXor), and the queries about subgroups.
    pub subgroups: bool,
    /// The least and the greatest number of lanes that a subgroup may turn out to have.
    pub subgroup_sizes: [u32; 2],
    /// [`Atomic::FAdd`](crate::Atomic::FAdd), for `F32` and for `F64`.
    pub atomic_fadd: [bool; 2],
    /// All atomics on `I64` cells of buffers. Without it, a back end emulates those that it can and
    /// refuses kernels with others, so lowering avoids them. Such a device runs fewer than 2^16
    /// teams.
    pub buffer_atomics64: bool,
    /// Atomics on the `I64` elements of team arrays.
    pub team_atomics64: bool,
    /// Whether the device's compiler leaves loops as they are, so that lowering should unroll them.
    pub wants_unrolling: bool,
    /// The largest team size.
    pub max_team_size: u32,
    /// The bytes of all team arrays together.
    pub team_memory: u32,
    /// The bytes of a thread's arrays beyond which lowering moves some to a buffer.
    pub private_memory: u32,
    /// Some drivers silently end a thread's loops after this many iterations in all.
    pub loop_budget: Option<u32>,
}

impl Capabilities {
    /// The whole IR, with limits that every desktop GPU meets.
    pub const FULL: Self = Self {
        f64: true,
        narrow_storage: true,
        exact_division: true,
        exact_sqrt: true,
        fused_mul_add: true,
        approximate_functions: true,
        half_conversions: true,
        subgroups: true,
        subgroup_sizes: [1, 128],
        atomic_fadd: [true; 2],
        buffer_atomics64: true,
        team_atomics64: true,
        wants_unrolling: false,
        max_team_size: 1024,
        team_memory: 32 << 10,
        // NVIDIA's Vulkan driver refuses twice as much.
        private_memory: 8 << 10,
        loop_budget: None,
    };
}
