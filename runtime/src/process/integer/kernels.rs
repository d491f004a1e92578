//! The inner loops of big-integer arithmetic.
//!
//! They are in assembly because a compiler does not keep a carry in the flags from one round of a
//! loop to the next. Each takes the odd limbs in Rust and then groups of four. The multiplications
//! use `mulx`, `adcx` and `adox`, which run two chains of carries at once; on a processor without
//! them, every limb counts as odd.

use core::arch::asm;
use core::arch::x86_64::{__cpuid, __cpuid_count};
use core::sync::atomic::{AtomicU8, Ordering};

const GROUP: usize = 4;

macro_rules! carry_chain {
    ($(#[$documentation:meta])* $name:ident, $step:ident, $instruction:literal) => {
        $(#[$documentation])*
        #[inline]
        pub(super) fn $name(result: &mut [u64], a: Option<&[u64]>, b: &[u64]) -> bool {
            let (length, out) = (b.len(), result[..b.len()].as_mut_ptr());
            let a = a.map_or(out.cast_const(), |a| a[..length].as_ptr());
            let odd = length % GROUP;
            let mut carry = false;
            // SAFETY: all three have `length` limbs, and each limb is read before it is written.
            unsafe {
                for (index, &limb) in b[..odd].iter().enumerate() {
                    (*out.add(index), carry) = (*a.add(index)).$step(limb, carry);
                }
                if length < GROUP {
                    return carry;
                }
                let mut flag = u8::from(carry);
                asm!(
                    "neg {flag}",
                    "2:",
                    ".irp offset, 0, 8, 16, 24",
                    "mov {limb}, [{a} + \\offset]",
                    concat!($instruction, " {limb}, [{b} + \\offset]"),
                    "mov [{out} + \\offset], {limb}",
                    ".endr",
                    "lea {a}, [{a} + 32]",
                    "lea {b}, [{b} + 32]",
                    "lea {out}, [{out} + 32]",
                    "dec {groups}",
                    "jnz 2b",
                    "setc {flag}",
                    flag = inout(reg_byte) flag,
                    a = inout(reg) a.add(odd) => _,
                    b = inout(reg) b.as_ptr().add(odd) => _,
                    out = inout(reg) out.add(odd) => _,
                    groups = inout(reg) length / GROUP => _,
                    limb = out(reg) _,
                    options(nostack),
                );
                flag != 0
            }
        }
    };
}

carry_chain! {
    /// `result = a + b` on as many limbs as `b` has, giving the carry. No `a` means `result` itself.
    add, carrying_add, "adc"
}

carry_chain! {
    /// The same for `a - b`, giving the borrow.
    subtract, borrowing_sub, "sbb"
}

/// Defines a loop over the limbs of `a * factor`. `$combine` joins each with that of the result, in
/// the overflow flag's chain.
macro_rules! product_chain {
    ($(#[$documentation:meta])* $name:ident, $step:expr, [$($combine:literal),*]) => {
        $(#[$documentation])*
        #[inline]
        pub(super) fn $name(result: &mut [u64], a: &[u64], factor: u64) -> u64 {
            let result = &mut result[..a.len()];
            let odd = if a.len() >= GROUP && has_two_carries() { a.len() % GROUP } else { a.len() };
            let mut carry = 0;
            for (out, &limb) in result.iter_mut().zip(&a[..odd]) {
                (*out, carry) = $step(*out, limb, factor, carry);
            }
            if odd == a.len() {
                return carry;
            }
            // SAFETY: the processor has the instructions, and both slices have the groups.
            unsafe {
                asm!(
                    "xor {low:e}, {low:e}",
                    "2:",
                    ".irp offset, 0, 8, 16, 24",
                    "mulx {high}, {low}, [{a} + 8 * rcx + \\offset]",
                    "adcx {low}, {carry}",
                    "mov {carry}, {high}",
                    $($combine,)*
                    "mov [{out} + 8 * rcx + \\offset], {low}",
                    ".endr",
                    // Neither of these touches the flags.
                    "lea rcx, [rcx + 4]",
                    "jrcxz 3f",
                    "jmp 2b",
                    "3: adcx {carry}, rcx",
                    "adox {carry}, rcx",
                    carry = inout(reg) carry,
                    a = in(reg) a.as_ptr_range().end,
                    out = in(reg) result.as_mut_ptr_range().end,
                    low = out(reg) _,
                    high = out(reg) _,
                    inout("rcx") odd.wrapping_sub(a.len()) => _,
                    in("rdx") factor,
                    options(nostack),
                );
            }
            carry
        }
    };
}

product_chain! {
    /// `result = a * factor`, giving the limb that is carried out.
    multiply,
    |_, limb: u64, factor, carry| limb.carrying_mul(factor, carry),
    []
}

product_chain! {
    /// `result += a * factor`, giving the limb that is carried out.
    add_multiple,
    |old, limb: u64, factor, carry| limb.carrying_mul_add(factor, old, carry),
    ["adox {low}, [{out} + 8 * rcx + \\offset]"]
}

product_chain! {
    /// `result -= a * factor`, giving the limb that is borrowed. It is `!(!result + a * factor)`.
    subtract_multiple,
    |old: u64, limb: u64, factor, carry| {
        let (low, high) = limb.carrying_mul_add(factor, !old, carry);
        (!low, high)
    },
    ["mov {high}, [{out} + 8 * rcx + \\offset]", "not {high}", "adox {low}, {high}", "not {low}"]
}

/// Divides two limbs by one that exceeds the `high` of them, giving quotient and remainder.
#[inline(always)]
pub(super) fn divide(mut high: u64, mut low: u64, divisor: u64) -> (u64, u64) {
    assert!(high < divisor);
    // SAFETY: the quotient fits a limb, so this cannot fault.
    unsafe {
        asm!("div {}", in(reg) divisor, inout("rax") low, inout("rdx") high, options(pure, nomem, nostack));
    }
    (low, high)
}

/// Whether the processor has BMI2 and ADX. Asking is slow in a virtual machine, so it is done once.
#[inline(always)]
fn has_two_carries() -> bool {
    const UNKNOWN: u8 = 2;
    static ANSWER: AtomicU8 = AtomicU8::new(UNKNOWN);

    #[cold]
    fn ask() -> u8 {
        const FEATURES: u32 = 1 << 8 | 1 << 19;
        let answer =
            u8::from(__cpuid(0).eax >= 7 && __cpuid_count(7, 0).ebx & FEATURES == FEATURES);
        ANSWER.store(answer, Ordering::Relaxed);
        answer
    }

    match ANSWER.load(Ordering::Relaxed) {
        UNKNOWN => ask() == 1,
        answer => answer == 1,
    }
}
