// Walks straight on, and tells whoever is nearest a rumour.
fn start(cx) {
    this.hops = if cx.params.source == true { 0 } else { () };
}

fn step(cx) {
    cx.move_along(cx.percept.body.facing);
    let other = cx.nearest_known();
    if this.hops != () && other != () {
        cx.send(other, "rumour", #{ hops: this.hops + 1 });
    }
}

fn on_rumour(cx, rumour, from) {
    if this.hops == () {
        this.hops = rumour.hops;
        cx.count("told", 1);
    }
}
