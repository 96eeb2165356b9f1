use super::*;
use crate::{Device, default_device};

#[test]
fn swapped_names_take_their_map_types_along() {
    let machine = Machine::new();
    let (mut grid, mut next) = (vec![1u32; 10], vec![50u32; 10]);
    let mut region = region("grid", ToFrom, &grid);
    region.enter("next", To, false, (&*next).into());
    for _ in 0..3 {
        machine.increment(&mut next);
        std::mem::swap(&mut grid, &mut next);
    }
    region.exit("next", To, false, (&*next).into());
    end(region, ToFrom, &mut grid);
    assert_eq!((&*grid, &*next), (&[52; 10][..], &[1; 10][..]));
    assert_eq!(machine.traffic(), (80, 40));
    assert!(!machine.device.is_present(&grid) && !machine.device.is_present(&next));
}

#[test]
fn a_name_may_be_swapped_with_one_of_an_outer_region() {
    let machine = Machine::new();
    let (mut a, mut b) = (vec![1u32; 3], vec![10u32; 4]);
    let outer = region("a", ToFrom, &a);
    let inner = region("b", ToFrom, &b);
    machine.increment(&mut a);
    machine.increment(&mut b);
    std::mem::swap(&mut a, &mut b);
    end(inner, ToFrom, &mut b);
    assert!(machine.device.is_present(&a) && !machine.device.is_present(&b));
    end(outer, ToFrom, &mut a);
    assert_eq!((a, b), (vec![11; 4], vec![2; 3]));
}

#[test]
fn the_order_of_two_clauses_for_one_array_does_not_matter() {
    for types in [[To, From], [From, To], [ToFrom, ToFrom], [Alloc, ToFrom]] {
        let machine = Machine::new();
        let mut a = [5u32; 4];
        let mut region = region("a", types[0], &a);
        region.enter("a", types[1], false, a[..].into());
        machine.increment(&mut a);
        region.exit_mut("a", types[0], false, (&mut a[..]).into());
        end(region, types[1], &mut a);
        assert_eq!((a, machine.traffic()), ([6; 4], (16, 16)), "{types:?}");
    }
}

#[test]
fn a_resized_or_moved_array_panics_on_every_device() {
    let machine = Machine::new();
    let changes: [fn(&mut Vec<u32>); 3] = [|a| a.truncate(2), |a| a.clear(), |a| *a = a.clone()];
    for device in [machine.device, Device::host()] {
        for change in changes {
            let mut a = vec![1u32; 4];
            let region = device.install(|| region("a", ToFrom, &a));
            change(&mut a);
            assert_panics(&["`a` was resized or moved"], || end(region, ToFrom, &mut a));
        }
    }
    assert_eq!(machine.traffic().1, 0);
}

#[test]
fn a_hidden_exit_panics_only_when_it_loses_results() {
    let machine = Machine::new();
    let (mut a, mut b) = ([1u32; 4], [1u32; 4]);
    drop(region("a", ToFrom, &a));

    let scratch = region("a", Alloc, &a);
    machine.increment(&mut a);
    drop(region("a", ToFrom, &a));
    drop(scratch);

    let updated = region("a", ToFrom, &a);
    machine.increment(&mut a);
    update_host(&mut a);
    drop(updated);

    let mut swapped = region("a", ToFrom, &a);
    swapped.enter("b", To, false, b[..].into());
    machine.increment(&mut b);
    assert_panics(&["without copying `a` back", "macro"], || drop(swapped));

    assert_panics(&["the user's"], || {
        let _region = region("a", ToFrom, &a);
        machine.increment(&mut a);
        panic!("the user's");
    });
    assert!(!machine.device.is_present(&a) && !machine.device.is_present(&b));
}

#[test]
fn the_device_and_if_clauses_set_the_default() {
    let machine = Machine::new();
    let mut a = [1u32; 4];
    let mut disabled = Region::new(Some(machine.device), false);
    disabled.enter("a", Present, false, a[..].into());
    assert!(default_device().is_host() && !machine.device.is_present(&a));
    let inner = Region::new(Some(machine.device), true);
    assert_eq!(default_device(), machine.device);
    inner.finish();
    assert!(default_device().is_host());
    end(disabled, Present, &mut a);
    assert_eq!(default_device(), machine.device);
}

#[test]
fn arrays_without_bytes_are_present_and_need_no_device() {
    let machine = Machine::new();
    let mut nothing = [[0u32; 0]; 5];
    let mut region = region("a", Present, &[]);
    region.enter("nothing", ToFrom, true, nothing[..].into());
    assert!(machine.device.is_present(&nothing) && machine.device.is_present::<u32>(&[]));
    region.exit_mut("nothing", ToFrom, true, (&mut nothing[..]).into());
    end(region, Present, &mut []);
    assert_eq!(machine.gpu.calls("open"), 0);
}

#[test]
fn overlap_and_mismatch_name_both_arrays() {
    let machine = Machine::new();
    let mut rows = [[7u32; 2]; 4];
    let mut outer = Region::new(None, true);
    outer.enter("rows", To, false, rows[..2].into());
    let flat = rows.as_flattened();
    assert_eq!(machine.read(&flat[1..4]), [7; 3]);
    assert_panics(&["`flat` partly overlaps `rows`"], || region("flat", To, flat));
    assert_panics(&["`rest`", "not present on cuda:0"], || region("rest", Present, &flat[4..]));

    let mut inner = Region::new(None, true);
    let floats: &[f32] = bytemuck::cast_slice(&flat[..4]);
    assert!(!machine.device.is_present(floats));
    assert_panics(&["`floats`", "`f32`", "`rows`", "`[u32; 2]`"], || {
        inner.enter("floats", To, false, floats.into());
    });
    let shifted = flat[1..3].as_chunks::<2>().0;
    assert_panics(&["don't match"], || inner.enter("shifted", To, false, shifted.into()));
    assert_panics(&["`update_host` partly overlaps `rows`"], || update_host(&mut rows));
}

#[test]
fn an_array_without_room_stays_on_the_host() {
    let machine = Machine::with(&[], |info| info.max_allocation = 512);
    let mut a = vec![1u32; 1000];
    for _ in 0..2 {
        let outer = region("a", ToFrom, &a);
        end(region("a", Present, &a), Present, &mut a);
        let inner = region("part", From, &a[..10]);
        machine.increment_array(updates(&mut a, 0..10));
        end(inner, From, &mut a[..10]);
        end(outer, ToFrom, &mut a);
    }
    assert_eq!(a[9..11], [3, 1]);
    let [warning] = &warnings()[..] else { panic!("not one warning") };
    assert_mentions(warning, &["omp: warning: `a`", "512 bytes", "stays on the host"]);
    assert_panics(&["not present"], || region("a", Present, &a));
}

#[test]
fn a_device_that_fails_costs_one_warning_unless_offload_is_mandatory() {
    for call in ["open", "allocate", "upload"] {
        let mut a = [1u32; 4];
        let machine = Machine::new();
        machine.gpu.fail_next(call);
        let outer = region("a", ToFrom, &a);
        end(region("a", From, &a), From, &mut a);
        assert!(!machine.device.is_present(&a));
        end(outer, ToFrom, &mut a);
        assert_eq!((a, warnings().len()), ([1; 4], 1));

        Machine::with(&[("OMP_TARGET_OFFLOAD", "mandatory")], |_| {}).gpu.fail_next(call);
        assert_panics(&[call, "cuda:0 (Mock)"], || region("a", ToFrom, &a));
    }
}
