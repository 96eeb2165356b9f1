//! `cargo omp`: the devices, kernels and embedded images of omp-offload programs.
//!
//! A kernel's types exist only inside the compiled program. So `inspection` builds a copy of the
//! program that describes and compiles its kernels before `main`, and then exits. `report` and
//! `embed` work from its answer.

#![forbid(unsafe_code)]

mod architecture;
mod cargo;
mod configuration;
mod delivered;
mod disassembly;
mod elf;
mod embed;
mod error;
mod images;
mod info;
mod inspection;
mod output;
mod report;
mod selection;

use clap::{Parser, Subcommand};
use error::Result;
use output::OutputMode;
use selection::Selection;
use std::env;
use std::process::ExitCode;

/// See the devices, kernels and embedded images of omp-offload programs
#[derive(Parser)]
#[command(name = "cargo-omp", bin_name = "cargo omp", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Show no progress
    #[arg(long, short, global = true)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices, and say why a back end has none
    Info,
    /// Say what each marked loop copies, reduces, launches and checks
    Report(Selection),
    /// Build, compile every kernel for some architectures, and embed the images
    Build(embed::BuildOptions),
    /// List the images in executables, or print a kernel's code
    Images(images::ImagesOptions),
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name first.
    let words = env::args_os().enumerate().filter(|(at, word)| !(*at == 1 && word == "omp"));
    let CommandLine { command, json, quiet } = CommandLine::parse_from(words.map(|(_, word)| word));
    match run(command, OutputMode { json, quiet }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::complain("error", &error);
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, output: OutputMode) -> Result<()> {
    match command {
        Command::Info => output.show(&info::gather()?),
        Command::Report(selection) => output.show(&report::make(&selection, output)?),
        Command::Build(options) => output.show(&embed::build(&options, output)?),
        Command::Images(options) => images::show(&options, output),
    }
}

#[test]
fn the_arguments_are_consistent() {
    <CommandLine as clap::CommandFactory>::command().debug_assert();
}
