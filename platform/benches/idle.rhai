// A trivial role, for the benchmark.
fn step(cx) {
    cx.count("steps", 1);
}
