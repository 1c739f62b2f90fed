// Threads, locks, channels, atomics and thread-local variables with destructors.
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicU64, AtomicU8, AtomicUsize, Ordering::*};
use std::sync::{mpsc, Arc, Barrier, Condvar, Mutex, OnceLock, RwLock};
use std::thread;

static DROPPED: AtomicUsize = AtomicUsize::new(0);
static ONCE: OnceLock<String> = OnceLock::new();

struct Tally(Vec<usize>);

impl Drop for Tally {
    fn drop(&mut self) {
        DROPPED.fetch_add(self.0.iter().sum(), SeqCst);
    }
}

thread_local!(static TALLY: RefCell<Tally> = RefCell::new(Tally(Vec::new())));

fn main() {
    let (sum, bits, least, spin) = (AtomicU64::new(0), AtomicU8::new(0), AtomicI16::new(0), AtomicBool::new(false));
    let (table, barrier) = (RwLock::new(vec![0; 4]), Barrier::new(4));
    thread::scope(|scope| {
        for id in 0..4 {
            let (sum, bits, least, spin, table, barrier) = (&sum, &bits, &least, &spin, &table, &barrier);
            scope.spawn(move || {
                barrier.wait();
                for i in 0..2000 {
                    while spin.swap(true, Acquire) {
                        thread::yield_now();
                    }
                    sum.store(sum.load(Relaxed) + i, Relaxed);
                    spin.store(false, Release);
                    least.fetch_min(-(i as i16) - id as i16, SeqCst);
                    table.write().unwrap()[id] += i;
                }
                bits.fetch_xor(1 << id, AcqRel);
                ONCE.get_or_init(|| "once".to_string());
            });
        }
    });
    println!("{sum:?} {bits:?} {least:?} {table:?} {ONCE:?}");

    let (sender, receiver) = mpsc::sync_channel(3);
    let gate = Arc::new((Mutex::new(false), Condvar::new()));
    let workers: Vec<_> = (1..4usize)
        .map(|id| {
            let (sender, gate) = (sender.clone(), gate.clone());
            thread::spawn(move || {
                drop(gate.1.wait_while(gate.0.lock().unwrap(), |open| !*open));
                TALLY.with_borrow_mut(|tally| tally.0.push(id));
                (0..100).for_each(|i| sender.send((id * i) as u128 * u64::MAX as u128).unwrap());
            })
        })
        .collect();
    drop(sender);
    *gate.0.lock().unwrap() = true;
    gate.1.notify_all();
    let total: u128 = receiver.iter().sum();
    workers.into_iter().for_each(|worker| worker.join().unwrap());
    println!("{total} {DROPPED:?}");
}
