// King of the Hill: a side scores for as long as it has the hill to itself.

const KEYS = #{
    radius: 4.0, // How near the middle of the hill a player must stand, in metres.
    score_every: "5s", // How long a side must have the hill to score 1.
};

fn check() {
    if keys.radius < 1.0 || keys.radius > 100.0 { throw "`radius` must be from 1 to 100"; }
    if keys.score_every < 0.1 { throw "`score_every` must be 100ms or more"; }
}

// All that participants, mediators, editors and presenters know of the game.
fn rulebook() {
    #{
        title: "King of the Hill",
        score_every: "1m",
        objects: [#{ kind: "hill", mark: "hill" }],
        watch: ["hill"],
        objectives: [
            #{ goal: "control", object: "hill", radius: keys.radius, concept: "hill-held" },
            #{ goal: "support", concept: "king-covered" },
        ],
        events: [#{
            kind: "hill-take",
            change: ["any", "side"],
            lasts: false,
            named: ["{player} takes the hill for {side}.", "The hill is {side} now, and {player} is king."],
            unnamed: ["The hill is {side} now.", "The hill has changed hands."],
        }],
        roles: #{
            king: #{ outputs: ["hill-held"] },
            wingman: #{ inputs: ["hill-held"], outputs: ["king-covered"] },
        },
        requests: #{
            // All are running for the hill anyway, and those who pair up far from it only get there later.
            charge: #{ outputs: ["hill-held", "king-covered"], success: "hill-take", deadline: "30s", within: 25.0 },
            defence: #{ outputs: ["hill-held"], failure: "hill-take", deadline: "30s", within: 15.0 },
        },
    }
}

fn start(field) {
    this.ticks = #{};
    for side in field.sides { this.ticks[side] = 0; }
}

fn tick(field) {
    for hill in field.objects {
        if hill.kind == "hill" { this.contest(field, hill); }
    }
}

fn contest(field, hill) {
    let near = field.players_near(hill.position, keys.radius);
    if near.is_empty() { return; }
    let king = near[0];
    for player in near {
        if player.side != king.side { return; }
    }
    if hill.state != king.side {
        field.set_state(hill.id, king.side);
        field.add_points(king.id, 2);
        field.happened(#{ kind: "hill-take", subject: hill.id, player: king.id, place: hill.position, data: #{ side: king.side } });
    }
    this.ticks[king.side] += 1;
    if this.ticks[king.side] / 10.0 >= keys.score_every {
        this.ticks[king.side] = 0;
        field.score(king.side, 1);
    }
}
