//! `cargo bench --bench plug_ins`: a trivial role in each language. An item is one step of one agent with a
//! body, and the time includes starting it.

use divan::Bencher;
use divan::counter::ItemsCount;
use greenroom::prelude::*;
use greenroom::{Recipe, Run, RunOptions};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
const STEPS: u64 = 36_000;

fn main() {
    divan::main();
}

struct Idle;

impl Role for Idle {
    type Config = ();

    fn new(_: &()) -> Self {
        Self
    }

    fn step(&mut self, cx: &mut Context) {
        cx.count("steps", 1.0);
    }
}

fn measure(bencher: Bencher, group: &str) {
    let empty = "world = { game = 'free', space = 'plane', duration = '1h' }";
    let platform = Platform::new().role::<Idle>("idle").society("empty", empty);
    let society = platform.prepare(&Recipe::new("empty").set("agents.idle", group)).expect("a valid society");
    bencher.counter(ItemsCount::new(STEPS)).bench(|| {
        let summary = Run::start(&society, RunOptions::new()).and_then(Run::play).expect("a run");
        assert_eq!(summary.metrics.get("steps"), Some(STEPS as f64), "{:?}", summary.failures);
    });
}

#[divan::bench(sample_count = 5)]
fn rust(bencher: Bencher) {
    measure(bencher, "{ role = 'idle' }");
}

#[divan::bench(sample_count = 5)]
fn script(bencher: Bencher) {
    measure(bencher, &format!("{{ role = 'script', file = '{HERE}/benches/idle.rhai' }}"));
}

/// It needs `python3`, with the package in `platform/python` installed.
#[divan::bench(sample_count = 5)]
fn python(bencher: Bencher) {
    measure(bencher, &format!("{{ role = 'process', command = ['python3', '{HERE}/benches/idle.py'] }}"));
}
