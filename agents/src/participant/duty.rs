//! What a member's team asks of it: which errands serve the team, and whom to stay with.

use glam::Vec3;
use greenroom_world::AgentId;
use greenroom_world::games::Goal;

use super::Task;
use super::beliefs::Mate;
use super::choice::Situation;
use super::playbook::{Errand, Target};

const JOIN_WITHIN_METRES: f32 = 15.0;
/// A leader who is less than this behind is as good as abreast.
const ABREAST_METRES: f32 = 3.0;
/// From here on a wingman makes for the team's place itself, since trailing its leader would leave it outside.
const ARRIVING_METRES: f32 = 12.0;

impl Situation<'_> {
    /// How far an errand serves its team, from 0 to 1. A mediator does not know where players stand, so a member
    /// may be sent to a place that others are nearer to. It is then needed less.
    pub(super) fn service(&self, errand: &Errand) -> f32 {
        let Some((_, muster)) = self.duty.filter(|_| self.is_duty(errand)) else { return 0.0 };
        let is_to_stand = matches!(errand.objective.goal, Goal::Control { .. } | Goal::Hold { .. });
        let place = errand.target.filter(|target| is_to_stand && !target.is_portable);
        let others = place.into_iter().flat_map(|place| self.mates_ahead(place, place.home));
        1.0 / (1.0 + 3.0 * others.filter(|&mate| muster.terms.role_of(mate).is_none()).count() as f32)
    }

    /// Those who are making for the target and are nearer. Only they count, so that two do not both give way.
    pub(super) fn mates_ahead(&self, target: Target, position: Vec3) -> impl Iterator<Item = AgentId> {
        let own_way = self.space.distance(position, self.body.position);
        let is_ahead = move |mate: &Mate| {
            mate.target == Some(target.id) && self.space.distance(position, mate.position) < own_way
        };
        self.beliefs.mates(self.now).filter(move |(_, mate)| is_ahead(mate)).map(|(id, _)| id)
    }

    /// Where its role could work on several objects, the team's request says which. A wingman works on that too.
    fn is_duty(&self, errand: &Errand) -> bool {
        let Some((role, muster)) = self.duty else { return false };
        let is_named = |errand: &Errand| errand.target.map(|target| target.subject) == muster.recruit.subject;
        let mut of_role = self.playbook.errands.iter().filter(|errand| errand.roles.contains(&role));
        if errand.roles.contains(&role) {
            return is_named(errand) || !of_role.any(is_named);
        }
        of_role.any(|own| own.objective.goal == Goal::Support)
            && errand.target.is_some()
            && is_named(errand)
            && errand.requests.iter().any(|&(request, _)| request == muster.recruit.request)
    }

    /// Whom to stay with: the carrier, or else the teammate who is doing the team's main work.
    pub(super) fn ward(&self, errand: &Errand) -> Option<(AgentId, Vec3)> {
        if let Some((object, _)) = errand.target.and_then(|target| self.beliefs.whereabouts(target.id))
            && let Some(carrier) = object.carrier
        {
            return Some((carrier, object.position));
        }
        let (_, muster) = self.duty.filter(|_| self.is_duty(errand))?;
        let mut team = self.beliefs.mates(self.now).filter(|(id, _)| muster.terms.role_of(*id).is_some());
        let (leader, mate) = team.find(|(_, mate)| match errand.target {
            Some(_) => mate.task == Task::Attack,
            None => mate.task != Task::Escort,
        })?;
        let is_worth_it = match (errand.target, muster.recruit.place) {
            (Some(target), _) => self.can_go_along(mate, target.home),
            (None, Some(place)) => {
                self.space.distance(place, self.body.position) > ARRIVING_METRES
                    && self.can_go_along(mate, place)
            }
            (None, None) => true,
        };
        is_worth_it.then_some((leader, mate.position))
    }

    /// Nothing is gained by turning back for a leader, or by crossing the map to one.
    fn can_go_along(&self, leader: Mate, place: Vec3) -> bool {
        let (space, here) = (self.space, self.body.position);
        space.distance(place, leader.position) - space.distance(place, here) < ABREAST_METRES
            && space.distance(leader.position, here) < JOIN_WITHIN_METRES
    }
}

#[cfg(test)]
mod tests {
    use greenroom_world::{Name, OwnBody, Side, Time};
    use serde_json::json;

    use super::*;
    use crate::messages::{Callout, Invite, Member, Muster, Recruit, Terms};
    use crate::participant::Participant;
    use crate::testkit;

    const FAR_POINT: Name = Name::fixed("point-2");

    /// The task of `red-1`, and whether it heads right (1) or left (-1), in an assault with `red-2` on the point
    /// at 30 metres. The other point is at 10. Each of `mates` is making for the team's.
    fn conduct(role: &str, x: f32, mates: &[(&str, f32)]) -> (Task, f32) {
        let (setting, me, at) =
            (testkit::hall_with_points(), AgentId::new("red-1"), |x| Vec3::new(x, 4.5, 0.0));
        let mut player = testkit::rehearse_in::<Participant>(setting.clone(), "red-1", Side::Red, json!({}));
        player.percept.body = Some(OwnBody::new(me, Side::Red, at(x)));
        let (request, other_role) =
            (Name::new("assault"), if role == "holder" { "wingman" } else { "holder" });
        let members =
            vec![Member::new(me, Name::new(role)), Member::new(AgentId::new("red-2"), Name::new(other_role))];
        let terms = Terms::new(members, Time::START, &setting.requests[&request], Some(FAR_POINT));
        let recruit = Recruit { subject: Some(FAR_POINT), place: Some(at(30.5)), ..Recruit::new(request) };
        player.receive("mediator", Invite { team: 1, request, role: Name::new(role) });
        player.receive("mediator", Muster { team: 1, recruit, terms });
        for &(mate, x) in mates {
            let (position, target) = (Some(at(x)), Some(FAR_POINT));
            player.receive(
                mate,
                Callout { position, task: Task::Attack, target, foe: None, traces: Vec::new() },
            );
        }
        let heading = player.step().action().movement.x.signum();
        (player.role.plan.task, heading)
    }

    #[test]
    fn a_member_gives_way_to_outsiders_who_are_nearer_but_not_to_its_own_team() {
        assert_eq!(conduct("holder", 15.0, &[]), (Task::Attack, 1.0));
        assert_eq!(conduct("holder", 15.0, &[("red-2", 25.0)]), (Task::Attack, 1.0));
        assert_eq!(conduct("holder", 15.0, &[("red-3", 5.0)]), (Task::Attack, 1.0));
        assert_eq!(conduct("holder", 15.0, &[("red-3", 25.0)]), (Task::Attack, -1.0));
    }

    #[test]
    fn a_wingman_goes_along_with_its_leader_but_does_not_turn_back() {
        assert_eq!(conduct("wingman", 16.0, &[("red-2", 20.0)]), (Task::Escort, 1.0));
        assert_eq!(conduct("wingman", 16.0, &[("red-2", 8.0)]), (Task::Attack, 1.0));
    }

    #[test]
    fn a_wingman_does_not_cross_the_map_for_its_leader() {
        assert_eq!(conduct("wingman", 15.0, &[("red-2", 29.0)]).0, Task::Escort);
        assert_eq!(conduct("wingman", 15.0, &[("red-2", 31.0)]).0, Task::Attack);
    }

    #[test]
    fn a_wingman_steps_onto_the_place_itself() {
        assert_eq!(conduct("wingman", 27.8, &[("red-2", 30.5)]), (Task::Attack, 1.0));
    }
}
