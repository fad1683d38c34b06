use llguidance::toktrie::SimpleVob;
use saidex_core::provider::Sampling;

/// Picks tokens: the likeliest, unless a temperature is set.
pub(crate) struct Sampler {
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

    pub fn pick(&mut self, logits: &[f32], allowed: Option<&SimpleVob>) -> Option<u32> {
        let candidates = || {
            (0..)
                .zip(logits.iter().copied())
                .filter(|(token, _)| allowed.is_none_or(|allowed| allowed.is_allowed(*token)))
        };
        let (best, highest) = candidates().max_by(|a, b| a.1.total_cmp(&b.1))?;
        if self.temperature == 0.0 {
            return Some(best);
        }
        let mut weights: Vec<_> =
            candidates().map(|(token, logit)| (token, ((logit - highest) / self.temperature).exp())).collect();
        weights.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        // Drawing from the first `top_p` of the mass is drawing from the nucleus.
        let mut left = self.random.f32() * self.top_p * weights.iter().map(|(_, weight)| weight).sum::<f32>();
        let is_drawn = |(_, weight): &&(u32, f32)| {
            left -= weight;
            left <= 0.0
        };
        Some(weights.iter().find(is_drawn).map_or(best, |(token, _)| *token))
    }
}
