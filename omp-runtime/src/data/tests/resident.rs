use super::*;

#[test]
fn an_inline_array_stays_present_when_its_owner_moves() {
    let machine = Machine::new();
    let mut moved = vec![Resident::to([1u32; 4])];
    machine.increment(&mut *moved[0]);
    update_host(&mut *moved[0]);
    assert_eq!(Resident::into_inner(moved.remove(0)), [2; 4]);
    assert_eq!(machine.traffic(), (16, 16));
}

#[test]
fn leaving_loses_no_results_silently() {
    let machine = Machine::new();
    let mut values = Resident::to(vec![1u32; 4]);
    machine.increment(&mut values);
    let _ = Resident::into_inner(Resident::to(&*values));
    update_host(&mut values[1..]);
    assert_panics(&["`Resident` made at", "update_host"], || Resident::into_inner(values));

    let mut values = Resident::to(vec![1u32; 4]);
    values.pop();
    assert_panics(&["resized or moved"], || Resident::into_inner(values));
}

#[test]
fn a_forgotten_guard_never_writes_to_the_host() {
    let machine = Machine::new();
    let mut values = [1u32; 4];
    let mut guard = Resident::to(&mut values);
    machine.increment(*guard);
    std::mem::forget(guard);
    crate::taskwait();
    assert!(machine.device.is_present(&values));
    assert_eq!((values, machine.traffic()), ([1; 4], (16, 0)));
}
