// Any hit kills, whatever the armour.

fn start(field) {
    field.set_physics("damage", 10000);
}
