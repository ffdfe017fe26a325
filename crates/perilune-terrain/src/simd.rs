//! Vector instructions, chosen when the program runs.
//!
//! The kernels are plain loops over arrays, compiled once for each instruction set. A multiply-add is
//! fused in all of them or in none, so all give the same bits. The multiversion crate would leave some processors
//! without their AVX-512; docs/terrain.md gives the cost.

use std::sync::atomic::{AtomicU32, Ordering};

static WIDEST_BITS: AtomicU32 = AtomicU32::new(u32::MAX);

/// Keeps the whole process to vectors of at most this many bits, so that tests can compare the
/// instruction sets: 128 is the baseline, 256 is AVX2 and 512 is AVX-512.
pub fn limit_vectors(bits: u32) {
    WIDEST_BITS.store(bits, Ordering::Relaxed);
}

/// Runs `kernel` with the widest vectors that this processor has. It and all that it calls in its
/// loops must be `#[inline(always)]`, or they keep the baseline instructions.
#[allow(unsafe_code, reason = "calling a `target_feature` function is unsafe")]
pub fn vectorised<R>(kernel: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        #[target_feature(enable = "avx2,fma")]
        fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        let widest_bits = WIDEST_BITS.load(Ordering::Relaxed);
        if widest_bits >= 512
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
        {
            // SAFETY: the processor has every feature that the function enables.
            return unsafe { avx512(kernel) };
        }
        if widest_bits >= 256 && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            // SAFETY: as above.
            return unsafe { avx2(kernel) };
        }
    }
    kernel()
}

/// The greater of two numbers, or `best` if `other` is NaN. Unlike `f32::max`, it is one instruction.
#[inline(always)]
pub fn higher(best: f32, other: f32) -> f32 {
    if other > best { other } else { best }
}

/// The lesser of two numbers, or `best` if `other` is NaN.
#[inline(always)]
pub fn lower(best: f32, other: f32) -> f32 {
    if other < best { other } else { best }
}
