use super::*;

#[test]
fn an_inline_array_stays_present_when_its_owner_moves() {
    let machine = Machine::new();
    let mut moved = vec![Resident::to([1u32; 4])];
    machine.increment(moved[0].device_mut());
    assert_eq!(*moved[0], [2; 4]);
    assert!(machine.device.is_present(&*moved[0]));
    assert_eq!(Resident::into_inner(moved.remove(0)), [2; 4]);
    assert_eq!(machine.traffic(), (16, 16));
}

#[test]
fn it_follows_an_array_that_is_resized() {
    let machine = Machine::new();
    let mut values = Resident::to(vec![1u32; 4]);
    machine.increment(values.device_mut());
    values.resize(1000, 7);
    assert!(machine.device.is_present(values.device()));
    machine.increment(values.device_mut());
    assert_eq!(Resident::into_inner(values)[3..5], [3, 8]);
}

#[test]
fn leaving_loses_no_results_silently() {
    let machine = Machine::new();
    let mut values = Resident::to(std::sync::Arc::<[u32]>::from([1; 4]));
    machine.increment(std::sync::Arc::get_mut(values.device_mut()).unwrap());
    assert_panics(&["`Resident` made at", "update_host"], || Resident::into_inner(values));
}

#[test]
fn a_forgotten_guard_never_writes_to_the_host() {
    let machine = Machine::new();
    let mut values = [1u32; 4];
    let mut guard = Resident::to(&mut values);
    machine.increment(*guard.device_mut());
    std::mem::forget(guard);
    crate::taskwait();
    assert!(machine.device.is_present(&values));
    assert_eq!((values, machine.traffic()), ([1; 4], (16, 0)));
}
