#![no_main]

#[path = "../../tests/support/exercise.rs"]
#[expect(dead_code, reason = "each target uses its own part")]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::entities(bytes);
});
