//! Pins the messages of the programs that must not compile.

#[test]
fn refused_programs_say_what_to_write_instead() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
