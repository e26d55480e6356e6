// Stands by the base that its editor gives it, and reports what becomes of the flags.
const OPPONENT = #{ red: "blue", blue: "red" };

fn start(cx) {
    this.states = #{ red: "home", blue: "home" };
    this.carriers = #{};
    this.scores = cx.percept.scores;
}

fn on_assign(cx, order, from) {
    let base = order.assignment.watch;
    this.post = cx.objects.find(|object| object.id == base)?.home;
}

fn step(cx) {
    let percept = cx.percept;
    if this.post != () {
        cx.go_to(this.post, 3);
        cx.look_at(this.post);
    }
    for owner in OPPONENT.keys() {
        if percept.scores[OPPONENT[owner]] > this.scores[OPPONENT[owner]] {
            this.claim(cx, "flag-capture", owner, this.carriers[owner]);
            this.states[owner] = "home";
        }
    }
    this.scores = percept.scores;
    for flag in percept.objects.filter(|object| object.kind == "flag") {
        this.see(cx, flag);
    }
}

fn see(cx, flag) {
    let before = this.states[flag.side];
    this.states[flag.side] = flag.state;
    if flag.state != before {
        switch flag.state {
            "carried" if before == "home" => this.claim(cx, "flag-take", flag.side, flag.carrier),
            "carried" => this.claim(cx, "flag-pickup", flag.side, flag.carrier),
            "dropped" => this.claim(cx, "flag-drop", flag.side, this.carriers[flag.side]),
            _ => this.claim(cx, "flag-return", flag.side, ()),
        }
    }
    this.carriers[flag.side] = flag.carrier;
}

fn claim(cx, kind, subject, player) {
    cx.report(#{ kind: kind, subject: subject, player: player });
}
