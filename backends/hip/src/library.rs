//! Finds and loads ROCm's shared libraries at run time.

use libloading::Library;
use std::env;
use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{fs, iter};

/// Declares a table of C functions. They keep their C names, so that the headers document them.
macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($parameter: $ty),*) $(-> $result)?,)*
        }

        impl Functions {
            /// Each function's name, result type and parameter types.
            #[cfg(test)]
            pub const PROTOTYPES: &[$crate::headers::Prototype] =
                &[$((stringify!($name), stringify!($($result)?), &[$(stringify!($ty)),*])),*];

            /// Looks up every function in `library`.
            ///
            /// # Safety
            /// `library` must define these functions with the declared signatures, and must stay
            /// loaded while the table is used.
            pub unsafe fn bind(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: our caller guarantees that each symbol has its declared signature, and
                // that the library outlives the copied pointer.
                Ok(Self { $($name: unsafe { *library.get(stringify!($name))? },)* })
            }
        }
    };
}

pub(crate) use functions;

/// Why no library could be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0} is not installed")]
    Missing(&'static str),
    #[error("{0} is installed but can't be used ({1})")]
    Broken(&'static str, String),
}

/// The ROCm folders that the user named in `ROCM_PATH` and `HIP_PATH`.
fn chosen() -> Vec<PathBuf> {
    let chosen = ["ROCM_PATH", "HIP_PATH"].into_iter().filter_map(env::var_os);
    chosen.filter(|path| !path.is_empty()).map(PathBuf::from).collect()
}

/// The folders that ROCm may be installed in, the user's choice first and then the newest.
pub fn installations() -> Vec<PathBuf> {
    let mut folders = chosen();
    if cfg!(unix) {
        let opt = fs::read_dir("/opt").into_iter().flatten().flatten();
        let mut versioned: Vec<_> = opt
            .filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let version = name.strip_prefix("rocm-")?.split('.').map(str::parse::<u32>);
                Some((version.map_while(Result::ok).collect::<Vec<_>>(), entry.path()))
            })
            .collect();
        versioned.sort();
        folders.push("/opt/rocm".into());
        folders.extend(versioned.into_iter().rev().map(|(_, folder)| folder));
    }
    folders
}

/// The paths to try for `files`, in order. The user's folders come first. Then each file is tried
/// on the system's search path and in the other [`installations`].
fn candidates(files: &[&str]) -> Vec<PathBuf> {
    let inside = |roots: &[PathBuf], file: &str| -> Vec<_> {
        let folder = if cfg!(windows) { "bin" } else { "lib" };
        roots.iter().map(|root| root.join(folder).join(file)).filter(|path| path.exists()).collect()
    };
    let (chosen, all) = (chosen(), installations());
    let first = files.iter().flat_map(|file| inside(&chosen, file));
    let usual = &all[chosen.len()..];
    first
        .chain(files.iter().flat_map(|file| iter::once(file.into()).chain(inside(usual, file))))
        .collect()
}

/// Loads the first of `files` for which `bind` succeeds, and returns the bindings with the library.
/// `name` is used in error messages.
///
/// No library is ever unloaded, since ROCm's libraries leave threads and exit handlers behind.
pub fn load<T>(
    name: &'static str,
    files: &[&str],
    bind: impl Fn(&Library) -> Result<T, libloading::Error>,
) -> Result<(T, ManuallyDrop<Library>), LoadError> {
    let mut error = LoadError::Missing(name);
    for path in candidates(files) {
        // SAFETY: loading runs the library's initializers. The file has the name of a ROCm library,
        // and we trust it like any installed driver.
        let failure = match unsafe { Library::new(&path) }.map(ManuallyDrop::new) {
            Ok(library) => match bind(&library) {
                Ok(bound) => return Ok((bound, library)),
                Err(failure) => failure,
            },
            Err(failure) if is_absent(&path, &failure) => continue,
            Err(failure) => failure,
        };
        if let LoadError::Missing(_) = error {
            error = LoadError::Broken(name, reason(&failure));
        }
    }
    Err(error)
}

fn reason(failure: &libloading::Error) -> String {
    failure.source().unwrap_or(failure).to_string()
}

/// Whether a load failed because the search path has no such file. `dlopen` shows that only in its
/// message, which then begins with the bare file name rather than a full path or a missing
/// dependency. Other systems don't say, so there any failed search counts.
fn is_absent(path: &Path, failure: &libloading::Error) -> bool {
    path.is_relative()
        && (cfg!(not(target_os = "linux"))
            || reason(failure).starts_with(&format!("{}: ", path.display())))
}
