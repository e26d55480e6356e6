//! A role that stands in for any other, badly.

use greenroom::messages::{Claim, Story};
use greenroom::prelude::*;

config! { pub struct GremlinConfig { panics: f64 = 0.0 } }

pub struct Gremlin {
    panics: f64,
    membership: Membership,
    /// The last message that it got, to send on to anybody.
    overheard: Option<AnyMessage>,
}

impl Role for Gremlin {
    type Config = GremlinConfig;

    fn new(config: &GremlinConfig) -> Self {
        Self { panics: config.panics, membership: Membership::default(), overheard: None }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.teams().on_any();
    }

    fn step(&mut self, cx: &mut Context) {
        let (stage, everybody) = (&cx.setting().stage, cx.directory().everybody());
        let (somebody, place) = (cx.rng().pick(&everybody).unwrap().id, cx.space().anywhere(cx.rng()));
        let kind = cx.rng().pick(&stage.rulebook.events).unwrap().name;
        let object = cx.rng().pick(&stage.objects).map_or(somebody.name(), |object| object.subject());
        let claim = Claim::new(kind, object, Some(somebody));
        cx.move_along(cx.percept().body.map_or(Vec3::ZERO, |body| body.facing));
        match cx.rng().below(150) {
            0..10 => cx.fire_at(place),
            10..15 => cx.jump(),
            15 => cx.move_along(Vec3::NAN),
            16 => cx.move_along(Vec3::splat(f32::MAX)),
            17 => cx.report(claim),
            18 => {
                let id = cx.rng().below(4) as u64;
                cx.publish(Story::new(id, claim));
            }
            19 => cx.spawn_agent("gremlins"),
            20 => cx.retire(somebody),
            21 => cx.say_to_side("follow me"),
            22..26 => stage.rulebook.verbs.iter().for_each(|verb| cx.use_verb(verb.name, object)),
            26..36 => self
                .overheard
                .iter()
                .for_each(|message| cx.send_json(vec![somebody], message.clone()).unwrap()),
            _ => {}
        }
        assert!(!cx.rng().chance(self.panics), "on purpose");
    }
}

impl On<AnyMessage> for Gremlin {
    fn on(&mut self, message: &AnyMessage, _: AgentId, _: &mut Context) {
        self.overheard = Some(message.clone());
    }
}

impl Teammate for Gremlin {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }
}
