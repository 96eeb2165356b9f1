//! Stale values on the host.

use super::*;

/// A plain function, which is given the host's copy as it is.
fn as_it_is<T: Copy>(values: &[T]) -> Vec<T> {
    values.to_vec()
}

const POISON: u32 = 0xDEAD_0C0C;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Phase {
    Solid,
    Liquid,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Cell {
    heat: f32,
    mass: f64,
    age: u8,
    is_wet: bool,
    phase: Phase,
}

#[test]
#[target]
fn numbers_that_a_loop_changed_are_poisoned_and_nothing_else() {
    check(&[], || {
        let cold = Cell { heat: 0.0, mass: 2.0, age: 0, is_wet: false, phase: Phase::Solid };
        let warm = Cell { heat: 1.0, age: 1, is_wet: true, phase: Phase::Liquid, ..cold };
        let mut cells = [cold; 3];
        #[target_data(map(tofrom: cells))]
        {
            #[parallel_for]
            for i in 0..2 {
                cells[2 * i] = warm;
            }
            let cells = as_it_is(&cells);
            assert!(cells[2].heat.is_nan());
            assert_eq!(
                [Cell { heat: 0.0, ..cells[2] }, cells[1]],
                [Cell { age: 0xDE, ..cold }, cold]
            );
        }
        assert_eq!(cells, [warm, cold, warm]);
    });
}

#[test]
#[target]
fn a_region_leaves_the_host_with_what_it_would_have_had() {
    check(&[], || {
        let (mut to, mut created) = ([1; 4], [2; 4]);
        #[target_data(map(to: to), create(created))]
        {
            fill(&mut to, 5);
            fill(&mut created, 6);
            assert_eq!([as_it_is(&to), as_it_is(&created)], [[1; 4], [POISON; 4]]);
            assert_eq!(sum(&to) + sum(&created), 44);
            created[0] = 3;
        }
        assert_eq!((to, created), ([1; 4], [3, 2, 2, 2]));
    });
}

#[test]
fn poison_never_reaches_the_device() {
    check(&[], || {
        let mut values = Mapped::to(vec![1; 4]);
        fill(values.device_mut(), 5);
        assert_eq!((sum(values.device()), values.device()[0]), (20, POISON));
        update_device(values.device());
        assert_eq!(sum(values.device()), 4);
        assert_eq!(values.into_vec(), [1; 4]);
    });
}

#[test]
fn a_value_that_changes_back_is_stale_no_more() {
    check(&[], || {
        let mut values = Mapped::to(vec![1.0; 4]);
        fill(values.device_mut(), 5.0);
        fill(values.device_mut(), 1.0);
        assert_eq!(values.device(), [1.0; 4]);
    });
}
