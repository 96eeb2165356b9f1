//! The functions of `libamd_comgr`. Their callers owe what `amd_comgr.h` says.

use crate::image::Image;
use crate::pose::{POSE, processor};
use omp_stand_in::misuse;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::slice;
use std::sync::{Mutex, MutexGuard};

type Status = u32;
const SUCCESS: Status = 0;
const INVALID_ARGUMENT: Status = 2;

const BITCODE: u32 = 6;
const RELOCATABLE: u32 = 7;
const EXECUTABLE: u32 = 8;

#[derive(Clone, Default)]
struct Data {
    kind: u32,
    is_named: bool,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct ActionInfo {
    target_id: Option<String>,
    options: Vec<String>,
}

/// The live objects of one kind.
struct Table<T>(BTreeMap<u64, T>);

struct Objects {
    data: Table<Data>,
    sets: Table<Vec<Data>>,
    infos: Table<ActionInfo>,
    handles: u64,
}

impl<T> Table<T> {
    fn get(&mut self, handle: u64) -> &mut T {
        self.0
            .get_mut(&handle)
            .unwrap_or_else(|| misuse("a comgr handle is dead or of another kind"))
    }

    fn release(&mut self, handle: u64) -> Status {
        self.get(handle);
        self.0.remove(&handle);
        SUCCESS
    }
}

fn objects() -> MutexGuard<'static, Objects> {
    static OBJECTS: Mutex<Objects> = Mutex::new(Objects {
        data: Table(BTreeMap::new()),
        sets: Table(BTreeMap::new()),
        infos: Table(BTreeMap::new()),
        handles: 0,
    });
    OBJECTS.lock().expect("a panic in a C function ends the process")
}

fn create<T>(table: fn(&mut Objects) -> &mut Table<T>, object: T, handle: &mut u64) -> Status {
    let objects = &mut *objects();
    objects.handles += 1;
    *handle = objects.handles;
    table(objects).0.insert(*handle, object);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_get_version(major: &mut usize, minor: &mut usize) {
    (*major, *minor) = [(2, 4), (2, 8), (3, 0)][POSE.release as usize - 5];
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_create_data(kind: u32, data: &mut u64) -> Status {
    create(|objects| &mut objects.data, Data { kind, ..Data::default() }, data)
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_release_data(data: u64) -> Status {
    objects().data.release(data)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_set_data(data: u64, size: usize, bytes: *const u8) -> Status {
    // SAFETY: the caller passes that many bytes.
    objects().data.get(data).bytes = unsafe { slice::from_raw_parts(bytes, size) }.into();
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_set_data_name(data: u64, name: Option<&c_char>) -> Status {
    objects().data.get(data).is_named = name.is_some_and(|&first| first != 0);
    SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_get_data(data: u64, size: &mut usize, bytes: *mut u8) -> Status {
    let mut objects = objects();
    let data = &objects.data.get(data).bytes;
    if bytes.is_null() {
        *size = data.len();
    } else {
        // SAFETY: the caller has room for `size` bytes.
        unsafe { bytes.copy_from_nonoverlapping(data[..*size].as_ptr(), *size) };
    }
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_create_data_set(set: &mut u64) -> Status {
    create(|objects| &mut objects.sets, Vec::new(), set)
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_destroy_data_set(set: u64) -> Status {
    objects().sets.release(set)
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_data_set_add(set: u64, data: u64) -> Status {
    let objects = &mut *objects();
    objects.sets.get(set).push(objects.data.get(data).clone());
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_action_data_get_data(
    set: u64,
    kind: u32,
    index: usize,
    data: &mut u64,
) -> Status {
    let found = objects().sets.get(set).iter().filter(|data| data.kind == kind).nth(index).cloned();
    found.map_or(INVALID_ARGUMENT, |found| create(|objects| &mut objects.data, found, data))
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_create_action_info(info: &mut u64) -> Status {
    create(|objects| &mut objects.infos, ActionInfo::default(), info)
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_destroy_action_info(info: u64) -> Status {
    objects().infos.release(info)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_action_info_set_isa_name(info: u64, name: *const c_char) -> Status {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    match name.strip_prefix("amdgcn-amd-amdhsa--") {
        Some(id) if processor(id) == processor(&POSE.target_id) => {
            objects().infos.get(info).target_id = Some(id.into());
            SUCCESS
        }
        _ => INVALID_ARGUMENT,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amd_comgr_action_info_set_option_list(
    info: u64,
    options: *const *const c_char,
    count: usize,
) -> Status {
    // SAFETY: the caller passes that many C strings.
    let option = |index| unsafe { CStr::from_ptr(*options.add(index)) }.to_string_lossy().into();
    objects().infos.get(info).options = (0..count).map(option).collect();
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_action_info_set_logging(info: u64, _logging: bool) -> Status {
    objects().infos.get(info);
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_do_action(action: u32, info: u64, input: u64, result: u64) -> Status {
    let Objects { sets, infos, .. } = &mut *objects();
    let (info, input) = (infos.get(info), &**sets.get(input));
    let (Some(target_id), [input @ Data { is_named: true, .. }]) = (&info.target_id, input) else {
        misuse("a comgr action needs an ISA, and one input that has a name");
    };
    let (generate_code, link) = if POSE.release < 7 { (6, 9) } else { (4, 7) };
    let (kind, bytes) = match input.kind {
        BITCODE if action == generate_code => {
            (RELOCATABLE, wrap(&String::from_utf8_lossy(&input.bytes), target_id, &info.options))
        }
        RELOCATABLE if action == link => (EXECUTABLE, input.bytes.clone()),
        kind => misuse(format_args!("comgr's action {action} doesn't take data of kind {kind}")),
    };
    *sets.get(result) = vec![Data { kind, is_named: true, bytes }];
    SUCCESS
}

fn wrap(source: &str, target_id: &str, options: &[String]) -> Vec<u8> {
    if POSE.release == 5 && source.contains("ptr addrspace") {
        misuse("the LLVM 14 of ROCm 5.2 doesn't read opaque pointers");
    }
    let version = options.iter().find_map(|option| option.strip_prefix("-mcode-object-version="));
    let version = version.and_then(|version| version.parse().ok()).unwrap_or(POSE.release - 1);
    Image { target_id, version, source }.to_bytes()
}
