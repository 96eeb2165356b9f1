//! `OMP_INFO`.

use super::*;

/// The lines of the log, without the device's name.
fn log(command: &mut Command) -> Vec<String> {
    let shorten = |line: String| match (line.split_once("cuda:0 ("), line.rsplit_once(')')) {
        (Some((start, _)), Some((_, end))) => format!("{start}cuda{end}"),
        _ => line,
    };
    messages(command).into_iter().map(shorten).collect()
}

#[target]
fn program() {
    let mut values = vec![1; 10];
    #[target_data(map(tofrom: values))]
    {
        #[target_data(map(to: values[..5]))]
        {
            add(&mut values[..5], &[1; 5]);
        }
        update_host(&mut values[..2]);
    }
}

#[test]
fn each_mapping_copy_and_launch_has_a_line() {
    if tools::in_child().is_some() {
        return program();
    }
    let (outer, inner, looped) = (place!("map(tofrom:"), place!("map(to:"), place_of_add());
    let expected = [
        format!("{outer}: map `values` on cuda: 40 bytes, reference count 1"),
        format!("{outer}: copy `values` to cuda: 40 bytes"),
        format!("{inner}: map `values[..5]` on cuda: 20 bytes, reference count 2"),
        format!("{looped}: compile the loop in add for cuda"),
        format!("{looped}: find `to` on cuda: 20 bytes, reference count 2"),
        format!("{looped}: map `from` on cuda: 20 bytes, reference count 1"),
        format!("{looped}: copy `from` to cuda: 20 bytes"),
        format!("{looped}: launch the loop in add on cuda: 5 iterations"),
        format!("{looped}: unmap `from` on cuda: 20 bytes, reference count 0"),
        format!("{inner}: unmap `values[..5]` on cuda: 20 bytes, reference count 1"),
        format!("{}: copy `values` from cuda: 8 bytes", place!("update_host(")),
        format!("{outer}: copy `values` from cuda: 40 bytes"),
        format!("{outer}: unmap `values` on cuda: 40 bytes, reference count 0"),
    ];
    assert_eq!(log(&mut on_cuda("OMP_INFO", "1")), expected.map(|line| format!("info: {line}")));
}

#[test]
#[parallel]
fn each_host_loop_has_a_line() {
    if tools::in_child().is_some() {
        (0..3).for_each(|_| program());
        #[parallel_for]
        for _ in 0..7 {}
        return;
    }
    let log = log(&mut on_host("OMP_INFO", " On "));
    let count = |text: &str| log.iter().filter(|line| line.contains(text)).count();
    assert_eq!(count("map `values` on host: 40 bytes, used in place"), 3);
    assert_eq!(count("launch the loop in add on host: 5 iterations"), 3);
    assert_mentions(log.last().unwrap(), &[place!("for _ in 0..7"), "on host: 7 iterations"]);
}

#[test]
fn a_fallback_has_a_line() {
    if tools::in_child().is_some() {
        return add(&mut [1; 5], &[1; 5]);
    }
    let log = messages(tools::inject(&mut on_cuda("OMP_INFO", "1"), "launch"));
    assert!(log.iter().any(|line| line.contains("fall back to the host: the loop at")), "{log:#?}");
    assert_mentions(log.last().unwrap(), &["launch the loop in add on host"]);
}

#[test]
fn values_follow_the_rules_of_all_settings() {
    if tools::in_child().is_some() {
        return program();
    }
    for (variable, off) in [("OMP_INFO", "0"), ("OMP_PROFILE", " OFF "), ("OMP_CHECK", "")] {
        assert_eq!(messages(&mut on_host(variable, off)), [""; 0]);
        let printed = tools::fails(&mut on_host(variable, "Loud"));
        assert_mentions(printed, &[&format!("{variable}=\"Loud\" is not valid: use 1")]);
    }
}
