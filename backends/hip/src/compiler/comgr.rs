//! Builds a code object in-process, with ROCm's code object manager (comgr).

use super::BuildFailure;
use super::comgr_sys::*;
use crate::emit::Pointers;
use crate::library::{self, LoadError};
use crate::target_id::TargetId;
use omp_backend::lock;
use std::ffi::CString;
use std::sync::{LazyLock, Mutex};
use std::{fmt, ptr, thread};

const NAME: &str = "libamd_comgr";

/// The stack of the build thread. LLVM recurses deeply, and assumes a main thread's stack size.
const STACK_BYTES: usize = 32 << 20;

pub struct Comgr {
    functions: Functions,
    version: (usize, usize),
    actions: Actions,
    /// Serializes builds, since each one changes LLVM's global options.
    build_lock: Mutex<()>,
}

/// Calls a comgr function, and turns its status into a `Result`.
macro_rules! call {
    ($comgr:expr, $name:ident($($argument:expr),*)) => {
        match ($comgr.functions.$name)($($argument),*) {
            AMD_COMGR_STATUS_SUCCESS => Ok(()),
            status => Err(BuildFailure::Other(format!("{} gave status {status}", stringify!($name)))),
        }
    };
}

/// A comgr object that is released on drop.
struct ComgrObject {
    handle: ComgrHandle,
    release: unsafe extern "C" fn(ComgrHandle) -> amd_comgr_status_t,
}

impl Drop for ComgrObject {
    fn drop(&mut self) {
        // SAFETY: `self` owns the live handle, and `create!` paired it with the release function
        // for its kind.
        unsafe { (self.release)(self.handle) };
    }
}

/// Calls a function whose last parameter receives a new object, which `$release` frees.
macro_rules! create {
    ($comgr:expr, $name:ident($($argument:expr),*), $release:ident) => {{
        let mut handle = ComgrHandle::default();
        call!($comgr, $name($($argument,)* &mut handle))
            .map(|()| ComgrObject { handle, release: $comgr.functions.$release })
    }};
}

impl Comgr {
    pub fn get() -> Result<&'static Self, &'static LoadError> {
        static COMGR: LazyLock<Result<Comgr, LoadError>> = LazyLock::new(Comgr::load);
        COMGR.as_ref()
    }

    fn load() -> Result<Self, LoadError> {
        // SAFETY: a test checks our declarations against `amd_comgr.h`, and `library::load` never
        // unloads a library.
        let (functions, _) =
            library::load(NAME, FILES, |library| unsafe { Functions::bind(library) })?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: `major` and `minor` are valid for the writes.
        unsafe { (functions.amd_comgr_get_version)(&mut major, &mut minor) };
        let actions = Actions::of_version(major).ok_or_else(|| {
            LoadError::Broken(NAME, format!("it has version {major}.{minor}, not 2 or 3"))
        })?;
        Ok(Self { functions, version: (major, minor), actions, build_lock: Mutex::new(()) })
    }

    /// The pointer syntax that this comgr's LLVM is sure to parse. AMD built early releases of 2.4
    /// on LLVM 14, which needs typed pointers.
    pub fn pointers(&self) -> Pointers {
        if self.version < (2, 5) { Pointers::Typed } else { Pointers::Opaque }
    }

    pub(super) fn build(
        &self,
        source: &str,
        target: &TargetId,
        options: &[&str],
    ) -> Result<Vec<u8>, BuildFailure> {
        let _guard = lock(&self.build_lock);
        let build = || {
            let source = self.source_set(source)?;
            let object =
                self.run(self.actions.codegen_bc_to_relocatable, target, options, source)?;
            let linked =
                self.run(self.actions.link_relocatable_to_executable, target, &[], object)?;
            self.read(&linked, AMD_COMGR_DATA_KIND_EXECUTABLE)
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, build);
            let builder = builder.map_err(|error| BuildFailure::Other(error.to_string()))?;
            builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Wraps `source` in a data set. It is labelled as bitcode, since LLVM also accepts textual IR
    /// there.
    fn source_set(&self, source: &str) -> Result<ComgrObject, BuildFailure> {
        // SAFETY: `data` and `set` own live handles. The pointer and length are those of `source`,
        // the name is NUL-terminated, and comgr copies both.
        unsafe {
            let kind = AMD_COMGR_DATA_KIND_BC;
            let data = create!(self, amd_comgr_create_data(kind), amd_comgr_release_data)?;
            call!(self, amd_comgr_set_data(data.handle, source.len(), source.as_ptr().cast()))?;
            call!(self, amd_comgr_set_data_name(data.handle, c"kernel.bc".as_ptr()))?;
            let set = create!(self, amd_comgr_create_data_set(), amd_comgr_destroy_data_set)?;
            call!(self, amd_comgr_data_set_add(set.handle, data.handle))?;
            Ok(set)
        }
    }

    /// Runs `action` on the data set `input`, and returns the output set.
    fn run(
        &self,
        action: amd_comgr_action_kind_t,
        target: &TargetId,
        options: &[&str],
        input: ComgrObject,
    ) -> Result<ComgrObject, BuildFailure> {
        let c_string = |text: &str| CString::new(text).expect("our options have no NUL");
        let isa = c_string(&format!("amdgcn-amd-amdhsa--{target}"));
        let options: Vec<_> = options.iter().copied().map(c_string).collect();
        let mut options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (count, options) = (options.len(), options.as_mut_ptr());
        // SAFETY: each handle is kept live by its `ComgrObject`. `isa` and the `count` options are
        // C strings that outlive the calls, and comgr copies them.
        unsafe {
            let info =
                create!(self, amd_comgr_create_action_info(), amd_comgr_destroy_action_info)?;
            call!(self, amd_comgr_action_info_set_isa_name(info.handle, isa.as_ptr()))
                .map_err(|_| BuildFailure::UnknownProcessor)?;
            call!(self, amd_comgr_action_info_set_option_list(info.handle, options, count))?;
            call!(self, amd_comgr_action_info_set_logging(info.handle, true))?;
            let output = create!(self, amd_comgr_create_data_set(), amd_comgr_destroy_data_set)?;
            let run = self.functions.amd_comgr_do_action;
            match run(action, info.handle, input.handle, output.handle) {
                AMD_COMGR_STATUS_SUCCESS => Ok(output),
                status => {
                    let log = self.read(&output, AMD_COMGR_DATA_KIND_LOG).unwrap_or_default();
                    Err(BuildFailure::from_log(&log, format_args!("status {status}")))
                }
            }
        }
    }

    /// The bytes of the first object of a `kind` in `set`.
    fn read(
        &self,
        set: &ComgrObject,
        kind: amd_comgr_data_kind_t,
    ) -> Result<Vec<u8>, BuildFailure> {
        // SAFETY: `set` and `data` own live handles, and `bytes` has the size that the first
        // `amd_comgr_get_data` reported.
        unsafe {
            let data = create!(
                self,
                amd_comgr_action_data_get_data(set.handle, kind, 0),
                amd_comgr_release_data
            )?;
            let mut size = 0;
            call!(self, amd_comgr_get_data(data.handle, &mut size, ptr::null_mut()))?;
            let mut bytes = vec![0_u8; size];
            call!(self, amd_comgr_get_data(data.handle, &mut size, bytes.as_mut_ptr().cast()))?;
            Ok(bytes)
        }
    }
}

impl fmt::Display for Comgr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{NAME} {}.{}", self.version.0, self.version.1)
    }
}
