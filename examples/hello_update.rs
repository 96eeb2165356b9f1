//! Fills an array that exists only on the device, and fetches it with `update_host`.

use omp::prelude::*;

#[target]
fn main() {
    let mut a = [0.0f32; 2];
    #[target_data(create(a))]
    {
        #[kernels]
        {
            a.fill(10.0);
        }
        update_host(&mut a);
        println!("HELLO {a:?}");
    }
    assert_eq!(a, [10.0, 10.0]);
}
