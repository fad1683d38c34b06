//! The items on which several readings of a list agree, in the order on which they agree.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::draft::{Draft, align};

/// An item as one reading has it.
#[derive(Clone, Copy)]
struct Entry<'a> {
    reading: usize,
    position: usize,
    item: &'a Draft,
}

/// All the readings of one item.
type Row<'a> = Vec<Entry<'a>>;

/// Each item that at least half of the lists have, as each of those has it.
pub(super) fn rows<'a>(lists: &[&'a Draft]) -> Vec<Vec<&'a Draft>> {
    // The longest list goes first. Two shorter ones may each lack another of two similar items.
    let mut by_length = Vec::from_iter(lists.iter().copied().enumerate());
    by_length.sort_by_key(|(_, list)| Reverse(list.items().len()));
    let rows = by_length.into_iter().fold(Vec::new(), |rows, (reading, list)| with_list(rows, reading, list));
    let runs = rows.chunk_by(|a, b| a.len() == 1 && b.len() == 1);
    let mut rows =
        Vec::from_iter(runs.flat_map(|run| joined(run, lists.len())).filter(|row| 2 * row.len() >= lists.len()));
    rows.iter_mut().for_each(|row| row.sort_by_key(|entry| entry.reading));
    order(&rows, lists.len()).into_iter().map(|row| rows[row].iter().map(|entry| entry.item).collect()).collect()
}

fn with_list<'a>(mut rows: Vec<Row<'a>>, reading: usize, list: &'a Draft) -> Vec<Row<'a>> {
    let items = Vec::from_iter(list.items());
    let partners = align(&items, &Vec::from_iter(rows.iter().map(|row| row[0].item)));
    // A new item goes after the row of the item before it.
    let (mut before, mut next) = (vec![Vec::new(); rows.len() + 1], 0);
    for (position, (item, partner)) in items.into_iter().zip(partners).enumerate() {
        let entry = Entry { reading, position, item };
        match partner {
            Some(row) => {
                rows[row].push(entry);
                next = row + 1;
            }
            None => before[next].push(vec![entry]),
        }
    }
    let known = rows.into_iter().map(Some).chain([None]);
    before.into_iter().zip(known).flat_map(|(new, row)| new.into_iter().chain(row)).collect()
}

/// Joins rows that one reading each has, where every reading has one: the item is there, and only its value is disputed.
fn joined<'a>(run: &[Row<'a>], readings: usize) -> Vec<Row<'a>> {
    let mut by_reading = vec![Vec::new(); readings];
    run.iter().flatten().for_each(|&entry| by_reading[entry.reading].push(entry));
    let shared = by_reading.iter().map(Vec::len).min().unwrap_or(0);
    if shared == 0 {
        return run.to_vec();
    }
    let joined = (0..shared).map(|at| by_reading.iter().map(|entries| entries[at]).collect());
    joined.chain(by_reading.iter().flat_map(|entries| &entries[shared..]).map(|&entry| vec![entry])).collect()
}

/// Of the rows that some reading has next, it always takes the one that the fewest readings have later.
fn order(rows: &[Row<'_>], readings: usize) -> Vec<usize> {
    let mut queues = vec![VecDeque::new(); readings];
    let mut entries =
        Vec::from_iter(rows.iter().enumerate().flat_map(|(at, row)| row.iter().map(move |entry| (entry, at))));
    entries.sort_by_key(|(entry, _)| entry.position);
    entries.into_iter().for_each(|(entry, row)| queues[entry.reading].push_back(row));

    let (mut order, mut is_placed) = (Vec::new(), vec![false; rows.len()]);
    loop {
        for queue in &mut queues {
            while queue.pop_front_if(|row| is_placed[*row]).is_some() {}
        }
        let heads = || queues.iter().filter_map(|queue| queue.front().copied());
        let objections = |&row: &usize| rows[row].len() - heads().filter(|&head| head == row).count();
        let Some(next) = heads().min_by_key(objections) else { return order };
        is_placed[next] = true;
        order.push(next);
    }
}
