//! The examples check their own results.

use super::*;

/// The command that runs an example, if it has been built.
pub fn example(name: &str, arguments: &[&str]) -> Option<Command> {
    let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples");
    let built = folder.join(name).canonicalize();
    let mut command =
        Command::new(tools::require_ok("the examples, which `cargo test` builds", built)?);
    forget_settings(&mut command).args(arguments);
    Some(command)
}

/// What an example prints without drivers, and then with offload to Vulkan mandatory.
fn run(name: &str, arguments: &[&str]) -> Vec<String> {
    let [Some(mut host), Some(mut vulkan)] = [(); 2].map(|()| example(name, arguments)) else {
        return Vec::new();
    };
    let printed = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
        tools::assert_no_validation_messages(&tools::printed(&output));
        tools::printed(&output)
    };
    let vulkan = on_vulkan(&mut vulkan).map(mandatory);
    [tools::no_drivers(&mut host)].into_iter().chain(vulkan).map(printed).collect()
}

/// Runs an application, which counts the loops that ran on each device.
fn check(name: &str, arguments: &[&str], words: &str) {
    for (printed, device) in run(name, arguments).iter().zip(["host", "vulkan"]) {
        let loops = |device: &str| -> u32 {
            let (before, _) =
                printed.split_once(&format!(" loops ran on {device}")).expect(printed);
            before.split_whitespace().last().unwrap().parse().unwrap()
        };
        assert!(loops(device) > 0 && loops(device) == loops("host"), "{printed}");
        tools::assert_mentions(printed, &[words]);
    }
    for size in ["0", "-1", "ten", "99999999999"] {
        let Some(mut command) = example(name, &[size]) else { return };
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{name}: {output:?}");
        tools::assert_mentions(tools::printed(&output), &["must be a whole number from", size]);
    }
}

#[test]
fn the_examples_pass_on_the_host_and_on_vulkan() {
    let last_words = [
        ("hello_update", "HELLO [10.0, 10.0]"),
        ("jacobi", "steps"),
        ("vec_mult", "All products are right"),
        ("veccopy", "Success"),
    ];
    for (name, words) in last_words {
        run(name, &[]).iter().for_each(|printed| tools::assert_mentions(printed, &[words]));
    }
}

#[test]
fn stream() {
    check("stream", &["5000"], "All elements are right");
}

#[test]
fn radix_sort() {
    check("radix_sort", &["50000"], "All keys are in order");
}

#[test]
fn molecular_dynamics() {
    check("molecular_dynamics", &["8", "3"], "energy is conserved");
}

#[test]
fn lattice_boltzmann() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("flow.ppm");
    check("lattice_boltzmann", &["10", "20", picture.to_str().unwrap()], "same as a serial one");
    if example("lattice_boltzmann", &[]).is_some() {
        let bytes = std::fs::read(picture).unwrap();
        let (pixels, rest) = bytes.strip_prefix(b"P6 40 10 255\n").unwrap().as_chunks::<3>();
        assert_eq!((pixels.len(), rest.len()), (400, 0));
        assert!(pixels.iter().any(|[red, _, blue]| red > blue));
        assert!(pixels.iter().any(|[red, _, blue]| red < blue));
    }
}

#[test]
fn conjugate_gradients() {
    check("conjugate_gradients", &["4"], "The solution is the known one");
}

#[test]
fn n_body() {
    check("n_body", &["100", "5"], "energy is conserved");
}

#[test]
#[cfg(feature = "glam")]
fn path_tracer() {
    let picture = tempfile::NamedTempFile::new().unwrap();
    check("path_tracer", &["32", "2", picture.path().to_str().unwrap()], "bit for bit");
    let bytes = std::fs::read(&picture).unwrap();
    assert_eq!(bytes.strip_prefix(b"P6 32 18 255\n").map(<[u8]>::len), Some(3 * 32 * 18));
}

#[test]
fn option_pricing() {
    check("option_pricing", &["4000"], "the prices agree with the formula");
}
