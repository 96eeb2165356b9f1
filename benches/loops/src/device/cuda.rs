//! The loops' C functions, compiled as CUDA kernels.

use super::argument::{Argument, word};
use crate::bench::Shape;
use crate::group::Loop;
use crate::peers::joined;
use omp::Device;
use omp_harness::cuda::{Gpu, Module};
use omp_harness::{Error, native};

pub const NAME: &str = "CUDA";

/// Every pointer is `__restrict__`, and floats are rounded as in the serial loop.
const FLAGS: [&str; 5] =
    ["-std=c++17", "--restrict", "-fmad=false", "-prec-div=true", "-prec-sqrt=true"];

/// The threads of a block, for a flat loop and for rows.
const LINE: [u32; 2] = [256, 1];
const TILE: [u32; 2] = [32, 8];

pub struct Cuda {
    gpu: Gpu,
    module: Module,
}

impl Cuda {
    pub fn compile(device: Device, loops: &[&Loop]) -> Result<Self, Error> {
        let gpu = Gpu::open(device.name())
            .map_err(|cause| Error::Peer { peer: NAME.into(), cause: cause.into() })?;
        let kernels = joined(loops.iter().map(|it| (it.name, it.c)), "c");
        let source = [include_str!("prelude.cuh"), &kernels].concat();
        let image = native::cubin(NAME, &source, &gpu.architecture(), &FLAGS)?;
        // SAFETY: it is all that nvcc wrote.
        let module = unsafe { gpu.load(&image) };
        Ok(Self { gpu, module })
    }

    /// Gives a function that runs a loop's kernel, with a thread for each element of the output, and
    /// waits. It takes the output's address.
    ///
    /// # Safety
    /// `shape` and `inputs` are those of the loop called `name`. At each call, the inputs are still
    /// present, and the address is that of an output of this shape on the device.
    pub unsafe fn bind(
        &self,
        name: &str,
        shape: &Shape,
        inputs: &[&dyn Argument],
    ) -> impl FnMut(u64) {
        let (extent, threads) = match shape.width {
            Some(width) => ([width, shape.iterations], TILE),
            None => ([shape.iterations, 1], LINE),
        };
        let blocks = [0, 1].map(|axis| extent[axis].div_ceil(threads[axis] as usize) as u32);
        let kernel = self.module.kernel(name);
        let mut arguments = vec![word(shape.iterations), 0];
        arguments.extend(inputs.iter().flat_map(|input| input.words()));
        move |out| {
            arguments[1] = out;
            // SAFETY: the caller of `bind` guarantees the arguments, and the kernel's loops skip
            // the threads beyond the shape.
            unsafe { self.gpu.launch(kernel, blocks, threads, &arguments) };
            self.gpu.wait();
        }
    }
}
