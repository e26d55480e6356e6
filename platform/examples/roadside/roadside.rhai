// Cars break down at junctions. One is mended when a mechanic repairs it while a warden signals to the traffic.

const KEYS = #{
    every: "20s", // The mean time between two breakdowns, anywhere.
    lasts: "70s", // A car is towed away after this long.
    work: "5s",   // How long a repair takes.
};

fn rulebook() {
    #{
        title: "Roadside", sides: ["red"], armed: false,
        objects: [#{ kind: "junction", mark: "junction" }],
        watch: ["junction"],
        roles: #{ mechanic: #{ outputs: ["repairs"] }, warden: #{ outputs: ["traffic-control"] } },
        verbs: #{ repair: #{ reach: 2.5, needs: "repairs" }, signal: #{ reach: 2.5, needs: "traffic-control" } },
        objectives: [
            #{ goal: "use", verb: "repair", object: "junction", state: "blocked", concept: "repairs" },
            #{ goal: "use", verb: "signal", object: "junction", state: "blocked", concept: "traffic-control" },
        ],
        events: [
            #{ kind: "breakdown", change: ["home", "blocked"], unnamed: ["A car has broken down at {subject}."] },
            #{ kind: "mended", change: ["blocked", "mended"], scores: true,
               named: ["{player} mends the car at {subject}."], unnamed: ["The car at {subject} is mended."] },
            #{ kind: "towed", change: ["blocked", "towed"], unnamed: ["The car at {subject} is towed away."] },
        ],
        requests: #{
            assist: #{ needs: #{ repairs: 1, "traffic-control": 1 }, success: "mended", work: "5s", deadline: "60s" },
        },
    }
}

fn start(field) {
    this.since = #{};  // When each junction last changed its state.
    this.worked = #{}; // The seconds of work on each junction's car.
}

fn tick(field) {
    const TICK = 0.1;
    const CLEARED_AFTER = 15.0;
    let junctions = field.objects;
    let deeds = field.deeds;
    for junction in junctions {
        // Drawing for every junction gives each condition of a study the same luck.
        let luck = field.random();
        let age = field.time - (this.since[junction.id] ?? 0.0);
        if junction.state == "home" {
            if luck < TICK / keys.every / junctions.len() { this.change(field, junction, "blocked", "breakdown", []); }
        } else if junction.state == "blocked" {
            let mechanic = deeds.find(|deed| deed.target == junction.id && deed.verb == "repair");
            let warden = deeds.find(|deed| deed.target == junction.id && deed.verb == "signal");
            if mechanic != () && warden != () { this.worked[junction.id] += TICK; }
            if this.worked[junction.id] >= keys.work {
                field.score("red", 1);
                this.change(field, junction, "mended", "mended", [mechanic.player, warden.player]);
            } else if age > keys.lasts {
                this.change(field, junction, "towed", "towed", []);
            }
        } else if age > CLEARED_AFTER {
            field.set_state(junction.id, "home");
        }
    }
}

fn change(field, junction, state, kind, players) {
    this.since[junction.id] = field.time;
    this.worked[junction.id] = 0.0;
    field.set_state(junction.id, state);
    field.happened(#{ kind: kind, subject: junction.id, players: players, place: junction.position });
}
