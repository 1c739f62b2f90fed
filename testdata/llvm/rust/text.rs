// Strings, sorting, trait objects and an interpreter for sums.
use std::collections::{BTreeMap, HashMap, LinkedList};
use std::io::{BufRead, Cursor, Write};
use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

const TEXT: &str = "Größe und Übermaß\nthe quick brown fox jumps over the lazy dog; the end\nΟΔΥΣΣΕΥΣ 日本語 🦀 tab\there";

#[derive(Debug)]
enum Expr {
    Number(i64),
    Binary(char, Box<Expr>, Box<Expr>),
}

fn parse(input: &mut Peekable<Chars>, levels: &[&str]) -> Result<Expr, Box<dyn std::error::Error>> {
    let Some((operators, tighter)) = levels.split_first() else {
        let digits: String = std::iter::from_fn(|| input.next_if(char::is_ascii_digit)).collect();
        return Ok(Expr::Number(digits.parse()?));
    };
    let mut left = parse(input, tighter)?;
    while let Some(operator) = input.next_if(|&c| operators.contains(c)) {
        left = Expr::Binary(operator, Box::new(left), Box::new(parse(input, tighter)?));
    }
    Ok(left)
}

fn compile(e: &Expr) -> Rc<dyn Fn() -> Option<i64>> {
    match e {
        &Expr::Number(n) => Rc::new(move || Some(n)),
        Expr::Binary(operator, a, b) => {
            let (a, b) = (compile(a), compile(b));
            let apply = [i64::checked_add, i64::checked_sub, i64::checked_mul, i64::checked_div]["+-*/".find(*operator).unwrap()];
            Rc::new(move || apply(a()?, b()?))
        }
    }
}

fn main() -> std::io::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    for source in ["1+2*3-40/7", "9/0", "3*x", "4000000000*4000000000"] {
        let tree = parse(&mut source.chars().peekable(), &["+-", "*/"]);
        writeln!(out, "{tree:#?} {:?}", tree.as_ref().map(|e| compile(e)()))?;
    }
    let mut counts = HashMap::<String, usize>::new();
    for line in Cursor::new(TEXT).lines() {
        let line = line?;
        writeln!(out, "{:*^70} {:?} {:?}", line.to_uppercase(), line.to_lowercase().replace("the", "a"), line.rfind("e "))?;
        writeln!(out, "{:04x?} {}", line.encode_utf16().collect::<Vec<_>>(), String::from_utf8_lossy(&line.as_bytes()[3..]))?;
        line.split_whitespace().for_each(|word| *counts.entry(word.into()).or_default() += 1);
    }
    writeln!(out, "{:?}", counts.into_iter().collect::<BTreeMap<_, _>>())?;

    let mut keys: Vec<(u16, String)> = (0..5000u32).map(|i| ((i.wrapping_mul(2654435761) >> 23) as u16, format!("{i:o}"))).collect();
    keys.sort_by_key(|pair| pair.0);
    keys.dedup_by_key(|pair| pair.0);
    keys.rotate_left(77);
    keys.sort_unstable_by(|a, b| b.1.cmp(&a.1));
    let list: LinkedList<_> = keys.chunks(50).map(|chunk| chunk.iter().map(|pair| pair.0 as u32).sum::<u32>()).collect();
    writeln!(out, "{list:?} {:?}", keys.select_nth_unstable(100).1)?;
    writeln!(out, "{:?} {:?}", "::ffff:1.2.3.4".parse::<std::net::Ipv6Addr>(), std::time::Duration::from_secs_f64(1.25))
}
