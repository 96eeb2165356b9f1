//! The part of `amd_comgr.h` that we use.

#![expect(non_camel_case_types)]

use crate::library::functions;
use std::ffi::{c_char, c_uint};

/// The library's file names, newest version first.
pub const FILES: &[&str] = if cfg!(windows) {
    &["amd_comgr_3.dll", "amd_comgr_2.dll", "amd_comgr.dll"]
} else {
    &["libamd_comgr.so.3", "libamd_comgr.so.2"]
};

/// An opaque handle to any comgr object.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ComgrHandle(u64);

pub type amd_comgr_action_info_t = ComgrHandle;
pub type amd_comgr_data_set_t = ComgrHandle;
pub type amd_comgr_data_t = ComgrHandle;
pub type amd_comgr_action_kind_t = c_uint;
pub type amd_comgr_data_kind_t = c_uint;
pub type amd_comgr_status_t = c_uint;

pub const AMD_COMGR_STATUS_SUCCESS: amd_comgr_status_t = 0;
pub const AMD_COMGR_DATA_KIND_LOG: amd_comgr_data_kind_t = 5;
pub const AMD_COMGR_DATA_KIND_BC: amd_comgr_data_kind_t = 6;
pub const AMD_COMGR_DATA_KIND_EXECUTABLE: amd_comgr_data_kind_t = 8;

/// The values of the action kinds that we use, which differ between comgr 2 and 3.
#[derive(Clone, Copy)]
pub struct Actions {
    pub codegen_bc_to_relocatable: amd_comgr_action_kind_t,
    pub link_relocatable_to_executable: amd_comgr_action_kind_t,
}

impl Actions {
    /// The values in the given major version of comgr, if it is a known one.
    pub fn of_version(major: usize) -> Option<Self> {
        match major {
            2 => Some(Self { codegen_bc_to_relocatable: 6, link_relocatable_to_executable: 9 }),
            3 => Some(Self { codegen_bc_to_relocatable: 4, link_relocatable_to_executable: 7 }),
            _ => None,
        }
    }
}

functions! {
    fn amd_comgr_get_version(major: *mut usize, minor: *mut usize);
    fn amd_comgr_create_data(kind: amd_comgr_data_kind_t, data: *mut amd_comgr_data_t)
        -> amd_comgr_status_t;
    fn amd_comgr_release_data(data: amd_comgr_data_t) -> amd_comgr_status_t;
    fn amd_comgr_set_data(data: amd_comgr_data_t, size: usize, bytes: *const c_char)
        -> amd_comgr_status_t;
    fn amd_comgr_set_data_name(data: amd_comgr_data_t, name: *const c_char) -> amd_comgr_status_t;
    fn amd_comgr_get_data(data: amd_comgr_data_t, size: *mut usize, bytes: *mut c_char)
        -> amd_comgr_status_t;
    fn amd_comgr_create_data_set(set: *mut amd_comgr_data_set_t) -> amd_comgr_status_t;
    fn amd_comgr_destroy_data_set(set: amd_comgr_data_set_t) -> amd_comgr_status_t;
    fn amd_comgr_data_set_add(set: amd_comgr_data_set_t, data: amd_comgr_data_t)
        -> amd_comgr_status_t;
    fn amd_comgr_action_data_get_data(
        set: amd_comgr_data_set_t,
        kind: amd_comgr_data_kind_t,
        index: usize,
        data: *mut amd_comgr_data_t
    ) -> amd_comgr_status_t;
    fn amd_comgr_create_action_info(info: *mut amd_comgr_action_info_t) -> amd_comgr_status_t;
    fn amd_comgr_destroy_action_info(info: amd_comgr_action_info_t) -> amd_comgr_status_t;
    fn amd_comgr_action_info_set_isa_name(info: amd_comgr_action_info_t, name: *const c_char)
        -> amd_comgr_status_t;
    fn amd_comgr_action_info_set_option_list(
        info: amd_comgr_action_info_t,
        options: *mut *const c_char,
        count: usize
    ) -> amd_comgr_status_t;
    fn amd_comgr_action_info_set_logging(info: amd_comgr_action_info_t, logging: bool)
        -> amd_comgr_status_t;
    fn amd_comgr_do_action(
        kind: amd_comgr_action_kind_t,
        info: amd_comgr_action_info_t,
        input: amd_comgr_data_set_t,
        result: amd_comgr_data_set_t
    ) -> amd_comgr_status_t;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::headers::{check_header, constants};

    #[test]
    fn all_agrees_with_the_installed_header() {
        let mut facts = constants![
            AMD_COMGR_STATUS_SUCCESS,
            AMD_COMGR_DATA_KIND_LOG,
            AMD_COMGR_DATA_KIND_BC,
            AMD_COMGR_DATA_KIND_EXECUTABLE
        ];
        for handle in ["amd_comgr_action_info_t", "amd_comgr_data_set_t", "amd_comgr_data_t"] {
            facts.push(format!("sizeof({handle}) == {}", size_of::<ComgrHandle>()));
        }
        let actions = [2, 3].map(|major| {
            let actions = Actions::of_version(major).unwrap();
            format!(
                "(AMD_COMGR_INTERFACE_VERSION_MAJOR == {major} \
                 && AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE == {} \
                 && AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE == {})",
                actions.codegen_bc_to_relocatable, actions.link_relocatable_to_executable
            )
        });
        facts.push(actions.join(" || "));
        let include = "#if __has_include(<amd_comgr/amd_comgr.h>)\n\
                       #include <amd_comgr/amd_comgr.h>\n#else\n#include <amd_comgr.h>\n#endif\n";
        check_header(include, Functions::PROTOTYPES, &facts);
    }
}
