//! Translates kept WGSL as wgpu would for Metal and DX12, with only the features that those have.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::fs;
use std::path::Path;

/// The code of each kernel that was kept for `arch`. Its first line names it.
pub fn kept(folder: &Path, arch: &str) -> Vec<String> {
    let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
    let files = files.filter(|path| path.to_str().unwrap().ends_with(&format!(".{arch}.wgsl")));
    files.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn validated(code: &str, capabilities: Capabilities) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(code).unwrap();
    match Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        Ok(info) => (module, info),
        Err(error) => panic!("{}: {}", code.lines().next().unwrap(), error.emit_to_string(code)),
    }
}

pub fn to_msl(code: &str) {
    let (module, info) = validated(code, msl::supported_capabilities());
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (text, translation) =
        msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(matches!(translation.entry_point_names[..], [Ok(_)]) && text.contains("kernel"));
}

/// `is_modern` means shader model 6.6, and else it is 5.1, which has no 64-bit integers.
pub fn to_hlsl(code: &str, is_modern: bool) {
    let (shader_model, capabilities) = match is_modern {
        true => (hlsl::ShaderModel::V6_6, hlsl::supported_capabilities() - Capabilities::FLOAT64),
        false => (hlsl::ShaderModel::V5_1, Capabilities::MEMORY_DECORATION_COHERENT),
    };
    let (module, info) = validated(code, capabilities);
    let (options, pipeline) =
        (hlsl::Options { shader_model, ..Default::default() }, Default::default());
    let mut text = String::new();
    let translation = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    assert!(matches!(translation.unwrap().entry_point_names[..], [Ok(_)]));
    assert!(text.contains("[numthreads("));
}
