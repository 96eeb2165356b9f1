//! `cargo omp images`: lists the images embedded in executables, or prints their code.
//!
//! It builds nothing, since cargo would restore the executable without images.

use crate::error::{Error, Result};
use crate::output::{self, OutputMode, count, plain, table};
use crate::selection::Selection;
use crate::{delivered, disassembly};
use omp_backend::embedded::{self, Embedded};
use omp_hip::TargetId;
use serde::Serialize;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ImagesOptions {
    /// The executables; without any, those that the selection names
    files: Vec<PathBuf>,
    /// Print the code of the kernel with this name, or else of those whose name or source has this
    /// text
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Only the images for this architecture
    #[arg(long)]
    arch: Option<String>,
    /// Write the bytes of the one image that matches
    #[arg(long, requires = "kernel", conflicts_with = "json")]
    raw: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct Listing<'a> {
    executables: Vec<ListedExecutable<'a>>,
}

#[derive(Serialize)]
struct ListedExecutable<'a> {
    path: String,
    images: Vec<ListedImage<'a>>,
}

#[derive(Serialize)]
struct ListedImage<'a> {
    kernel: &'a str,
    source: &'a str,
    variant: &'a str,
    kind: &'a str,
    arch: &'a str,
    triple: &'a str,
    producer: &'a str,
    bytes: usize,
    digest: &'a str,
    #[serde(flatten)]
    text: Option<Text>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Text {
    Code(String),
    /// Why the code can't be shown.
    NoCode(String),
}

pub fn show(options: &ImagesOptions, output: OutputMode) -> Result<()> {
    let paths = if options.files.is_empty() {
        delivered::selected(&options.selection)?
    } else {
        options.files.clone()
    };
    let sections = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let mut found = Vec::new();
    for (path, section) in paths.iter().zip(&sections) {
        let images = Embedded::decode_all(section).ok_or_else(|| Error::Damaged(path.clone()))?;
        found.push(options.filter(images));
    }
    match (&found.concat()[..], &options.kernel) {
        ([], Some(_)) => return Err(Error::NoMatch),
        ([image], _) if options.raw => return output::write(image.code),
        (several, _) if options.raw => return Err(Error::SeveralMatches(several.len())),
        _ => {}
    }
    let executables = paths.iter().zip(&found).map(|(path, images)| {
        let images = images.iter().map(|image| describe(image, options.kernel.is_some()));
        ListedExecutable { path: path.to_string_lossy().into(), images: images.collect() }
    });
    output.show(&Listing { executables: executables.collect() })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let sections = File::open(path).and_then(|mut file| embedded::read_sections(&mut file));
    sections.map_err(Error::file(path, "read"))
}

impl ImagesOptions {
    fn filter<'a>(&self, mut images: Vec<Embedded<'a>>) -> Vec<Embedded<'a>> {
        if let Some(arch) = &self.arch {
            let arch = arch.trim().to_ascii_lowercase();
            let arch = TargetId::parse(&arch).map_or(arch, |target| target.to_string());
            images.retain(|image| image.arch == arch);
        }
        match &self.kernel {
            Some(name) if images.iter().any(|it| it.kernel == name) => {
                images.retain(|it| it.kernel == name)
            }
            Some(text) => images.retain(|it| it.kernel.contains(text) || it.source.contains(text)),
            None => {}
        }
        images
    }
}

fn describe<'a>(image: &Embedded<'a>, with_code: bool) -> ListedImage<'a> {
    let Embedded { kernel, source, variant, arch, digest, .. } = *image;
    let ((_, kind, triple), producer, bytes) = (image.kind(), "openmp", image.code.len());
    let text = with_code.then(|| match disassembly::text(image) {
        Ok(code) => Text::Code(code),
        Err(cause) => Text::NoCode(format!("{cause}; --raw writes the image's bytes")),
    });
    ListedImage { kernel, source, variant, kind, arch, triple, producer, bytes, digest, text }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ListedExecutable { path, images } in &self.executables {
            writeln!(f, "{}: {}", plain(path), count(images.len(), "image"))?;
            let header =
                ["kernel", "source", "variant", "kind", "arch", "triple", "producer", "bytes"];
            let row = |it: &ListedImage<'_>| {
                let bytes = &it.bytes.to_string();
                [it.kernel, it.source, it.variant, it.kind, it.arch, it.triple, it.producer, bytes]
                    .map(String::from)
            };
            let rows: Vec<_> =
                [header.map(String::from)].into_iter().chain(images.iter().map(row)).collect();
            if !images.is_empty() {
                table(f, &rows)?;
            }
            for image in images {
                let title = plain(&format!("// {} for {}", image.kernel, image.arch));
                match &image.text {
                    Some(Text::Code(code)) => write!(f, "\n{title}\n{code}")?,
                    Some(Text::NoCode(why)) => writeln!(f, "\n{title} can't be shown: {why}")?,
                    None => {}
                }
            }
        }
        Ok(())
    }
}
