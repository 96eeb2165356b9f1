//! Sizes at both ends. Each works, or is refused with its limit.

use super::*;

#[target]
fn every_construct(values: &mut [u32]) -> (u32, u32, [u32; 2]) {
    let (mut running, mut count, mut bins) = (10, 0, [5; 2]);
    #[target_data(map(tofrom: values))]
    {
        update_device(values);
        #[parallel_for(scan(+: running), reduction(+: bins), thread_limit(8))]
        for value in values.iter_mut() {
            bins[*value as usize % 2] += 1;
            running += *value;
            *value = running;
        }
        #[parallel_for(collapse(2), thread_limit(8))]
        for _ in 0..values.len() {
            for _ in 0..values.len() {
                #[atomic]
                count += 1;
            }
        }
        update_host(values);
    }
    (running, count, bins)
}

#[test]
fn no_element_and_one() {
    check_everywhere(|| {
        for (len, expected) in [(0, (10, 0, [5, 5])), (1, (13, 1, [5, 6]))] {
            let (mut absent, mut present) = (vec![3; len], Mapped::to(vec![3; len]));
            assert_eq!(
                [every_construct(&mut absent), every_construct(present.device_mut())],
                [expected; 2]
            );
            add(present.device_mut(), &absent);
            add(&mut absent, present.device());
            assert_eq!([sum(&absent), sum(present.device())], [39 * len as u32, 26 * len as u32]);
            assert_eq!((absent, present.into_vec()), (vec![39; len], vec![26; len]));
        }
        assert_eq!(launches(), 16);
    });
}

/// Few of its pages are ever touched.
const HUGE: usize = (4 << 30) + 4096;

#[target]
fn mark(bytes: &mut [u8], first: usize, step: usize) -> usize {
    let mut last = 0;
    #[parallel_for(reduction(max: last), thread_limit(8))]
    for i in (first..bytes.len()).step_by(step) {
        bytes[i] += (i >> 30) as u8 + 1;
        last = last.max(i);
    }
    last
}

#[test]
#[target]
fn a_part_of_an_array_past_4_gib() {
    if tools::in_child().is_none() {
        return everywhere("").for_each(|mut command| assert_silent(&mut command));
    }
    let (mut bytes, first) = (vec![0; HUGE], (4 << 30) - 2);
    assert_eq!(mark(&mut bytes, first, 1), HUGE - 1);
    #[target_data(map(tofrom: bytes[first..]))]
    {
        mark(&mut bytes, first, 2);
    }
    assert_eq!((&bytes[first - 1..][..5], bytes[0]), (&[0, 8, 4, 10, 5][..], 0));
    assert!(omp::default_device().stats().bytes_to_device < 10_000 && launches() == 2);
}

/// With `OMP_TEST_CASE=fits`, this runs on a default device that has the room.
#[test]
fn all_of_an_array_past_4_gib() {
    const LIMIT: &[&str] = &["`bytes`", "more than the device allows in one allocation ("];
    let Some(case) = tools::in_child() else {
        assert_silent(&mut on_host("fits"));
        for (case, policy) in [("falls back", "default"), ("is refused", "mandatory")] {
            for mut command in on_offload_devices(case) {
                let printed = tools::passes(command.env("OMP_TARGET_OFFLOAD", policy));
                assert_mentions(printed, LIMIT);
            }
        }
        return;
    };
    let mut bytes = vec![0; HUGE];
    match omp::catch(|| mark(&mut bytes, 7, 1 << 30)) {
        Ok(last) => {
            assert_eq!([0, 1, 2, 3, 4].map(|gib| bytes[(gib << 30) + 7]), [1, 2, 3, 4, 5]);
            assert_eq!((last, launches() == 1), ((4 << 30) + 7, case == "fits"));
        }
        Err(error) => {
            assert_eq!((error.kind(), &*case), (ErrorKind::OutOfMemory, "is refused"));
            println!("{error}");
        }
    }
}

#[test]
fn more_data_than_the_device_holds() {
    const QUARTER: usize = 1 << 20;
    const LIMIT: &[&str] = &["no room for", "it has 15728640 in all", "data takes 125"];
    let Some(policy) = tools::in_child() else {
        for policy in ["default", "mandatory"] {
            for mut command in on_stand_ins(policy) {
                command.env("OMP_STAND_IN_MEMORY", "15").env("OMP_TARGET_OFFLOAD", policy);
                assert_mentions(tools::passes(&mut command), LIMIT);
            }
        }
        return;
    };
    let mut arrays = Vec::new();
    let filled = omp::catch(|| (1..=6).for_each(|n| arrays.push(Mapped::to(vec![n; QUARTER]))));
    if let Err(error) = filled {
        assert_eq!(
            (error.kind(), arrays.len(), &*policy),
            (ErrorKind::OutOfMemory, 3, "mandatory")
        );
        println!("{error}");
    }
    let (first, rest) = arrays.split_first_mut().unwrap();
    for other in rest {
        add(&mut first[..9], other);
        add(&mut other[..9], first);
    }
    let (total, last) = if policy == "default" { (21, 27) } else { (6, 9) };
    assert_eq!([arrays[0].host()[8], arrays.last_mut().unwrap().host()[8]], [total, last]);
    arrays.clear();
    assert!(omp::default_device().is_present(&Mapped::to(vec![0u32; 3 * QUARTER])));
}

macro_rules! pairs {
    ($($to:ident $from:ident)*) => {
        #[target]
        fn add_pairs(arrays: [&mut [u32]; 40]) {
            let [$($to, $from),*] = arrays;
            #[parallel_for(thread_limit(8))]
            for i in 0..10 {
                $($to[i] += $from[i];)*
            }
        }
    };
}

pairs!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
    c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9);

#[test]
fn forty_arrays_in_one_loop() {
    check_everywhere(|| {
        let mut absent: Vec<_> = (0..21).map(|n| vec![n; 10]).collect();
        let mut present: Vec<_> = (21..40).map(|n| Mapped::to(vec![n; 10])).collect();
        let all = absent
            .iter_mut()
            .map(|it| &mut it[..])
            .chain(present.iter_mut().map(Mapped::device_mut));
        add_pairs(all.collect::<Vec<_>>().try_into().unwrap());
        for (n, array) in
            (0..).zip(absent.into_iter().chain(present.into_iter().map(Mapped::into_vec)))
        {
            assert_eq!(array, [if n % 2 == 0 { 2 * n + 1 } else { n }; 10]);
        }
        assert_eq!(launches(), 1);
    });
}

/// It is passed number by number, where a larger one would travel as an array.
#[derive(Clone, Copy, DeviceCopy)]
struct Small([u8; 127]);

#[test]
#[target]
fn more_numbers_than_a_kernel_takes() {
    if tools::in_child().is_none() {
        let limit = ["captures", "and the limit is 480", "using the host"];
        return on_offload_devices("").for_each(|mut it| tools::assert_warns_once(&mut it, &limit));
    }
    let ([a, b, c, d], mut total) = ([Small([2; 127]); 4], 0);
    #[parallel_for(reduction(+: total))]
    for i in 0..127 {
        for Small(numbers) in [a, b, c, d] {
            total += u32::from(numbers[i]);
        }
    }
    assert_eq!(total, 4 * 127 * 2);
}
