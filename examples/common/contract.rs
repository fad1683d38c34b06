//! The type that the contract examples extract.

use rust_decimal::Decimal;
use saidex::{Date, Extract, Issue};

/// A signed commercial agreement.
#[derive(Debug, Extract)]
#[extract(invariant(dates_in_order, on(effective_date, expiration_date)))]
pub struct FinancialContract {
    /// The agreement's own reference number.
    #[extract(grounded, trim, len = 3..)]
    contract_id: String,
    /// Its heading.
    #[extract(grounded, trim, len = 3..)]
    title: String,
    #[extract(len = 1..)]
    parties: Vec<Party>,
    /// The whole amount.
    #[extract(grounded, gt = 0)]
    total_value: Decimal,
    currency: Currency,
    /// When it takes effect.
    #[extract(grounded)]
    effective_date: Date,
    /// When it expires.
    #[extract(grounded)]
    expiration_date: Option<Date>,
    obligations: Vec<Obligation>,
}

#[derive(Debug, Extract)]
struct Party {
    /// The legal name.
    #[extract(grounded, trim, len = 2..)]
    name: String,
    #[extract(grounded, trim, len = 5..)]
    tax_id: String,
    /// What the agreement calls this party.
    role: String,
    party_type: PartyType,
}

#[derive(Debug, Extract)]
struct Obligation {
    /// What must be done.
    #[extract(trim, len = 5..)]
    description: String,
    #[extract(grounded)]
    due_date: Option<Date>,
    /// The penalty, in percent.
    #[extract(range = 0..=100)]
    penalty_rate_pct: Option<f64>,
}

#[derive(Debug, Extract)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Brl,
    Usd,
    Eur,
    Gbp,
}

#[derive(Debug, Extract)]
#[serde(rename_all = "lowercase")]
enum PartyType {
    Individual,
    Corporation,
    Government,
}

fn dates_in_order(contract: &FinancialContract) -> Result<(), Issue> {
    match contract.expiration_date {
        Some(end) if end < contract.effective_date => Err(Issue::new("the contract ends before it starts")),
        _ => Ok(()),
    }
}
