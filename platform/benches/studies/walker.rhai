// Walks to one random place after another.
fn step(cx) {
    if this.goal == () || cx.arrived { this.goal = cx.anywhere(); }
    cx.go_to(this.goal);
}
