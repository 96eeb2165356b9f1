//! The suite passes on a back end that is right, and fails on one that is subtly wrong.

use omp_backend::*;
use omp_ir::{Binary, Capabilities, Grid, Kernel, Memory, Op, Statement};
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

const LEAST: Capabilities = Capabilities {
    approximate_functions: false,
    f64: false,
    narrow_storage: false,
    exact_division: false,
    exact_sqrt: false,
    fused_mul_add: false,
    half_conversions: false,
    subgroups: false,
    subgroup_sizes: [1; 2],
    atomic_fadd: [false; 2],
    buffer_atomics64: false,
    team_atomics64: false,
    max_team_size: 128,
    team_memory: 16 << 10,
    loop_budget: Some(65_535),
    wants_unrolling: false,
    private_memory: 8 << 10,
};

/// A back end whose images are IR text, and whose device is the interpreter.
struct Interpreted(DeviceInfo);

#[derive(Default)]
struct State {
    allocations: HashMap<Allocation, Vec<u8>>,
    allocated: u64,
    programs: Vec<Kernel>,
}

#[derive(Default)]
struct InterpretedQueue(Mutex<State>);

impl State {
    fn range(&mut self, at: Pointer, len: usize) -> &mut [u8] {
        &mut self.allocations.get_mut(&at.allocation).unwrap()[at.offset as usize..][..len]
    }
}

impl Adapter for Interpreted {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn open(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::<InterpretedQueue>::default())
    }
}

impl Queue for InterpretedQueue {
    fn allocate(&self, bytes: u64) -> Result<Allocation> {
        let mut state = self.0.lock().unwrap();
        state.allocated += 1;
        let allocation = Allocation(state.allocated);
        state.allocations.insert(allocation, vec![0; bytes as usize]);
        Ok(allocation)
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.0.lock().unwrap().allocations.remove(&allocation).unwrap();
    }

    unsafe fn upload(&self, to: Pointer, from: &Bytes) -> Result<()> {
        // SAFETY: the suite uploads only initialized bytes.
        let from = unsafe { from.assume_init_ref() };
        self.0.lock().unwrap().range(to, from.len()).copy_from_slice(from);
        Ok(())
    }

    unsafe fn download(&self, to: &mut Bytes, from: Pointer) -> Result<()> {
        to.write_copy_of_slice(self.0.lock().unwrap().range(from, to.len()));
        Ok(())
    }

    unsafe fn fill(&self, to: Pointer, len: u64, byte: u8) -> Result<()> {
        self.0.lock().unwrap().range(to, len as usize).fill(byte);
        Ok(())
    }

    unsafe fn copy(&self, to: Pointer, from: Pointer, len: u64) -> Result<()> {
        let mut state = self.0.lock().unwrap();
        let bytes = state.range(from, len as usize).to_vec();
        state.range(to, bytes.len()).copy_from_slice(&bytes);
        Ok(())
    }

    fn compile(&self, kernel: &Kernel) -> Result<Image> {
        Ok(Image { arch: "text".into(), extension: "ir", bytes: kernel.to_string().into() })
    }

    unsafe fn load(&self, kernel: &Kernel, image: &Image) -> Result<Program> {
        if image.arch != "text" {
            return Err(Error::Unsupported(format!("{} is not text", image.arch)));
        }
        let parsed: Kernel = str::from_utf8(&image.bytes).unwrap().parse().unwrap();
        assert_eq!(&parsed, kernel);
        let programs = &mut self.0.lock().unwrap().programs;
        programs.push(parsed);
        Ok(Program(programs.len() as u64 - 1))
    }

    unsafe fn launch(&self, launch: Dispatch<'_>) -> Result<()> {
        let State { allocations, programs, .. } = &mut *self.0.lock().unwrap();
        let mut free: HashMap<_, _> = allocations.iter_mut().collect();
        let mut memory: Vec<_> = (launch.buffers.iter())
            .map(|at| Memory { bytes: free.remove(&at.allocation).unwrap(), base: at.offset })
            .collect();
        let grid = Grid { subgroup_size: 8, ..Grid::new(launch.teams) };
        let kernel = &programs[launch.program.0 as usize];
        omp_ir::interpret(kernel, &grid, &mut memory, launch.arguments).unwrap();
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

#[test]
fn the_interpreter_conforms() {
    omp_conformance::check(&Interpreted(DeviceInfo {
        name: "the interpreter".into(),
        vendor: Vendor::Other,
        kind: DeviceKind::Software,
        arch: "text".into(),
        memory: 1 << 30,
        max_allocation: 1 << 30,
        compute_units: 1,
        max_teams: 65_535,
        capabilities: Capabilities::FULL,
    }));
}

#[test]
fn kernels_keep_to_the_capabilities_and_have_their_own_names() {
    let mut names = HashSet::new();
    for kernel in omp_conformance::kernels(&LEAST) {
        assert_eq!(omp_ir::validate(&kernel, &LEAST), Ok(()), "{}", kernel.name);
        assert!(names.insert(kernel.name));
    }
}

#[test]
fn near_misses_are_caught() {
    use omp_ir::{Compare, Convert, Fusion, Unary};
    let mistake = |op| match op {
        Op::Binary(Binary::ShrS, a, b) => Some(Op::Binary(Binary::ShrU, a, b)),
        Op::Binary(Binary::FMin, a, b) => Some(Op::Binary(Binary::FMax, a, b)),
        Op::Compare(Compare::FLe, a, b) => Some(Op::Compare(Compare::FLt, a, b)),
        Op::Unary(Unary::Trunc, a) => Some(Op::Unary(Unary::Floor, a)),
        Op::Unary(Unary::ApproxSin, a) => Some(Op::Unary(Unary::ApproxCos, a)),
        Op::MulAdd(Fusion::Fused, a, b, c) => Some(Op::MulAdd(Fusion::Either, a, b, c)),
        Op::Convert(Convert::UnsignedToFloat, a, to) => {
            Some(Op::Convert(Convert::SignedToFloat, a, to))
        }
        _ => None,
    };
    let cases = omp_conformance::cases(&Capabilities::FULL);
    for (name, mistakes) in [("operations_f32", 5), ("operations_i64", 3)] {
        let mut case = cases.iter().find(|case| case.kernel.name == name).unwrap().clone();
        let expected = case.interpret(32).unwrap();
        omp_ir::visit_mut(&mut case.kernel.body, &mut |statement| {
            if let Statement::Let(_, op) = statement {
                *op = mistake(*op).unwrap_or(*op);
            }
        });
        let report = case.compare(&expected, &case.interpret(32).unwrap()).unwrap_err();
        assert!(report.starts_with(&format!("{mistakes} wrong")), "{report}");
    }
}
