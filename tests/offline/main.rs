//! The tests that need no model, no key and no data from outside the repository. They mirror the crates and modules.

mod support;

mod check;
mod eval;
mod quality;
mod released;
mod schema;

mod batch {
    mod batches;
    mod crash;
    mod jobs;
    mod resuming;
    mod splitting;
}

mod confidence {
    mod absence;
    mod cascade;
    mod reports;
    mod signals;
    mod votes;
}

mod decode {
    #[cfg(feature = "checked")]
    mod checked;
    mod conversions;
    mod doubtful;
    mod foreign;
    mod unions;
}

mod derive {
    mod agreement;
    mod attributes;
    mod hygiene;
}

mod ground {
    mod corpus;
    mod large;
    mod layouts;
    mod readings;
    mod spans;
    mod steering;
    mod values;
}

mod locate {
    mod corpus;
    mod reading;
    mod surroundings;
    mod wrappers;
}

mod providers {
    mod conformance;
    mod openai;
    mod probabilities;
    mod quirks;
    mod servers;
    mod setup;
}

mod recover {
    mod hooks;
    mod patches;
    mod positions;
    mod salvage;
    mod simulated;
    mod whole;
}

mod run {
    mod conversation;
    mod cost;
    mod extractor;
    mod fallbacks;
    mod options;
    mod research;
    mod stats;
    mod streaming;
    mod tools;
    mod tracing;
}

mod syntax {
    mod limits;
    mod mess;
    mod slips;
    mod xml;
}
