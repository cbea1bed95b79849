// Waits once for a Mutex and twice for a RwLock, while a thread waits for a Condvar.
use std::sync::{Condvar, Mutex, RwLock};
use std::thread::{scope, sleep};
use std::time::Duration;

static LEDGER: Mutex<()> = Mutex::new(());
static INDEX: RwLock<()> = RwLock::new(());

fn sleepers() -> usize {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap();
    let places =
        tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("wchan")).ok());
    places.filter(|place| place.contains("futex")).count()
}

#[inline(never)]
fn hold<Guard>(guard: Guard, until_sleepers: usize) {
    while sleepers() < until_sleepers {
        sleep(Duration::from_millis(1));
    }
    sleep(Duration::from_millis(50));
    drop(guard);
    sleep(Duration::from_millis(1));
}

#[inline(never)]
fn read_ledger() {
    drop(LEDGER.lock());
    sleep(Duration::from_millis(1));
}

fn main() {
    let (is_over, change) = (Mutex::new(false), Condvar::new());
    scope(|outer| {
        outer.spawn(|| drop(change.wait_while(is_over.lock().unwrap(), |over| !*over)));
        scope(|threads| {
            let guard = LEDGER.lock();
            threads.spawn(read_ledger);
            hold(guard, 2);
        });
        scope(|threads| {
            let guard = INDEX.write();
            threads.spawn(|| drop(INDEX.read()));
            threads.spawn(|| drop(INDEX.write()));
            hold(guard, 3);
        });
        *is_over.lock().unwrap() = true;
        change.notify_one();
    });
}
