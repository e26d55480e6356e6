// Bodies jump higher and fall slower.

const KEYS = #{
    gravity: 3.0, // The pull of gravity, in metres a second squared.
};

fn check() {
    if keys.gravity < 0.5 || keys.gravity > 100.0 { throw "`gravity` must be from 0.5 to 100"; }
}

fn start(field) {
    field.set_physics("gravity", keys.gravity);
}
