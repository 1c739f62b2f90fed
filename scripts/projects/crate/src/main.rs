//! Turns lines of a log into JSON and back.

use regex::Regex;
use serde_json::{json, Value};

fn records(log: &str) -> Value {
    let line = Regex::new(r"(?m)^(?P<method>GET|PUT) (?P<path>/\S*) (?P<status>\d+)$").unwrap();
    let record = |found: regex::Captures| {
        let status: u16 = found["status"].parse().expect("a status of 16 bits");
        json!({"method": &found["method"], "path": &found["path"], "status": status})
    };
    line.captures_iter(log).map(record).collect()
}

fn main() {
    let log: String = (0..200_000).map(|i| format!("GET /page/{} {}\n", i * 7, 200 + i % 300)).collect();
    let text = serde_json::to_string_pretty(&records(&log)).unwrap();
    let back: Vec<Value> = serde_json::from_str(&text).unwrap();
    println!("{} {}", text.len(), back.iter().filter_map(|r| r["status"].as_u64()).sum::<u64>());
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{panic, sync::Arc, thread};

    #[test]
    fn skips_other_lines() {
        let want = json!([{"method": "PUT", "path": "/ü", "status": 404}]);
        assert_eq!(records("noise\nPUT /ü 404\nGET 1"), want);
    }

    #[test]
    fn reads_floats_and_reports_errors() {
        assert_eq!(serde_json::from_str::<Value>("[1.5e300]").unwrap().to_string(), "[1.5e300]");
        assert_eq!(serde_json::from_str::<Value>("[1,\n]").unwrap_err().line(), 2);
    }

    #[test]
    #[should_panic(expected = "a status of 16 bits")]
    fn panics_on_a_large_status() {
        records("GET / 70000");
    }

    #[test]
    fn a_panic_drops_what_it_passes() {
        let shared = Arc::new(());
        let (here, there) = (shared.clone(), shared.clone());
        assert!(panic::catch_unwind(move || (here, records("GET / 70000"))).is_err());
        assert!(thread::spawn(move || (there, records("GET / 70000"))).join().is_err());
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}
