//! What the processor can do.

use core::arch::x86_64::{__cpuid_count, _xgetbv};

use super::output::fail;
use super::state;
use crate::options::Options;

/// Tells generated code whether it may use vectors, or ends a program that cannot run here.
pub(super) fn examine(options: &Options, needs_v3: bool) {
    let has_v3 = has_v3();
    if needs_v3 && !has_v3 {
        fail(format_args!(
            "this program was built for x86-64-v3, and this processor lacks AVX2 or BMI2; \
             build it again with --cpu=x86-64"
        ));
    }
    // SAFETY: the state block is mapped, and generated code has not started.
    unsafe { (*state()).has_vectors = u64::from(has_v3 && !options.no_vectors) };
}

/// Whether it has the parts of x86-64-v3 that generated code uses, and the kernel saves their registers.
fn has_v3() -> bool {
    const OSXSAVE_AND_AVX: u32 = 1 << 27 | 1 << 28;
    const AVX2_AND_BMI2: u32 = 1 << 5 | 1 << 8;
    const XMM_AND_YMM: u64 = 1 << 1 | 1 << 2;
    // Every processor with XSAVE has leaf 13, and so leaf 7.
    __cpuid_count(1, 0).ecx & OSXSAVE_AND_AVX == OSXSAVE_AND_AVX
        && __cpuid_count(7, 0).ebx & AVX2_AND_BMI2 == AVX2_AND_BMI2
        // SAFETY: OSXSAVE says that the instruction is there.
        && unsafe { _xgetbv(0) } & XMM_AND_YMM == XMM_AND_YMM
}
