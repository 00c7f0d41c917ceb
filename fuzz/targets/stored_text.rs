#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| readygate::fuzzing::stored_text(bytes));
