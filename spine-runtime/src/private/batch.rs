//! What a generated `evaluate_batch` calls.

use spine_core::index::batch::{self, BLOCK};
use spine_core::index::bits::{self, Bits, Policy, WIDE};
use spine_core::table::Hit;

use crate::Error;

/// Below this many inputs, setting up a block costs more than it saves.
const FEW: usize = 128;

#[inline(always)]
pub fn each<I, V>(inputs: &[I], evaluate: impl Fn(&I) -> V) -> Vec<V> {
    inputs.iter().map(evaluate).collect()
}

/// Classifies a block of inputs, searches for all of them, and then makes their verdicts.
#[inline(always)]
pub fn batch<I, V, const N: usize>(
    inputs: &[I],
    dimensions: &[Bits<&[u8]>; N],
    policy: &Policy<&[u8]>,
    classes: impl Fn(&I) -> Result<[usize; N], Error>,
    verdict: impl Fn(&I, Hit) -> Result<V, Error>,
) -> Vec<Result<V, Error>> {
    let mut verdicts = Vec::with_capacity(inputs.len());
    let (mut block, mut hits) = (Vec::with_capacity(inputs.len().min(BLOCK)), [Hit::Nothing; BLOCK]);
    for inputs in inputs.chunks(BLOCK) {
        // An input that is refused here is refused again by `verdict`.
        block.clear();
        block.extend(inputs.iter().map(|input| classes(input).unwrap_or([0; N]).map(|class| class as u32)));
        if inputs.len() >= FEW && batch::suits(dimensions, policy) {
            batch::find_each(dimensions, policy, &block, &mut hits);
        } else {
            for (hit, classes) in hits.iter_mut().zip(&block) {
                *hit = bits::find::<WIDE, N>(dimensions, classes.map(|class| class as usize), policy);
            }
        }
        verdicts.extend(inputs.iter().zip(&hits).map(|(input, &hit)| verdict(input, hit)));
    }
    verdicts
}
