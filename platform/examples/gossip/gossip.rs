//! Walks straight on, and tells whoever is nearest a rumour.
use greenroom::prelude::*;

message! { "rumour", struct Rumour { hops: u32 } }
config! { pub struct Keys { source: bool = false } }
pub struct Gossip(Option<u32>);

impl Role for Gossip {
    type Config = Keys;
    fn new(keys: &Keys) -> Self {
        Self(keys.source.then_some(0))
    }
    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Rumour>().sends::<Rumour>();
    }
    fn step(&mut self, cx: &mut Context) {
        cx.move_along(cx.percept().body.map_or(Vec3::ZERO, |body| body.facing));
        if let Some((hops, other)) = self.0.zip(cx.percept().nearest_known()) {
            cx.send(other, Rumour { hops: hops + 1 });
        }
    }
}

impl On<Rumour> for Gossip {
    fn on(&mut self, rumour: &Rumour, _from: AgentId, cx: &mut Context) {
        cx.count("told", if self.0.is_none() { 1.0 } else { 0.0 });
        self.0.get_or_insert(rumour.hops);
    }
}
