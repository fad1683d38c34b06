//! An answer that cites its passages, and can say that it has none.

use saidex::{Citation, Context, Extract, Extractor, Provider};
use serde::Serialize;

/// The most confidence that an answer with a made-up citation may keep.
pub const CAPPED_CONFIDENCE: f64 = 0.3;

#[derive(Debug, PartialEq, Extract, Serialize)]
#[extract(refusal = Self::refusal)]
pub struct ResearchAnswer {
    /// The answer to the question.
    pub text: String,
    #[extract(grounded(flag))]
    pub citations: Vec<Citation>,
    #[extract(range = 0..=1)]
    pub confidence: f64,
    /// True if the documents leave doubt.
    pub needs_human_review: bool,
}

impl ResearchAnswer {
    pub fn refusal() -> Self {
        let text = "The passages do not support an answer.".into();
        Self { text, citations: Vec::new(), confidence: 0.0, needs_human_review: true }
    }

    fn strip_made_up_citations(&mut self, context: &Context) {
        let cited = self.citations.len();
        self.citations.retain(|citation| citation.is_supported(context));
        if self.citations.len() < cited {
            self.confidence = self.confidence.min(CAPPED_CONFIDENCE);
            self.needs_human_review = true;
        }
    }
}

pub fn researcher(client: &(impl Provider + Clone)) -> Extractor<ResearchAnswer> {
    ResearchAnswer::extractor(client).attempts(2).review(ResearchAnswer::strip_made_up_citations)
}
