//! Processes that abort, or that exit with work pending.

use super::*;
use std::ffi::c_int;
use std::iter::repeat;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, process, thread};

const SIGABRT: i32 = 6;

/// Links `aborting.rs` with the libraries that cargo built for this test.
fn build_aborting(folder: &Path) -> PathBuf {
    let (test, program) = (env::current_exe().unwrap(), folder.join("aborting"));
    let age = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
    let built = test.parent().unwrap();
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libomp-") && name.ends_with(".rlib") && age(path) <= age(&test)
    };
    let files = fs::read_dir(built).unwrap().map(|file| file.unwrap().path());
    let library = files.filter(is_ours).max_by_key(|path| age(path)).unwrap();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "-Cpanic=abort", "-Cstrip=debuginfo", "tests/abuse/aborting.rs"]);
    rustc.arg(format!("--extern=omp={}", library.display())).arg("-L").arg(built);
    let output = rustc.arg("-o").arg(&program).output().unwrap();
    assert!(output.status.success(), "{}", tools::printed(&output));
    program
}

#[test]
fn a_kernel_has_its_say_before_its_panic_aborts() {
    let folder = tempfile::tempdir().unwrap();
    let program = build_aborting(folder.path());
    for (case, model) in
        ["absent", "present"].into_iter().flat_map(|case| repeat(case).zip(everywhere("")))
    {
        let mut command = tools::with_environment_of(&model, &program);
        let output = command.arg(case).current_dir(&folder).output().unwrap();
        let printed = tools::printed(&output);
        assert_eq!(output.status.signal(), Some(SIGABRT), "{command:?}: {printed}");
        assert_mentions(printed, &["the last is 163", "aborting.rs:9:", "the kernel met 163"]);
    }
}

#[target]
fn announce(values: &mut [u32], divisor: u32) {
    #[parallel_for(nowait, thread_limit(8))]
    for value in values.iter_mut() {
        println!("the kernel saw {}", *value);
        *value /= divisor;
    }
}

/// Ends the process with status 0: at once, or by letting the test and then `main` return.
fn leave(case: &str) {
    if case.contains("exit") {
        process::exit(0);
    }
}

#[test]
fn loops_that_nobody_waited_for_still_print_and_panic() {
    let Some(case) = tools::in_child() else {
        for (case, status) in
            [("return", 0), ("exit", 0), ("return, fail", 101), ("exit, fail", 101)]
        {
            for mut command in everywhere(case) {
                let output = command.output().unwrap();
                let printed = tools::printed(&output);
                assert_eq!(output.status.code(), Some(status), "{command:?}: {printed}");
                assert_eq!(printed.contains(DIVISION[0]), status != 0, "{command:?}: {printed}");
                assert_mentions(printed, &["the kernel saw 7"]);
            }
        }
        return;
    };
    let mut values = Mapped::to(vec![7]);
    announce(values.device_mut(), u32::from(!case.contains("fail")));
    leave(&case);
}

#[test]
#[target]
fn an_exit_in_a_region_is_quiet() {
    if tools::in_child().is_none() {
        return everywhere("").for_each(exits_quietly);
    }
    let mut values = vec![7; 100];
    #[target_data(map(tofrom: values))]
    {
        divide(&mut values, 1);
        leave("exit");
    }
}

fn exits_quietly(mut command: Command) {
    let output = command.output().unwrap();
    let is_quiet = output.status.success() && output.stderr.is_empty();
    assert!(is_quiet, "{command:?}: {}\n{}", output.status, tools::printed(&output));
}

/// Each limit on a team's threads is a kernel of its own.
#[target]
fn compile_and_launch(values: &mut [u32], limit: usize) {
    #[parallel_for(nowait, thread_limit(limit))]
    for value in values.iter_mut() {
        *value = value.wrapping_mul(3) / (*value | 1);
    }
}

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A slow exit handler. It runs after the drivers' own, while the other threads live on.
extern "C" fn linger() {
    thread::sleep(Duration::from_millis(100));
}

#[test]
fn other_threads_may_be_compiling_and_launching() {
    let Some(case) = tools::in_child() else {
        let cases = ["return 1", "exit 2", "return 5", "exit 9"];
        for mut command in cases.into_iter().flat_map(everywhere) {
            command.env("MESA_SHADER_CACHE_DISABLE", "true");
            exits_quietly(command);
        }
        return;
    };
    atexit(linger);
    let (progress, launched) = mpsc::channel();
    for number in 0..3 {
        let progress = progress.clone();
        thread::spawn(move || {
            let mut present = Mapped::to(vec![1; 500]);
            for round in 0.. {
                compile_and_launch(present.device_mut(), 1 << ((3 * round + number) % 9));
                compile_and_launch(&mut [1; 500], 1);
                _ = progress.send(());
            }
        });
    }
    let rounds = case.split_once(' ').unwrap().1.parse().unwrap();
    assert_eq!(launched.iter().take(rounds).count(), rounds);
    leave(&case);
}

#[test]
fn another_thread_may_be_loading_a_driver_or_compiling_its_first_kernel() {
    let Some(case) = tools::in_child() else {
        for milliseconds in [1, 10, 30, 60, 100, 150] {
            if let Some(mut command) = on_vulkan(&milliseconds.to_string()) {
                command.env("MESA_SHADER_CACHE_DISABLE", "true");
                exits_quietly(command);
            }
        }
        return;
    };
    atexit(linger);
    thread::spawn(|| while sum(&[1; 500]) == 500 {});
    thread::sleep(Duration::from_millis(case.parse().unwrap()));
}
