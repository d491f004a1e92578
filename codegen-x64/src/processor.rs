//! The processors for which code can be made.

/// The oldest processor that an executable must run on, by the levels of the System V ABI.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Processor {
    /// Any x86-64. Only vector loops use more than SSE2, and only if the processor has AVX2.
    #[default]
    Baseline,
    /// x86-64-v3, which has AVX2 and BMI2.
    V3,
}

impl Processor {
    /// The highest level that this machine reaches.
    pub fn native() -> Self {
        let is_v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        if is_v3 { Self::V3 } else { Self::Baseline }
    }
}
