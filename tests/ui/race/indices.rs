use omp::prelude::*;

#[target]
fn conflicts(a: &mut [f32], places: &[usize], n: usize) {
    #[parallel_for]
    for i in 1..n {
        a[i] = a[i - 1];
    }
    #[parallel_for]
    for i in 0..n {
        a[0] += i as f32;
    }
    #[parallel_for]
    for i in 0..n {
        a[places[i]] += 1.0;
    }
    #[parallel_for]
    for i in 0..n {
        a[i] = a[i * i % n];
    }
    #[parallel_for]
    for i in 0..n {
        let mut at = i;
        at /= 2;
        a[at] = 0.0;
    }
    #[parallel_for(collapse(2))]
    for i in 0..n {
        for j in 0..n {
            a[i] += j as f32;
        }
    }
    #[parallel_for]
    for i in 0..n {
        a[i] = a.iter().sum();
    }
}

#[parallel]
fn enumerated(a: &mut [f32], n: usize) {
    #[parallel_for]
    for i in 0..n {
        for (k, value) in [1.0, 2.0].into_iter().enumerate() {
            a[k * n + i] = value;
        }
    }
}

#[derive(DeviceView)]
struct Rod {
    heat: Vec<f32>,
}

#[declare_target]
impl Rod {
    fn first(&self) -> f32 {
        self.heat[0]
    }
}

#[target]
fn computed(a: &mut [f32], rod: &mut Rod, places: &[usize], n: usize) {
    #[parallel_for]
    for i in 0..n {
        a[i / 2] = 1.0;
    }
    #[parallel_for]
    for i in 0..n {
        a[i] = a[(i + 1) % n];
    }
    #[parallel_for]
    for i in 1..n {
        rod.heat[i] = rod.heat[i - 1] + rod.first();
    }
    #[parallel_for(independent)]
    for i in 0..n {
        rod.heat[places[i]] = rod.first();
    }
}

fn main() {}
