//! Taking an agent's answer, and refusing what it may not do.

use greenroom_world::{Action, Advance, AgentId, Span, Time};

use super::{Company, undeliverable};
use crate::messages::Advertise;
use crate::runtime::{Envelope, Incident, Outbox, Refusal, Tick, Wake};

impl Company {
    /// Moves an agent's answer into the tick. Gives the cause if it has failed once too often.
    pub(super) fn settle(
        &mut self,
        place: usize,
        outbox: Box<Outbox>,
        tick: &mut Tick,
        advance: &mut Advance,
    ) -> Option<String> {
        let (seat, next) = (&mut self.seats[place], tick.scene.time + Span::TICK);
        let me = seat.profile.clone();
        tick.is_live |= outbox.is_live;
        if let Some(cause) = outbox.failure {
            let Some(left) = seat.resident.restarts_left.checked_sub(1) else { return Some(cause) };
            (seat.resident.restarts_left, seat.wake) = (left, Wake::NextTick);
            tick.incidents.push((me, Incident::Restarted(cause)));
            return None;
        }
        seat.wake = outbox.wake;
        if let Some(advert) = outbox.mail.iter().rev().find_map(Envelope::open::<Advertise>) {
            seat.own_advert = Some(advert.clone());
        }
        tick.thoughts.extend(outbox.thoughts.map(|thoughts| (me.id, thoughts)));
        tick.mail.extend(outbox.mail);
        for (kind, sender) in outbox.ignored {
            self.directory
                .profile(sender)
                .into_iter()
                .for_each(|sender| undeliverable(sender, kind, me.id, tick));
        }
        let mut refusals = Vec::from_iter((outbox.dropped > 0).then_some(Refusal::Messages(outbox.dropped)));
        if !outbox.action.is_finite() {
            refusals.push(Refusal::Action);
        } else if !me.has_body && outbox.action != Action::default() {
            refusals.push(Refusal::Bodiless);
        } else if let Some(deed) =
            outbox.action.deed.filter(|deed| self.setting.stage.rulebook.verb(deed.verb).is_none())
        {
            refusals.push(Refusal::Verb(deed.verb));
        } else if let Some(weapon) = (outbox.action.weapon)
            .filter(|&name| self.setting.stage.rulebook.weapons.iter().all(|weapon| weapon.name != name))
        {
            refusals.push(Refusal::Weapon(weapon));
        } else if me.has_body {
            advance.actions.push((me.id, outbox.action));
        }
        for (metric, amount) in outbox.counts {
            if amount.is_finite() {
                tick.counts.push((me.clone(), metric, amount))
            } else {
                refusals.push(Refusal::Metric)
            }
        }
        refusals.extend(
            outbox
                .spawns
                .into_iter()
                .filter(|&group| !self.population.spawn(group, me.id, next))
                .map(Refusal::Spawn),
        );
        refusals.extend(
            outbox
                .retirements
                .into_iter()
                .filter(|&agent| !self.retire(agent, me.id, next))
                .map(Refusal::Retirement),
        );
        tick.incidents.extend(refusals.into_iter().map(|refusal| (me.clone(), Incident::Refused(refusal))));
        None
    }

    /// False if `by` has no say over the agent.
    fn retire(&mut self, agent: AgentId, by: AgentId, time: Time) -> bool {
        let Ok(place) = self.seat(agent) else { return false };
        let seat = &mut self.seats[place];
        let has_say = agent == by || self.population.is_open(seat.profile.group);
        if has_say {
            (seat.leaves_at, seat.leaves_for_good) =
                (Some(seat.leaves_at.map_or(time, |own| own.min(time))), true);
        }
        has_say
    }
}
