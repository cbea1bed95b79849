// Counts words, as something to profile.
use std::collections::HashMap;

#[inline(never)]
fn count_words(seed: u32) -> usize {
    let mut counts = HashMap::new();
    for number in 0..20_000 {
        *counts.entry(format!("Word{}", number * seed % 997).to_lowercase()).or_insert(0) += 1;
    }
    counts.len()
}

fn main() {
    println!("{}", (0..200).map(count_words).sum::<usize>());
}
