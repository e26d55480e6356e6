//! Naming bodies and objects relative to the viewer's side, so that one policy can play either side.

use greenroom_world::spaces::Mark;
use greenroom_world::{Name, Object, Side, Stage};

/// Whose a body or an object is. Observations list things in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RelativeSide {
    /// The viewer's own side. A green viewer does not play, so this is red, or the first of `world.sides`.
    First,
    /// All the other sides that play.
    Second,
    Neutral,
}

impl RelativeSide {
    pub(super) const ALL: [Self; 3] = [Self::First, Self::Second, Self::Neutral];

    /// What the features of a viewer of this side call it.
    pub(super) fn name(self, viewer: Side) -> &'static str {
        match (self, viewer) {
            (Self::First, Side::Green) => "red",
            (Self::Second, Side::Green) => "blue",
            (Self::First, _) => "own",
            (Self::Second, _) => "foe",
            (Self::Neutral, _) => "green",
        }
    }

    /// In a free-for-all, a player of the viewer's own colour is an opponent too.
    pub(super) fn of_body(side: Side, viewer: Side, stage: &Stage) -> Self {
        if side == Side::Green {
            return Self::Neutral;
        }
        let is_second = if viewer == Side::Green {
            side != first_side(viewer, stage)
        } else {
            stage.rulebook.are_foes(viewer, side)
        };
        if is_second { Self::Second } else { Self::First }
    }

    fn of_object(object: &Object, viewer: Side, stage: &Stage) -> Self {
        let Some(side) = object.side else { return Self::Neutral };
        if side == first_side(viewer, stage) { Self::First } else { Self::Second }
    }
}

/// The side that is [`RelativeSide::First`] for a viewer.
pub(super) fn first_side(viewer: Side, stage: &Stage) -> Side {
    match (viewer, &stage.rulebook.sides[..]) {
        (Side::Green, [first, ..]) if stage.rulebook.has_custom_sides() => *first,
        (Side::Green, _) => Side::Red,
        (own, _) => own,
    }
}

/// The map's objects, each with a label such as `own-flag` or `point-2`. Objects of one kind and side are
/// numbered from the viewer's base outwards.
pub(super) fn label_objects(stage: &Stage, viewer: Side) -> Vec<(String, Object)> {
    let base = stage.space.marks().iter().find(|mark| mark.kind == Mark::BASE && mark.side == Some(viewer));
    let metres_from_base =
        |object: &Object| base.map_or(0.0, |base| stage.space.distance(base.position, object.home));
    let class = |object: &Object| -> (RelativeSide, Name) {
        (RelativeSide::of_object(object, viewer, stage), object.kind)
    };
    let mut objects = stage.objects.clone();
    objects.sort_by(|one, other| {
        class(one).cmp(&class(other)).then(metres_from_base(one).total_cmp(&metres_from_base(other)))
    });

    let mut labelled = Vec::new();
    for same_class in objects.chunk_by(|one, other| class(one) == class(other)) {
        for (object, rank) in same_class.iter().zip(1..) {
            labelled.push((label(object, rank, viewer, stage), *object));
        }
    }
    labelled
}

fn label(object: &Object, rank: usize, viewer: Side, stage: &Stage) -> String {
    let kind = object.kind;
    if object.side.is_none() {
        return format!("{kind}-{rank}");
    }
    let side = RelativeSide::of_object(object, viewer, stage).name(viewer);
    if rank == 1 { format!("{side}-{kind}") } else { format!("{side}-{kind}-{rank}") }
}
