//! A path tracer on `glam`, which draws spheres of clay, metal and glass under a sky.
//!
//! Usage: `path_tracer [WIDTH [SAMPLES [FILE]]]`, with `--features glam`

#![forbid(unsafe_code)]

mod camera;
#[path = "../common/mod.rs"]
mod common;
mod random;
mod scene;

use camera::Camera;
use glam::{Vec3, vec3};
use omp::prelude::*;
use rayon::prelude::*;
use scene::{Material, Scene, Sphere};
use std::time::Instant;
use std::{env, fs, io};

#[target]
fn render(scene: &Scene, camera: &Camera) -> Vec<Vec3> {
    let mut image = vec![Vec3::ZERO; camera.pixels()];
    #[parallel_for]
    for (number, pixel) in image.iter_mut().enumerate() {
        *pixel = camera.expose(scene, number as u32);
    }
    image
}

fn render_on_rayon(scene: &Scene, camera: &Camera) -> Vec<Vec3> {
    (0..camera.pixels() as u32).into_par_iter().map(|number| camera.expose(scene, number)).collect()
}

/// Three large spheres in a ring of small ones, on a ground that is a huge one.
fn still_life() -> Scene {
    let sphere = |center, radius, material| Sphere { center, radius, material };
    let mut spheres = vec![
        sphere(vec3(0.0, -200.0, 0.0), 200.0, Material::Clay(Vec3::splat(0.5))),
        sphere(vec3(-2.1, 1.0, 0.0), 1.0, Material::Clay(vec3(0.7, 0.2, 0.1))),
        sphere(vec3(0.0, 1.0, 0.0), 1.0, Material::Glass { index: 1.5 }),
        sphere(vec3(2.1, 1.0, 0.0), 1.0, Material::Metal { tint: vec3(0.8, 0.7, 0.5), blur: 0.0 }),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    spheres.extend((0..28).map(|place| {
        let (sin, cos) = (place as f32 / 28.0 * std::f32::consts::TAU).sin_cos();
        let tint = vec3(random.f32(), random.f32(), random.f32());
        let materials = [Material::Clay(tint), Material::Metal { tint, blur: 0.2 }];
        sphere(vec3(4.0 * cos, 0.26, 4.0 * sin), 0.3, materials[place % 2])
    }));
    Scene { spheres, horizon: Vec3::ONE, zenith: vec3(0.4, 0.6, 1.0) }
}

/// Under a white sky, each path that meets a lone clay sphere brings back just its colour.
fn check_a_lone_sphere(camera: &Camera) {
    let colour = vec3(0.25, 0.5, 0.75);
    let sphere = Sphere { center: Vec3::Y, radius: 2.0, material: Material::Clay(colour) };
    let image =
        render(&Scene { spheres: vec![sphere], horizon: Vec3::ONE, zenith: Vec3::ONE }, camera);
    let middle = camera.size.y / 2 * camera.size.x + camera.size.x / 2;
    assert!(image[0].abs_diff_eq(Vec3::ONE, 1e-3), "the sky is {}", image[0]);
    assert!(image[middle as usize].abs_diff_eq(colour, 1e-3), "the sphere is not {colour}");
}

/// The image in the PPM format, with a gamma of 2.
fn picture(image: &[Vec3], camera: &Camera) -> Vec<u8> {
    let header = format!("P6 {} {} 255\n", camera.size.x, camera.size.y);
    let bytes = |pixel: &Vec3| (pixel.sqrt() * 256.0).to_array().map(|it| it as u8);
    header.bytes().chain(image.iter().flat_map(bytes)).collect()
}

fn main() -> io::Result<()> {
    let width = common::argument(1, "the width", 16..=8192, 640) as u32;
    let samples = common::argument(2, "the number of samples", 1..=10_000, 32) as u32;
    let file = env::args_os().nth(3).unwrap_or("path_tracer.ppm".into());
    let (scene, camera) =
        (still_life(), Camera::new(vec3(0.0, 3.0, 10.0), Vec3::Y, width, samples));
    println!("{} pixels, {samples} paths for each", camera.pixels());

    let start = Instant::now();
    let expected = render_on_rayon(&scene, &camera);
    println!("On rayon:\n  {:.3} s", start.elapsed().as_secs_f64());
    for image in common::on_host_and_device(|| render(&scene, &camera)) {
        assert!(image == expected, "the picture differs from rayon's");
    }
    check_a_lone_sphere(&camera);

    fs::write(&file, picture(&expected, &camera))?;
    println!("Each picture is the same, bit for bit. It is in {}.", file.display());
    Ok(())
}
