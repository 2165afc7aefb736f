//! Partition refinement for identical code folding. A round looks only at the sections that refer to one whose class
//! has just changed, so a long chain of calls takes linear time.

use rcc_elf::word_bytes;
use twox_hash::XxHash3_128;

use crate::workers::Workers;

/// Splits classes until all members of each refer to the same classes. Before and after, a section's class is the index
/// of that class's first member. `shared` lists the sections that are not alone in theirs.
pub fn refine_classes(classes: &mut [u32], shared: Vec<u32>, targets: &[Vec<u32>], workers: &Workers) {
    let mut class_sizes = vec![0_usize; classes.len()];
    classes.iter().for_each(|&class| class_sizes[class as usize] += 1);
    let edges = shared
        .iter()
        .flat_map(|&source| targets[source as usize].iter().map(move |&target| (target, source)));
    let mut edges = Vec::from_iter(edges);
    edges.sort_unstable();
    let mut pending = shared;
    while !pending.is_empty() {
        let mut signed = workers.tabulate(pending.len(), |index| {
            let section = pending[index];
            let target_classes =
                word_bytes(targets[section as usize].iter().map(|&target| classes[target as usize]));
            (classes[section as usize], XxHash3_128::oneshot(&target_classes), section)
        });
        signed.sort_unstable();
        pending.clear();
        for members in signed.chunk_by(|a, b| a.0 == b.0) {
            let class = members[0].0 as usize;
            let mut groups = Vec::from_iter(members.chunk_by(|a, b| a.1 == b.1));
            // The members that were not pending keep the class's number. If there are none, the largest group does.
            if members.len() == class_sizes[class] {
                groups.sort_by_key(|group| group.len());
                groups.pop();
            }
            for group in groups {
                class_sizes[class] -= group.len();
                for &(_, _, section) in group {
                    classes[section as usize] = class_sizes.len() as u32;
                    let incoming = &edges[edges.partition_point(|edge| edge.0 < section)..];
                    pending.extend(incoming.iter().take_while(|edge| edge.0 == section).map(|edge| edge.1));
                }
                class_sizes.push(group.len());
            }
        }
        pending.sort_unstable();
        pending.dedup();
        pending.retain(|&section| class_sizes[classes[section as usize] as usize] > 1);
    }
    let mut first_members = vec![None; class_sizes.len()];
    for (class, section) in classes.iter_mut().zip(0..) {
        *class = *first_members[*class as usize].get_or_insert(section);
    }
}
