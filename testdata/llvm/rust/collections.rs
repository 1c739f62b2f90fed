// Uses the standard library's collections, formatting, threads and 128-bit arithmetic.
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt::{self, Write};
use std::hint::black_box;
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone, PartialEq)]
enum Shape {
    Circle { radius: f64 },
    Rectangle(f32, f32),
    Empty,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shape::Circle { radius } => write!(f, "circle of {:10.4}", radius * radius * std::f64::consts::PI),
            Shape::Rectangle(w, h) => write!(f, "rectangle of {:e}", w * h),
            Shape::Empty => f.pad("nothing"),
        }
    }
}

fn numbers(mut state: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state.rotate_left(23) ^ (state >> 40)
    })
}

fn main() {
    let seed = black_box(42);
    let mut text = String::new();
    for n in numbers(seed).take(5000) {
        write!(text, "w{:x}é ", n % 97).unwrap();
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_default() += 1;
    }
    let sorted: BTreeMap<_, _> = counts.iter().map(|(k, v)| (k.to_uppercase(), *v)).collect();
    println!("{:?}", sorted.iter().take(8).collect::<Vec<_>>());

    let mut values: Vec<i64> = numbers(seed + 1).take(3000).map(|n| n as i64 >> 44).collect();
    let distinct: HashSet<i64> = values.iter().map(|v| v / 1000).collect();
    let mut ordered: BTreeSet<i64> = values.iter().copied().collect();
    ordered.retain(|v| v % 3 == 0);
    let mut heap: BinaryHeap<i64> = values.iter().copied().collect();
    println!("{} {:?} {:?}", distinct.len(), ordered.range(0..).next(), heap.pop());
    values.sort_unstable();
    values.sort_by_key(|v| v.count_ones());
    let mut queue: VecDeque<i64> = values.into_iter().collect();
    queue.rotate_left(1234);
    println!("{:+08} {:#x} {:#b}", queue[0], queue[1], queue[2] as u8);

    let shapes = black_box(vec![Shape::Circle { radius: 1.5 }, Shape::Rectangle(2.5, 1e10), Shape::Empty]);
    for shape in &shapes {
        println!("{shape:>12} {shape:#?}");
    }
    let big = numbers(seed).take(9).fold(1u128, |p, n| p.wrapping_mul(n as u128 | 1));
    println!("{big} {} {:?} {}", big as i128 / -1234567, big.checked_mul(3), big as f64);
    let parsed: f64 = black_box("-12345.678e-2").parse().unwrap();
    println!("{parsed} {} {} {} {:?}", parsed as u8, parsed.round(), parsed.abs().powf(1.5), "x1".parse::<i32>());

    let total = Arc::new(Mutex::new(0u64));
    let workers: Vec<_> = (0..4)
        .map(|i| {
            let total = Arc::clone(&total);
            std::thread::spawn(move || numbers(i).take(1000).for_each(|n| *total.lock().unwrap() ^= n))
        })
        .collect();
    workers.into_iter().for_each(|w| w.join().unwrap());
    println!("{total:?}");
}
