#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| saidex_fuzz::read(data, saidex::Strategy::Xml));
