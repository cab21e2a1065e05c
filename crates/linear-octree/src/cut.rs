//! Where a run of keys is cut into pages, and a run of pages or nodes into their parents.

use std::iter;
use std::ops::{Range, RangeInclusive};

use crate::key::Key;

/// Cuts sorted, distinct keys into runs whose lengths are in `lens`, and yields them in order.
///
/// A run that is too long is cut in two at the largest cell border that leaves enough on both
/// sides, so runs are whole octree cells wherever they can be. Fewer keys than the least length
/// make one short run.
pub(crate) fn runs(
    keys: &[Key],
    lens: RangeInclusive<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let (least, most) = lens.into_inner();
    debug_assert!(0 < least && 2 * least <= most + 1);
    let mut start = 0;
    let mut ends = Vec::from_iter((!keys.is_empty()).then_some(keys.len()));
    iter::from_fn(move || {
        let mut end = ends.pop()?;
        while end - start > most {
            ends.push(end);
            let first = start + least - 1;
            let window = &keys[first..=end - least];
            let border = Key::border(window[0], window[window.len() - 1]);
            end = first + window.partition_point(|&key| key < border);
        }
        Some(std::mem::replace(&mut start, end)..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(keys: impl IntoIterator<Item = u32>, lens: RangeInclusive<usize>) -> Vec<Range<usize>> {
        let keys: Vec<_> = keys.into_iter().map(|key| Key::MIN.with_id(key)).collect();
        runs(&keys, lens).collect()
    }

    #[test]
    fn cuts_fall_on_cell_borders() {
        assert_eq!(cut(5..19, 2..=8), [0..3, 3..11, 11..14]);
    }

    #[test]
    fn a_cut_leaves_no_run_too_short() {
        assert_eq!(cut((0..11).map(|bit| 1 << bit), 3..=5), [0..5, 5..8, 8..11]);
    }

    #[test]
    fn few_keys_make_one_run_and_none_make_none() {
        assert_eq!(cut([9], 2..=8), vec![0..1; 1]);
        assert_eq!(cut([], 2..=8), []);
    }
}
