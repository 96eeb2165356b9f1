//! `cargo omp report`.

use super::*;

/// The entries of a report for one function, in order.
fn loops<'a>(report: &'a Value, function: &str) -> Vec<&'a Value> {
    list(&report["loops"]).iter().filter(|entry| entry["function"] == function).collect()
}

/// Some keys of each object in an array, as `a b, a b`.
fn digest(objects: &Value, keys: &[&str]) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let row =
        |object: &Value| keys.iter().map(|key| text(&object[key])).collect::<Vec<_>>().join(" ");
    list(objects).iter().map(row).collect::<Vec<_>>().join(", ")
}

#[test]
fn loops_are_reported() {
    let fixture = Fixture::new();
    let [text, progress] = streams(&mut fixture.omp("report --bin app"));
    assert!(MANUAL.contains(MAIN) && MANUAL.contains(&text), "the manual lacks:\n{text}");
    tools::assert_mentions(progress, &["Inspecting app"]);
    assert_eq!(streams(&mut fixture.omp("report --bin app --quiet")), [text, String::new()]);

    let report = json(&mut fixture.omp("report -p app --bin forms"));
    transfers_follow_use_and_clauses(&report);
    checks_are_those_of_the_optimized_kernel(&report);
    reductions_and_shapes_are_told(&report);

    let library = json(&mut fixture.omp("report --lib"));
    assert_eq!(
        digest(&library["loops"], &["file", "line"]),
        format!("{ODD_FILE} 20, {ODD_FILE} 28")
    );
    tools::assert_mentions(&library["loops"][1]["note"], &["nothing that was built calls it"]);

    fixture.write("src/main.rs", "fn main() { let _: u8 = \"text\"; }");
    tools::assert_mentions(
        tools::fails(&mut fixture.omp("report --bin app")),
        &["mismatched types"],
    );
    fixture.write("src/main.rs", "fn main() { panic!() }");
    tools::assert_mentions(stdout(&mut fixture.omp("report --bin app")), &["no marked loop"]);
}

fn transfers_follow_use_and_clauses(report: &Value) {
    let data =
        |function, at: usize| digest(&loops(report, function)[at]["data"], &["name", "transfer"]);
    assert_eq!(data("partial", 0), "sized none, evens out_and_maybe_in, mapped out, some in_out");
    assert_eq!(data("größen", 0), "to out, table.values in, table.unused none, table.offset value");
    assert_eq!(data("smooth", 0), "u present, next present");
    tools::assert_mentions(&loops(report, "smooth")[0]["data"], &["`map(alloc: next)` at line 27"]);
    assert_eq!([data("elsewhere", 0), data("elsewhere", 1)], ["a in_out", "b in_out"]);
    tools::assert_mentions(
        &loops(report, "elsewhere")[0]["data"],
        &["unless", "`map(to: a[..1])`"],
    );
    assert_eq!(data("lengths", 0), "words none, to none");

    let types =
        loops(report, "scale").into_iter().map(|it| digest(&it["data"], &["type", "transfer"]));
    let types: Vec<_> = types.collect();
    assert_eq!(types.first().unwrap(), "[f32] in_out, f32 value");
    assert_eq!(types.last().unwrap(), "[i64] in_out, i64 value");
}

fn checks_are_those_of_the_optimized_kernel(report: &Value) {
    let checks =
        |function, kind| digest(&loops(report, function)[0]["checks"][kind], &["text", "line"]);
    assert_eq!(checks("rows", "remaining"), "grid[i][column] 57");
    assert_eq!(checks("partial", "remaining"), "");
    assert_eq!(checks("partial", "hoisted"), "evens[2 * i] 44, mapped[i] 45, some[i] 47");
    assert_eq!(checks("größen", "remaining"), "self.values[at] ^ self.offset 13");
    let integers = loops(report, "scale").pop().unwrap();
    tools::assert_mentions(&integers["checks"]["others"], &["attempt to multiply with overflow"]);
}

fn reductions_and_shapes_are_told(report: &Value) {
    let [reduced, scanned, serial] = loops(report, "tally")[..] else { panic!("{report}") };
    let reductions =
        |entry: &Value| digest(&entry["reductions"], &["variable", "operator", "scan", "array"]);
    assert_eq!(reductions(reduced), "widest combine false false, counts + false true");
    assert_eq!(reductions(scanned), "running + true false");
    assert_eq!(scanned["shape"]["kernels"], 3);
    assert_eq!(serial["shape"]["summary"], "one thread");

    let [teams] = loops(report, "row_sums")[..] else { panic!("{report}") };
    assert_eq!(
        [&teams["shape"]["threads_per_team"], &teams["shape"]["iterations_per_team"]],
        [32, 1]
    );
    let host = loops(report, "lengths")[0];
    assert!(host["host_only"] == true && host["clauses"][0] == "schedule(dynamic, 8)", "{host}");
}

#[test]
fn a_program_that_links_std_dynamically_is_reported() {
    let fixture = Fixture::new();
    let manifest = fs::read_to_string(fixture.folder.path().join("Cargo.toml")).unwrap();
    let dependencies = "[dependencies]\nshared = { path = \"shared\" }\n";
    fixture.write("Cargo.toml", &manifest.replace("[dependencies]\n", dependencies));
    let package = "[package]\nname = \"shared\"\nedition = \"2024\"\n";
    fixture.write("shared/Cargo.toml", &format!("{package}[lib]\ncrate-type = [\"dylib\"]\n"));
    fixture.write("shared/src/lib.rs", "pub fn linked() {}");
    fixture.write("src/main.rs", &MAIN.replace("fn main() {", "fn main() { shared::linked();"));
    let report = json(fixture.omp("report --bin app").env_remove("LD_LIBRARY_PATH"));
    assert_eq!(digest(&loops(&report, "vec_mult")[0]["data"], &["type"]), "[f32], [f32], [f32]");
}
