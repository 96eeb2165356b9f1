//! Which images a program uses. They are altered first, so that using one shows.

use super::*;
use omp_backend::embedded::{Embedded, read_sections};
use std::io::Cursor;
use std::os::unix::fs::symlink;

const PRODUCTS: &str = "[15.0, 15.0, 15.0, 15.0]";
const SUMS: &str = "[8.0, 8.0, 8.0, 8.0]";

/// Replaces `from` with `to`, which is as long, in the images of an executable.
fn alter(executable: &Path, from: &[u8], to: &[u8]) {
    let mut file = fs::read(executable).unwrap();
    let section = read_sections(&mut Cursor::new(&file)).unwrap();
    let start = file.windows(section.len()).rposition(|bytes| bytes == section).unwrap();
    let places = section.windows(from.len()).enumerate().filter(|(_, bytes)| *bytes == from);
    let places: Vec<_> = places.map(|(at, _)| start + at).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| file[at..at + to.len()].copy_from_slice(to));
    // A file that this process has open for writing can't be run, and a child may inherit it.
    let draft = executable.with_extension("altered");
    fs::write(&draft, file).unwrap();
    stdout(Command::new("install").arg(draft).arg(executable));
}

/// The program, on a device with no fallback.
fn on(device: &str, name: &str) -> Command {
    let mut command = without_settings(built(name));
    command.env("OMP_DEFAULT_DEVICE", device).env("OMP_TARGET_OFFLOAD", "mandatory");
    command
}

#[track_caller]
fn assert_prints(command: &mut Command, expected: &str) {
    let printed = stdout(command);
    assert!(printed.starts_with(expected), "{command:?}: {printed}");
}

#[test]
fn an_image_is_used_only_if_it_matches() {
    let fixture = Fixture::new();
    on_cuda(&fixture);
    on_hip(&fixture);
    on_vulkan(&fixture);
    all_forms_have_images(&fixture);
}

fn on_cuda(fixture: &Fixture) {
    let run = || {
        let mut command = on("cuda", "app");
        tools::cuda_stand_in(&mut command);
        command
    };
    let mut build = fixture.omp("build --bin app --offload-arch=native");
    let summary = json(tools::cuda_stand_in(&mut build));
    assert_eq!(summary["architectures"][0], "sm_75");
    let [printed, log] = streams(run().env("OMP_INFO", "1"));
    assert!(printed.starts_with(PRODUCTS) && !log.contains("compile"), "{printed}{log}");
    assert_eq!(log.matches("load the embedded image").count(), 2, "{log}");

    alter(&built("app"), b"mul.rn.f32", b"add.rn.f32");
    assert_prints(&mut run(), SUMS);
    assert_prints(run().env("OMP_STAND_IN_SM", "80"), PRODUCTS);
    assert_prints(run().env("OMP_TEAMS_THREAD_LIMIT", "64"), PRODUCTS);
    for (variable, value, cause) in [
        ("OMP_STAND_IN_SM", "80", "the one for sm_75"),
        ("OMP_TEAMS_THREAD_LIMIT", "64", "none is of this kernel"),
    ] {
        let [_, log] = streams(run().env("OMP_INFO", "1").env(variable, value));
        tools::assert_mentions(log, &["use no embedded image", cause]);
    }

    let section = read_sections(&mut fs::File::open(built("app")).unwrap()).unwrap();
    let digest = Embedded::decode_all(&section).unwrap()[0].digest;
    alter(&built("app"), digest.as_bytes(), &[b'0'; 64]);
    assert_prints(&mut run(), PRODUCTS);
}

fn on_hip(fixture: &Fixture) -> Option<()> {
    // The stand-in runs only what its own comgr has built.
    stdout(tools::hip_stand_in(&mut fixture.omp("build --bin app --offload-arch=gfx90a:xnack-"))?);
    alter(&built("app"), b"fmul", b"fadd");
    for (device, expected) in [
        ("gfx90a:sramecc+:xnack-", SUMS),
        ("gfx90a:sramecc+:xnack+", PRODUCTS),
        ("gfx908:sramecc+:xnack-", PRODUCTS),
    ] {
        let mut run = on("hip", "app");
        assert_prints(tools::hip_stand_in(&mut run)?.env("OMP_STAND_IN_ARCH", device), expected);
    }

    // With the runtime alone, and a clang that builds only for the stand-in's CPU.
    let machine = fixture.folder.path().join("machine");
    let script =
        "#!/bin/sh\ncase \"$*\" in *amdgcn*) exit 1;; esac\nPATH=$USUAL exec clang-22 \"$@\"\n";
    fixture.write("machine/script", script);
    stdout(Command::new("install").args(["script", "clang-22"]).current_dir(&machine));
    symlink(tools::built_library("omp_hip_stand_in"), machine.join("libamdhip64.so.6")).unwrap();
    let mut bare = on("hip", "app");
    tools::search_first(tools::no_drivers(&mut bare), &machine);
    assert_prints(bare.env("USUAL", env::var_os("PATH")?).env("PATH", &machine), SUMS);
    let refusal = tools::fails(bare.env("OMP_STAND_IN_ARCH", "gfx908"));
    tools::assert_mentions(refusal, &["no installed compiler builds code for gfx908"]);
    Some(())
}

fn on_vulkan(fixture: &Fixture) -> Option<()> {
    let info = json(&mut cargo_omp("info"));
    let is_lavapipe = |it: &&Value| it["backend"] == "vulkan" && it["kind"] == "software";
    let lavapipe = list(&info["devices"]).iter().find(is_lavapipe).ok_or("none is listed");
    let device = tools::require_ok("lavapipe", lavapipe)?["id"].as_str().unwrap();
    stdout(&mut fixture.omp("build --bins --offload-arch=spirv"));
    assert_prints(tools::vulkan_validation(&mut on(device, "forms")), "all forms ran");

    let [multiply, add] =
        [rspirv::spirv::Op::FMul, rspirv::spirv::Op::FAdd].map(|op| 5 << 16 | op as u32);
    alter(&built("app"), &multiply.to_le_bytes(), &add.to_le_bytes());
    assert_prints(tools::vulkan_validation(&mut on(device, "app")), SUMS);
    assert_prints(on(device, "app").env("OMP_TEAMS_THREAD_LIMIT", "64"), PRODUCTS);
    Some(())
}

fn all_forms_have_images(fixture: &Fixture) {
    let summary = json(&mut fixture.omp("build --bin forms --offload-arch=sm_75"));
    let omitted = list(&summary["executables"][0]["omitted"]);
    let [uncalled, limited] = omitted else { panic!("{summary}") };
    assert!(uncalled["function"] == "never_called" && uncalled["file"] == ODD_FILE, "{uncalled}");
    tools::assert_mentions(limited, &["limited", "thread_limit"]);

    alter(&built("forms"), b".version 6.0", b".version 6.1");
    let kept = fixture.folder.path().join("kept");
    assert_prints(
        tools::cuda_stand_in(&mut on("cuda", "forms")).env("OMP_KEEP", &kept),
        "all forms ran",
    );
    let files = fs::read_dir(&kept).unwrap().map(|entry| entry.unwrap().path());
    let code = files.filter(|path| path.extension().is_some_and(|it| it == "ptx"));
    let (embedded, compiled): (Vec<_>, Vec<_>) =
        code.partition(|path| fs::read_to_string(path).unwrap().starts_with(".version 6.1"));
    assert!(embedded.len() >= 14, "{embedded:#?}");
    let [only] = &compiled[..] else { panic!("{compiled:#?}") };
    tools::assert_mentions(only.display(), &["forms_limited"]);
}
