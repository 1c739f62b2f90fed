// Integers of every width, floats, parsing and their formatting.
use std::hint::black_box;

macro_rules! integers {
    ($($t:ty),*) => {$({
        let values: [$t; 7] = black_box([0, 1, 7, <$t>::MAX, <$t>::MIN, <$t>::MAX / 3, (0 as $t).wrapping_sub(100)]);
        for a in values {
            println!("{a:#x} {a:e} {} {} {} {} {:?} {:?}", a.leading_zeros(), a.trailing_ones(), a.swap_bytes(), a.reverse_bits(),
                a.checked_ilog10(), a.to_string().parse::<$t>());
            println!("{:?} {:?} {}", a as f32, a as f64, (a as f64 * 1.5) as $t);
            for b in values {
                println!("{:?} {:?} {:?} {:?} {} {} {} {} {:?} {}", a.overflowing_mul(b), a.checked_add(b), a.checked_div(b),
                    a.checked_rem_euclid(b), a.saturating_sub(b), a.saturating_mul(b), a.rotate_left(b as u32),
                    a.wrapping_pow(b as u32 % 9), a.cmp(&b), a.abs_diff(b));
            }
        }
    })*};
}

macro_rules! floats {
    ($($t:ty),*) => {$({
        let values: [$t; 9] = black_box([0.0, -2.5, 0.1, 3.5, 1e30, <$t>::MIN_POSITIVE / 8.0, <$t>::MAX, <$t>::NEG_INFINITY, <$t>::NAN]);
        for a in values {
            println!("{a:?} {a:.3} {a:e} {:?} {} {} {} {} {}", a.classify(), a.floor(), a.round(), a.round_ties_even(), a.sqrt(), a.fract());
            println!("{} {} {} {} {:?}", a as u8, a as i32, a as u64, a as i128, format!("{a}").parse::<$t>());
            println!("{:e} {:e} {:e} {:e} {:e}", a.sin(), a.exp(), a.ln(), a.tan(), a.powi(black_box(7)));
            for b in values {
                println!("{:e} {:e} {:e} {:e} {:e} {:?} {:?}", a % b, a.min(b), a.mul_add(b, a), a.copysign(b), a.hypot(b),
                    a.partial_cmp(&b), a.total_cmp(&b));
            }
        }
    })*};
}

fn main() {
    integers!(u8, i16, i32, u64, i128, u128);
    floats!(f32, f64);
    let samples: Vec<f32> = (0..1000).map(|i| black_box(i as f32) * 0.37).collect();
    let bytes: Vec<u8> = samples.iter().map(|&x| x as u8).collect();
    let dot: i64 = bytes.iter().zip(&samples).map(|(&a, &b)| a as i64 * b as i64).sum();
    println!("{dot} {} {:?}", samples.iter().sum::<f32>(), bytes.iter().filter(|b| b.is_ascii_alphabetic()).max());
}
