//! How fast each pair of a head's numbers turns with its position.

use std::f32::consts::TAU;

use serde::Deserialize;

use super::unsupported;
use crate::Fallible;

/// A model's `rope_parameters`, which older files call `rope_scaling`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Rotary {
    rope_type: Option<String>,
    /// The older name of `rope_type`. Some files have both.
    r#type: Option<String>,
    rope_theta: Option<f32>,
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Rotary {
    /// `theta` is the base that the file gives outside these parameters.
    pub fn frequencies(&self, theta: f32, head_size: usize) -> Fallible<Vec<f32>> {
        let theta = self.rope_theta.unwrap_or(theta);
        let plain = (0..head_size).step_by(2).map(|pair| theta.powf(-(pair as f32) / head_size as f32));
        let frequencies: Vec<_> = match self.rope_type.as_deref().or(self.r#type.as_deref()) {
            None | Some("default" | "none") => plain.collect(),
            Some("linear") => plain.map(|frequency| frequency / self.factor).collect(),
            Some("llama3") => plain.map(|frequency| self.as_in_llama3(frequency)).collect(),
            Some(other) => return Err(unsupported(format_args!("its rotary scaling {other:?}"))),
        };
        let is_sound = frequencies.iter().all(|frequency| frequency.is_finite());
        if is_sound { Ok(frequencies) } else { Err("its rotary parameters are damaged".into()) }
    }

    /// Llama 3 slows the pairs that turn less than once over its first context, and blends in between.
    fn as_in_llama3(&self, frequency: f32) -> f32 {
        let turns = self.original_max_position_embeddings * frequency / TAU;
        let kept = ((turns - self.low_freq_factor) / (self.high_freq_factor - self.low_freq_factor)).clamp(0.0, 1.0);
        frequency * (kept + (1.0 - kept) / self.factor)
    }
}
