//! `cargo omp build` and `cargo omp images`.

use super::*;

const PRINTED: &str = "[15.0, 15.0, 15.0, 15.0] 15\n";

#[test]
fn images_are_embedded_and_listed() {
    let needs = ["clang-22", "ld.lld-22", "llvm-objdump-22"].map(tools::require);
    let [Some(_), Some(_), Some(objdump)] = needs else { return };
    let fixture = Fixture::new();
    let build = "build --bin app --offload-arch=gfx942:xnack+,kaveri,sm_90,spirv";
    let [summary, progress] = streams(&mut fixture.omp(build));
    tools::assert_mentions(&summary, &["of 2 kernels for gfx942:xnack+, gfx700, sm_90, spirv"]);
    tools::assert_mentions(&progress, &["Offloading src/main.rs:15 (2/2)"]);
    assert!(!(summary + &progress).contains(PRINTED), "`main` ran");

    let listing = json(&mut fixture.omp("images --bin app"));
    let images = list(&listing["executables"][0]["images"]);
    let theirs = stdout(Command::new(objdump).arg("--offloading").arg(built("app")));
    let theirs = theirs.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(theirs.matches("OFFLOADING IMAGE").count(), images.len());
    for (kind, arch, triple) in [
        ("elf", "gfx942:xnack+", "amdgcn-amd-amdhsa"),
        ("elf", "gfx700", "amdgcn-amd-amdhsa"),
        ("ptx", "sm_90", "nvptx64-nvidia-cuda"),
        ("<none>", "spirv", "spirv1.5-unknown-vulkan1.2"),
    ] {
        let ours = images.iter().filter(|it| it["arch"] == arch && it["triple"] == triple).count();
        let entry = format!("kind {kind} arch {arch} triple {triple} producer openmp");
        assert!(ours >= 2 && theirs.matches(&entry).count() == ours, "{entry}: {theirs}");
    }
    code_is_printed(&fixture);
    the_configured_target_is_listed(&fixture);

    let first = fs::read(built("app")).unwrap();
    stdout(&mut fixture.omp(build));
    assert!(first == fs::read(built("app")).unwrap(), "a second build gives another file");
    the_delivered_program_only_runs_main(&first);

    // Cargo's own file was never changed, and comes back.
    let [printed, progress] =
        streams(fixture.cargo("run --bin app").env("OMP_DEFAULT_DEVICE", "host"));
    assert!(printed == PRINTED && !progress.contains("Compiling"), "{progress}");
    tools::assert_mentions(stdout(&mut fixture.omp("images --bin app")), &["app: 0 images"]);
}

fn code_is_printed(fixture: &Fixture) {
    let kernel = "images --bin app --kernel __omp_offloading_app_vec_mult_l6";
    for (arch, instruction) in [
        ("sm_90", "mul.rn.f32"),
        ("gfx942:xnack+", "v_mul_f32"),
        ("kaveri", "no disassembler"),
        ("spirv", "OpFMul"),
    ] {
        let code = stdout(&mut fixture.omp(&format!("{kernel} --arch {arch}")));
        tools::assert_mentions(code, &["1 image\n", instruction]);
    }
    let raw = fixture.omp(&format!("{kernel} --arch spirv --raw")).output().unwrap().stdout;
    let file = fixture.folder.path().join("kernel.spv");
    fs::write(&file, raw).unwrap();
    assert_eq!(tools::exported_symbols(&file), ["__omp_offloading_app_vec_mult_l6"]);
    tools::assert_mentions(
        tools::fails(&mut fixture.omp(&format!("{kernel} --raw"))),
        &["4 match"],
    );
    tools::assert_mentions(tools::fails(&mut fixture.omp("images --kernel absent")), &["no image"]);
    tools::assert_mentions(tools::fails(&mut fixture.omp("images Cargo.toml")), &["not 64-bit"]);
}

fn the_delivered_program_only_runs_main(file: &[u8]) {
    let mentions = |text: &str| file.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(![omp_inspect::HOOK_SECTION, omp_inspect::SOURCES_SECTION].into_iter().any(mentions));
    let mut app = without_settings(built("app"));
    app.env(omp_inspect::FILE_VARIABLE, "request").env(omp_inspect::BUILD_VARIABLE, "1");
    assert_eq!(stdout(app.env("OMP_DEFAULT_DEVICE", "host")), PRINTED);
}

#[test]
fn a_test_gets_a_copy_and_optimized_code_keeps_its_loops() {
    let fixture = Fixture::new();
    fixture.write("tests/check.rs", &MAIN.replace("fn main", "#[test]\nfn check"));
    let flags = "--test check --config=profile.dev.package.app.opt-level=3";
    let summary = json(&mut fixture.omp(&format!("build --offload-arch=sm_90 {flags}")));
    let is_copy = |it: &&Value| it["path"].as_str().unwrap().ends_with(".offload");
    let copy = list(&summary["executables"]).iter().find(is_copy).unwrap();
    assert_eq!(copy["kernels"], 2);
    let path = Path::new(copy["path"].as_str().unwrap());
    tools::passes(without_settings(path).env("OMP_DEFAULT_DEVICE", "host"));
    tools::assert_mentions(stdout(&mut fixture.omp("images --test check")), &["check_vec_mult"]);
    let original = stdout(fixture.omp("images").arg(path.with_extension("")));
    tools::assert_mentions(original, &[": 0 images"]);
}

/// There is no crate here, so these come before any other work.
#[test]
fn a_bad_architecture_is_refused_at_once() {
    for (list, advice) in [
        ("sm_90,kavery", "the nearest is `kaveri`"),
        (
            "gfx1100:xnack+",
            "gfx1100 has no xnack setting, so leave it out; the nearest valid spelling is `gfx1100`",
        ),
        ("gfx942,gfx942:xnack+", "`gfx942` alone, or `gfx942:xnack+,gfx942:xnack-`"),
        ("native", "found no device"),
        ("spirv", "could not find `Cargo.toml`"),
    ] {
        let mut command = cargo_omp(&format!("build --offload-arch={list}"));
        tools::assert_mentions(tools::fails(tools::no_drivers(&mut command)), &[advice]);
    }
}

/// Nothing has been built for that target, so the executable for this machine must not stand in.
fn the_configured_target_is_listed(fixture: &Fixture) {
    const TARGET: &str = "riscv64gc-unknown-linux-gnu";
    let is_missing = |command: &mut Command| {
        tools::assert_mentions(tools::fails(command), &["no selected executable"]);
    };
    is_missing(&mut fixture.omp(&format!("images --bin app --config=build.target='{TARGET}'")));
    fixture.write(".cargo/config.toml", &format!("build.target = '{TARGET}'"));
    is_missing(&mut fixture.omp("images --bin app"));
    fixture.write(".cargo/config.toml", "");
}
