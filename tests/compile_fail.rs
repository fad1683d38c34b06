//! Each mistake in using the derive is one compile error, on the token at fault.

#[test]
#[ignore = "the expected messages are those of Rust 1.100; .ci/run includes it"]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
