//! `--shard`: splits the cases of a suite, and the questions of its large cases, among several machines.

use super::Batch;
use crate::checks;
use crate::digest;
use crate::result::Shard;
use serde_json::Value;

/// Keeps what shard `index` of `count` is to run. Every shard works out the same split.
pub fn select_shard(batches: &mut Vec<Batch>, index: usize, count: usize, repeat: usize) {
    let cases: Vec<_> = batches.iter().flat_map(|batch| &batch.jobs).map(|job| &job.case).collect();
    let suite = digest::of_json(&cases.iter().map(|case| case.to_json()).chain([repeat.into()]).collect::<Value>());
    let all_questions = cases.iter().map(|case| checks::question_count(case)).sum::<usize>().max(1);
    let (mut shard, mut assigned) = (Shard { index, count, suite, cases: cases.len(), ..Shard::default() }, 0);
    for batch in batches.iter_mut() {
        batch.jobs.retain_mut(|job| {
            let questions = checks::question_count(&job.case);
            let parts = (questions * count).div_ceil(all_questions).clamp(1, questions.max(1));
            let own = (0..parts).find(|part| (assigned + part) % count == index - 1);
            (assigned, shard.case) = (assigned + parts, shard.case + 1);
            let Some(part) = own else { return false };
            if parts > 1 {
                job.case.knowledge.truncate((questions * (part + 1)).div_ceil(parts));
                job.case.knowledge.drain(..(questions * part).div_ceil(parts));
            }
            if part > 0 {
                checks::keep_only_questions(&mut job.case);
            }
            job.file_stem += &format!("_shard{index}");
            job.shard = Some(Shard { part: part + 1, parts, ..shard.clone() });
            true
        });
    }
    batches.retain(|batch| !batch.jobs.is_empty());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Case, Question};
    use crate::job::{CaseSource, Job};
    use crate::result::EntryType;

    fn suite(sizes: &[usize]) -> Vec<Batch> {
        let job = |&size: &usize| {
            let knowledge = (0..size).map(|place| Question::new(place.to_string(), Default::default()));
            let case = Case { knowledge: knowledge.collect(), ..Case::default() };
            Job::new(CaseSource { kind: EntryType::File, id: String::new() }, case)
        };
        vec![Batch { jobs: sizes.iter().map(job).collect(), ticket: None }]
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn every_question_and_every_other_category_is_in_exactly_one_shard(
            sizes in proptest::collection::vec(0..30_usize, 1..8),
            count in 1..12_usize,
        ) {
            let mut jobs: Vec<_> = (1..=count).flat_map(|index| {
                let mut batches = suite(&sizes);
                select_shard(&mut batches, index, count, 1);
                batches.into_iter().flat_map(|batch| batch.jobs)
            }).collect();
            jobs.sort_by_key(|job| job.shard.as_ref().map(|shard| (shard.case, shard.part)));
            let asked: Vec<_> = jobs.iter().flat_map(|job| &job.case.knowledge).map(|asked| asked.text.clone()).collect();
            let all: Vec<_> = sizes.iter().flat_map(|&size| 0..size).map(|place| place.to_string()).collect();
            proptest::prop_assert_eq!(asked, all);
            proptest::prop_assert_eq!(jobs.iter().filter(|job| job.case.skip.is_empty()).count(), sizes.len());
            proptest::prop_assert!(jobs.iter().all(|job| job.case.skip.is_empty() || !job.case.knowledge.is_empty()));
        }
    }
}
