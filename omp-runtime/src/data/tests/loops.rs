use super::*;

#[test]
fn only_the_touched_part_goes_up_and_the_written_part_back() {
    let machine = Machine::new();
    let mut a: Vec<u32> = (0..100).collect();
    let mut array = updates(&mut a, 43..45);
    array.footprint.touched = 41..51;
    machine.increment_array(array);
    assert_eq!((&a[42..46], machine.traffic()), (&[42, 44, 45, 45][..], (40, 8)));

    let output = overwrites(&mut a, 1..2);
    machine.launch([output], |[a]| machine.gpu.set(a, 1, 9));
    assert_eq!((&a[..3], machine.traffic()), (&[0, 9, 2][..], (40, 12)));
}

#[test]
fn a_part_keeps_its_alignment_and_is_never_entered() {
    let machine = Machine::new();
    let a = [1u32; 20];
    for start in 0..8 {
        machine.launch([reads(&a, start..20)], |[pointer]| {
            assert_eq!(pointer.offset.rem_euclid(16) as usize, a.as_ptr().addr() % 16);
            assert!(!machine.device.is_present(&a[start..]));
        });
    }
}

#[test]
fn overlapping_inputs_are_uploaded_once() {
    let machine = Machine::new();
    let a: Vec<u32> = (0..100).collect();
    let arrays = [
        reads(&a[10..], 0..20),
        reads(&a, 0..20),
        reads(&a, 0..20),
        reads(&a, 12..14),
        reads(&a, 90..100),
        reads(&a, 0..0),
        reads(&[], 0..0),
    ];
    machine.launch(arrays, |pointers| {
        for (array, index, value) in [(0, 19, 29), (1, 0, 0), (2, 19, 19), (3, 13, 13), (4, 90, 90)]
        {
            assert_eq!(machine.gpu.get(pointers[array], index), value);
        }
        // An untouched array still gets a live allocation.
        machine.gpu.get(pointers[5], 0);
    });
    assert_eq!(machine.traffic(), (4 * 40, 0));
}

#[test]
fn partial_overlap_is_not_a_device_failure() {
    let machine = Machine::new();
    let a = [5u32; 6];
    let _region = region("part", To, &a[..4]);
    let error = machine.refusal(reads(&a, 3..5));
    assert_mentions(&error.to_string(), &["`input` partly overlaps `part`"]);
    assert!(!error.is_device_failure());
}

#[test]
fn a_device_failure_changes_nothing() {
    let machine = Machine::new();
    let (mut a, b) = ([5u32; 4], [1u32; 4]);
    let _region = region("a", To, &a);
    machine.gpu.fail_next("upload");
    let mut arrays = [updates(&mut a, 0..4), reads(&b, 0..4)];
    let error = LoopMapping::new(machine.open(), &mut arrays).err().unwrap();
    assert!(error.is_device_failure());
    assert_mentions(&error.to_string(), &["`input` can't be mapped"]);
    drop(arrays);
    assert_eq!(machine.read(&a), [5; 4]);
}

#[test]
fn a_fault_copies_no_stale_memory_to_the_host() {
    let machine = Machine::new();
    let (mut absent, mut present) = ([5u32; 4], Mapped::to(vec![5u32; 4]));
    let mut arrays = [overwrites(&mut absent, 0..4), updates(present.device_mut(), 0..4)];
    let mapping = LoopMapping::new(machine.open(), &mut arrays).unwrap();
    assert!(mapping.writes_present());
    mapping.pointers().for_each(|array| machine.gpu.set(array, 0, 9));
    mapping.finish_in_place();
    drop(arrays);
    assert_eq!((absent, present.host()), ([5; 4], &[9, 5, 5, 5][..]));
}

#[test]
fn a_snapshot_undoes_a_launch() {
    let machine = Machine::new();
    let mut a = Mapped::to(vec![1u32, 2, 3, 4]);
    let mut arrays = [updates(&mut a.device_mut()[1..], 1..3)];
    let mapping = LoopMapping::new(machine.open(), &mut arrays).unwrap();
    let snapshot = mapping.snapshot().unwrap();
    mapping.pointers().for_each(|a| (1..3).for_each(|i| machine.gpu.set(a, i, 9)));
    snapshot.restore().unwrap();
    drop(mapping);
    drop(arrays);
    assert_eq!((machine.read(a.device()), machine.traffic()), (vec![1, 2, 3, 4], (16, 0)));
}

#[test]
fn the_checking_device_keeps_present_data_coherent() {
    let machine = Machine::new();
    let mut a = [10u32; 6];
    let region = region("a", ToFrom, &a[1..4]);
    machine.increment(&mut a[1..4]);

    let (open, extent) = (machine.open(), HostSlice::from(&a[..]).extent());
    assert!(open.holds_part_of(extent) && !open.holds_part_of(extent.section(&(4..6))));
    let mut staging = a;
    open.download_to_staging("a", extent, (&mut staging[..]).into()).unwrap();
    assert_eq!(staging, [10, 11, 11, 11, 10, 10]);
    staging.iter_mut().for_each(|value| *value *= 2);
    open.upload_from_staging("a", &mut (&mut a[..]).into(), staging[..].into(), &(2..5)).unwrap();
    assert_eq!(a, [10, 10, 10, 10, 20, 10]);
    end(region, ToFrom, &mut a[1..4]);
    assert_eq!(a, [10, 11, 22, 22, 20, 10]);
}
