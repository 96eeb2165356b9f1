//! A tour of the `unsafe` code, under valgrind's memory checker.

use super::*;

/// It has padding, whose bytes have no value.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Padded {
    tag: u8,
    weight: u32,
}

#[derive(DeviceView)]
struct Graph {
    starts: Vec<usize>,
    edges: Vec<Padded>,
    #[omp(skip)]
    name: String,
}

#[declare_target]
impl Graph {
    fn weight(&self, node: usize) -> u32 {
        self.edges[self.starts[node]..self.starts[node + 1]].iter().map(|it| it.weight).sum()
    }
}

#[target]
fn weigh(graph: &Graph, nodes: &mut [Padded], bins: &mut [u32]) -> (f32, u32) {
    let (mut total, mut odd) = (0.0, 0);
    #[parallel_for(reduction(+: total, bins), thread_limit(4))]
    for node in 0..nodes.len() {
        let weight = graph.weight(node);
        nodes[node] = Padded { tag: node as u8, weight };
        bins[node % 3] += weight;
        total += weight as f32;
        #[atomic]
        odd += node as u32 % 2;
    }
    (total, odd)
}

/// Views of every kind, on absent and present data.
fn views(len: usize) {
    let edge = Padded { tag: 1, weight: 2 };
    let (starts, edges) = ((0..=len).collect(), vec![edge; len]);
    let graph = Graph { starts, edges, name: "ring".into() };
    let (mut nodes, mut bins, expected) =
        (vec![edge; len], vec![0; 3], (2.0 * len as f32, len as u32 / 2));
    assert_eq!(weigh(&graph, &mut nodes, &mut bins), expected);
    let (graph, mut nodes) = (omp::Resident::to(graph), Mapped::create(nodes));
    assert_eq!(weigh(graph.device(), nodes.device_mut(), &mut bins), expected);
    assert_eq!(
        weigh(graph.device(), &mut nodes.device_mut()[..1], &mut bins),
        (2.0, 0),
        "{}",
        graph.name
    );
    assert_eq!(nodes.host()[len - 1], Padded { tag: (len - 1) as u8, weight: 2 });
    assert_eq!(bins.iter().sum::<u32>(), 4 * len as u32 + 2);
}

/// Copies of every kind, and a fault.
#[target]
fn copies() {
    let (mut values, mut large) = (Mapped::to(vec![4; 33]), vec![1u8; (4 << 20) + 3]);
    #[target_data(map(tofrom: large[1..]))]
    {
        values.host_mut()[32] = 8;
        divide(&mut values.device_mut()[1..], 2);
        omp::update_host_during(&mut values.device_mut()[30..], || {
            omp::update_device_nowait(&large[5..9])
        });
    }
    assert_eq!((&values[30..], large[4 << 20]), (&[2, 2, 4][..], 1));
    assert_panics(DIVISION, || (divide(values.device_mut(), 0), taskwait()));
    let (device, mut owner, mut guest) = (omp::default_device(), Mapped::to(vec![6; 5]), [0; 5]);
    let memory = device.pointer_mut(owner.device_mut()).unwrap();
    // SAFETY: `owner` keeps five values there, and is not used meanwhile.
    unsafe { device.associate(&mut guest, memory, |guest| divide(guest, 3)) };
    assert_eq!(owner.host(), [2; 5]);
}

/// The team, with elements that own memory, and a panic on a worker.
#[parallel]
fn spell(words: &mut [String], fatal: usize) -> usize {
    let mut letters = 0;
    #[parallel_for(reduction(+: letters), schedule(static), num_threads(3))]
    for i in 0..words.len() {
        assert!(i != fatal, "unspeakable");
        words[i] = i.to_string();
        letters += words[i].len();
    }
    letters
}

/// A scan that is long enough for two passes.
#[parallel]
fn number(numbers: &mut [u32]) {
    let mut next = 0;
    #[parallel_for(scan(+: next), num_threads(3))]
    for number in numbers.iter_mut() {
        *number = next;
        next += 1;
    }
}

/// With `OMP_TEST_CASE` set, this takes the tour on the default device.
#[test]
fn no_bad_access_no_undefined_value_and_no_leak() {
    let Some(case) = tools::in_child() else {
        let Some(valgrind) = tools::require("valgrind") else { return };
        let mut all = on_stand_ins("device");
        // Loops on present data then fall back, through staging copies.
        all.iter_mut().for_each(|command| _ = tools::inject(command, "launch:3"));
        for model in all.iter().chain([&on_host("host")]) {
            let mut command = tools::with_environment_of(model, &valgrind);
            command.args([
                "--quiet",
                "--error-exitcode=99",
                "--fair-sched=yes",
                "--leak-check=full",
            ]);
            command.args(["--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"]);
            command.env_remove("LD_AUDIT").env("OMP_NUM_THREADS", "3");
            let printed = tools::passes(command.arg(model.get_program()).args(model.get_args()));
            assert_eq!(printed.contains("using the host instead"), !printed.contains("on host"));
        }
        return;
    };
    views(if case == "host" { 3001 } else { 37 });
    copies();
    if case == "host" {
        let (mut words, mut numbers) = (vec![String::from("word"); 100], vec![0; 40_001]);
        assert_panics(&["unspeakable"], || spell(&mut words, 77));
        assert_eq!(spell(&mut words, 100), 190);
        number(&mut numbers);
        assert_eq!(numbers[40_000], 40_000);
    }
    println!("{} loops ran on {}", launches(), omp::default_device());
    assert!(launches() >= 5);
}
