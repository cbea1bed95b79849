// As in known_stacks.c, each function's name tells its callers.
#![no_main]

use std::hint::black_box;
use std::time::{Duration, Instant};

#[no_mangle]
#[inline(never)]
fn main_runlib_saves_leaf(value: u64) -> u64 {
    black_box(value).wrapping_mul(3)
}

#[no_mangle]
#[inline(never)]
fn main_runlib_saves(seed: u64) -> u64 {
    let first = main_runlib_saves_leaf(seed);
    let second = main_runlib_saves_leaf(first);
    black_box(main_runlib_saves_leaf(second) ^ first ^ second ^ seed)
}

#[repr(align(64))]
struct Aligned([u8; 64]);

#[no_mangle]
#[inline(never)]
fn main_runlib_aligned_pick(bytes: &Aligned, index: usize) -> u64 {
    u64::from(bytes.0[index])
}

#[no_mangle]
#[inline(never)]
fn main_runlib_aligned(index: u64) -> u64 {
    let bytes = Aligned([1; 64]);
    black_box(main_runlib_aligned_pick(black_box(&bytes), index as usize % 64))
}

#[no_mangle]
#[inline(never)]
fn main_runlib_match_arm(value: u64) -> u64 {
    black_box(value).rotate_left(7)
}

#[no_mangle]
#[inline(never)]
fn main_runlib_match(value: u64) -> u64 {
    black_box(match value % 5 {
        0 => main_runlib_match_arm(value) ^ 1,
        1 => main_runlib_match_arm(1) ^ value,
        2 => value / 3,
        3 => black_box(value) >> 2,
        _ => main_runlib_match_arm(value >> 1) | value,
    })
}

#[no_mangle]
#[inline(never)]
fn main_runlib_formatlib(value: u64) -> u64 {
    black_box(format!("{value}")).len() as u64
}

#[no_mangle]
#[inline(never)]
fn main_runlib() -> ! {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(300) {
        for round in 0..1000 {
            black_box(main_runlib_saves(round) ^ main_runlib_aligned(round));
            black_box(main_runlib_match(round) ^ main_runlib_formatlib(round));
        }
    }
    std::process::exit(0)
}

#[no_mangle]
extern "C" fn main() -> i32 {
    main_runlib()
}
