//! The benchmark's type, for the peers.

use rstructor::Instructor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! derived {
    ($($item:item)*) => {$(#[derive(Deserialize, Serialize, Instructor, JsonSchema)] $item)*};
}

derived! {
    pub struct Contract {
        contract_id: String,
        title: String,
        parties: Vec<Party>,
        total_value: f64,
        currency: Currency,
        effective_date: String,
        expiration_date: Option<String>,
        obligations: Vec<Obligation>,
    }
    struct Party { name: String, tax_id: String, role: String, party_type: PartyType }
    struct Obligation { description: String, penalty_rate_pct: Option<f64> }
    #[serde(rename_all = "UPPERCASE")]
    enum Currency { Usd, Eur, Gbp, Brl }
    enum PartyType { Company, Individual, Government }
}
