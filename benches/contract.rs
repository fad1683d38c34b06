//! The type of the benchmark replies in `data/`.

use saidex::{Extract, Issue};
use serde::Deserialize;

#[derive(Debug, PartialEq, Extract, Deserialize)]
#[extract(invariant(dates_in_order, on(expiration_date)))]
pub struct Contract {
    /// Unique contract identifier
    pub contract_id: String,
    /// Contract title
    pub title: String,
    /// Signing parties
    pub parties: Vec<Party>,
    /// Total value, greater than 0
    #[extract(gt = 0)]
    pub total_value: f64,
    /// Currency code
    pub currency: Currency,
    /// Start date, YYYY-MM-DD
    pub effective_date: String,
    /// End date, YYYY-MM-DD
    pub expiration_date: Option<String>,
    /// Contractual obligations
    pub obligations: Vec<Obligation>,
}

#[derive(Debug, PartialEq, Extract, Deserialize)]
pub struct Party {
    /// Legal name
    pub name: String,
    /// Tax identifier
    pub tax_id: String,
    /// Role in the contract
    pub role: String,
    /// Kind of entity
    pub party_type: PartyType,
}

#[derive(Debug, PartialEq, Extract, Deserialize)]
pub struct Obligation {
    /// What must be done
    pub description: String,
    /// Penalty rate in percent
    pub penalty_rate_pct: Option<f64>,
}

#[derive(Debug, PartialEq, Extract, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
    Brl,
}

#[derive(Debug, PartialEq, Extract, Deserialize)]
pub enum PartyType {
    Company,
    Individual,
    Government,
}

fn dates_in_order(contract: &Contract) -> Result<(), Issue> {
    match &contract.expiration_date {
        Some(end) if *end < contract.effective_date => Err(Issue::new("the contract ends before it starts")),
        _ => Ok(()),
    }
}
