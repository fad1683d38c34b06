//! Choosing the next token, and saying how likely it was.

use llguidance::toktrie::SimpleVob;
use saidex_core::provider::Sampling;

/// A token whose logit is this far below the best has less than one chance in a billion.
const NEGLIGIBLE: f32 = 21.0;

/// How many of the likeliest tokens are on record beside the one chosen, and how likely each must be.
const ALTERNATIVES: usize = 4;
const MIN_ALTERNATIVE: f32 = 1e-4;

/// The tokens that may come next, each with its logit less the highest.
pub(super) struct Distribution {
    candidates: Vec<(u32, f32)>,
    total: f32,
}

impl Distribution {
    /// None if no token is allowed, or the logits are no numbers.
    pub fn new(logits: &[f32], allowed: Option<&SimpleVob>) -> Option<Self> {
        let all = (0..).zip(logits.iter().copied());
        let mut candidates = Vec::from_iter(all.filter(|(token, _)| allowed.is_none_or(|set| set.is_allowed(*token))));
        let highest = candidates.iter().map(|(_, logit)| *logit).reduce(f32::max).filter(|logit| logit.is_finite())?;
        candidates.iter_mut().for_each(|(_, logit)| *logit -= highest);
        let likely = candidates.iter().filter(|(_, logit)| *logit > -NEGLIGIBLE);
        let total = likely.map(|(_, logit)| f64::from(logit.exp())).sum::<f64>() as f32;
        Some(Self { candidates, total })
    }

    pub fn probability(&self, token: u32) -> f32 {
        let found = self.candidates.binary_search_by_key(&token, |(token, _)| *token);
        found.map_or(0.0, |index| self.candidates[index].1.exp() / self.total)
    }

    /// The few likeliest tokens with their probabilities, the likeliest first.
    pub fn likeliest(&self) -> Vec<(u32, f32)> {
        let least = (MIN_ALTERNATIVE * self.total).ln();
        let mut likely = Vec::from_iter(self.candidates.iter().filter(|(_, logit)| *logit > least));
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));
        likely.into_iter().take(ALTERNATIVES + 1).map(|(token, logit)| (*token, logit.exp() / self.total)).collect()
    }

    /// The same, without the token that was chosen.
    pub fn alternatives(&self, chosen: u32) -> Vec<(u32, f32)> {
        self.likeliest().into_iter().filter(|(token, _)| *token != chosen).take(ALTERNATIVES).collect()
    }
}

/// Picks tokens: the likeliest, unless a temperature is set.
pub(super) struct Sampler {
    temperature: f32,
    top_p: f32,
    random: fastrand::Rng,
}

impl Sampler {
    pub fn new(sampling: &Sampling) -> Self {
        let random =
            sampling.seed.map_or_else(fastrand::Rng::new, |seed| fastrand::Rng::with_seed(seed.cast_unsigned()));
        Self {
            temperature: sampling.temperature.unwrap_or(0.0) as f32,
            top_p: sampling.top_p.unwrap_or(1.0) as f32,
            random,
        }
    }

    pub fn pick(&mut self, Distribution { candidates, .. }: &Distribution) -> u32 {
        let best = candidates.iter().find(|(_, logit)| *logit == 0.0).map_or(0, |(token, _)| *token);
        if self.temperature == 0.0 {
            return best;
        }
        let scaled = candidates.iter().map(|&(token, logit)| (token, logit / self.temperature));
        let mut weights =
            Vec::from_iter(scaled.filter(|(_, logit)| *logit > -NEGLIGIBLE).map(|(token, logit)| (token, logit.exp())));
        weights.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        // Drawing from the first `top_p` of the mass is drawing from the nucleus.
        let mut left = self.random.f32() * self.top_p * weights.iter().map(|(_, weight)| weight).sum::<f32>();
        let is_drawn = |(_, weight): &&(u32, f32)| {
            left -= weight;
            left <= 0.0
        };
        weights.iter().find(is_drawn).map_or(best, |(token, _)| *token)
    }
}
