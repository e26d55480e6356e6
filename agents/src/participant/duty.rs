//! What a team asks of its member: which errands serve the team, and whom to escort.

use glam::Vec3;
use greenroom_world::AgentId;
use greenroom_world::games::Goal;

use super::beliefs::Ally;
use super::plan::Plan;
use super::playbook::{Errand, Target};
use super::situation::Situation;
use super::{Task, tuning};

/// A supporting member does not cross the map to join a leader who is farther off than this.
const JOIN_WITHIN_METRES: f32 = 15.0;
/// A leader who is less than this behind is as good as abreast.
const ABREAST_METRES: f32 = 3.0;
/// This near to the team's goal, a supporting member heads for the goal itself, since trailing its leader
/// would leave it outside.
const ARRIVING_METRES: f32 = 12.0;

/// A player to stay with, and where it was last known to be.
#[derive(Debug, Clone, Copy)]
pub(super) struct Escorted {
    pub(super) id: AgentId,
    pub(super) position: Vec3,
}

impl Situation<'_> {
    /// How far an errand serves the participant's team, from 0 to 1.
    ///
    /// A mediator does not know where players are heading, so it may send a member to stand at a position that
    /// non-members will reach first. The member is then needed less.
    pub(super) fn team_value(&self, errand: &Errand) -> f32 {
        let Some((_, muster)) = self.duty else { return 0.0 };
        if !self.is_duty(errand) {
            return 0.0;
        }
        let is_to_occupy = matches!(errand.objective.goal, Goal::Control { .. } | Goal::Hold { .. });
        match errand.target {
            Some(target) if is_to_occupy && !target.is_portable => {
                let ahead = self.allies_ahead(target, target.home);
                let non_members = ahead.filter(|ally| muster.terms.role_of(ally.id).is_none()).count();
                tuning::NON_MEMBER_CROWDING.reduce(1.0, non_members)
            }
            _ => 1.0,
        }
    }

    /// Whether a plan is work for the participant's team.
    pub(super) fn serves_team(&self, plan: Plan) -> bool {
        self.playbook.errand(plan).is_some_and(|errand| self.is_duty(errand))
    }

    /// Whether the errand is about the team's subject, and the participant has had no news of that since the team
    /// formed. It then takes the requester's word that there is work to do.
    pub(super) fn is_taken_on_trust(&self, errand: &Errand) -> bool {
        let (Some((_, muster)), Some(target)) = (self.duty, errand.target) else { return false };
        let seen_at = self.beliefs.dated_whereabouts(target.id).map(|(_, time)| time);
        muster.recruit.subject == Some(target.subject)
            && seen_at.is_none_or(|time| time < muster.terms.from)
            && self.is_duty(errand)
    }

    /// Whether the team has named this errand's object as the place to deliver to. A team that formed before the
    /// participant took up its load named it for another carrier, who has since fallen on the way there.
    pub(super) fn is_delivery_for_team(&self, errand: &Errand) -> bool {
        let (Some((_, muster)), Some(target)) = (self.duty, errand.target) else { return false };
        muster.recruit.subject == Some(target.subject)
            && self.beliefs.carrying_since().is_some_and(|since| since <= muster.terms.from)
            && self.is_duty(errand)
    }

    /// Where the team is wanted, if the errand is about its subject.
    pub(super) fn team_place(&self, target: Target) -> Option<Vec3> {
        let (_, muster) = self.duty?;
        if muster.recruit.subject == Some(target.subject) { muster.recruit.place } else { None }
    }

    /// Whether the participant's role in its team calls for this errand.
    pub(super) fn is_duty(&self, errand: &Errand) -> bool {
        let Some((role, muster)) = self.duty else { return false };
        let is_about_team_subject =
            |errand: &Errand| errand.target.map(|target| target.subject) == muster.recruit.subject;
        let mut errands_of_role = self.playbook.errands.iter().filter(|errand| errand.roles.contains(&role));
        if errand.roles.contains(&role) {
            // Where the role could work on several objects, the subject of the team's request says which.
            return is_about_team_subject(errand) || !errands_of_role.any(is_about_team_subject);
        }
        // A supporting role, such as a wingman, also works on the errand that the team was requested for.
        let is_supporting_role = errands_of_role.any(|errand| errand.objective.goal == Goal::Support);
        is_supporting_role
            && errand.target.is_some()
            && is_about_team_subject(errand)
            && errand.requests.iter().any(|request| request.name == muster.recruit.request)
    }

    /// The carrier of the errand's object, or else the team's leader: the member who does its main work.
    pub(super) fn player_to_escort(&self, errand: &Errand) -> Option<Escorted> {
        if let Some(target) = errand.target
            && let Some(object) = self.beliefs.whereabouts(target.id)
            && let Some(carrier) = object.carrier
        {
            return Some(Escorted { id: carrier, position: object.position });
        }
        let (_, muster) = self.duty?;
        if !self.is_duty(errand) {
            return None;
        }
        let mut members =
            self.beliefs.allies(self.now).filter(|ally| muster.terms.role_of(ally.id).is_some());
        let leader = match errand.target {
            Some(_) => members.find(|member| member.task == Task::Attack)?,
            None => members.find(|member| member.task != Task::Escort)?,
        };
        let is_worth_following = match (errand.target, muster.recruit.place) {
            (Some(target), _) => self.is_worth_joining(leader, target.home),
            (None, Some(goal)) => {
                self.distance_to(goal) > ARRIVING_METRES && self.is_worth_joining(leader, goal)
            }
            (None, None) => self.playbook.is_healer || self.distance_to(leader.position) < JOIN_WITHIN_METRES,
        };
        is_worth_following.then_some(Escorted { id: leader.id, position: leader.position })
    }

    /// Whether the leader can be joined on the way to `goal`, without turning back or crossing the map. A healer
    /// joins its leader from anywhere, since it is of most use there.
    fn is_worth_joining(&self, leader: Ally, goal: Vec3) -> bool {
        if self.playbook.is_healer {
            return true;
        }
        let metres_behind = self.space.distance(goal, leader.position) - self.distance_to(goal);
        metres_behind < ABREAST_METRES && self.distance_to(leader.position) < JOIN_WITHIN_METRES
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

    fn at(x: f32) -> Vec3 {
        Vec3::new(x, 4.5, 0.0)
    }

    /// Puts `red-1` at `x`, in a team with `red-2` that is to assault the point at 30 metres. The other point
    /// is at 10 metres. Each of `allies`, given by name and `x`, is heading for the team's point.
    ///
    /// Returns the task of `red-1`, and whether it heads right (1) or left (-1).
    fn task_and_heading(role: &str, x: f32, allies: &[(&str, f32)]) -> (Task, f32) {
        let setting = testkit::hall_with_points();
        let me = AgentId::new("red-1");
        let mut player = testkit::rehearse_in::<Participant>(setting.clone(), "red-1", Side::Red, json!({}));
        player.percept.body = Some(OwnBody::new(me, Side::Red, at(x)));

        let request = Name::new("assault");
        let other_role = if role == "holder" { "wingman" } else { "holder" };
        let members =
            vec![Member::new(me, Name::new(role)), Member::new(AgentId::new("red-2"), Name::new(other_role))];
        let terms = Terms::new(members, Time::START, &setting.requests[&request], Some(FAR_POINT));
        let recruit = Recruit::new(request).about(Some(FAR_POINT), Some(at(30.5)));
        player.receive("mediator", Invite::new(1, request, Name::new(role)));
        player.receive("mediator", Muster::new(1, recruit, terms));
        for &(ally, x) in allies {
            let callout = Callout { target: Some(FAR_POINT), ..Callout::new(Some(at(x)), Task::Attack) };
            player.receive(ally, callout);
        }
        let heading = player.step().action().movement.x.signum();
        (player.role.plan.task, heading)
    }

    #[test]
    fn a_member_gives_way_to_outsiders_who_are_nearer_but_not_to_its_own_team() {
        assert_eq!(task_and_heading("holder", 15.0, &[]), (Task::Attack, 1.0));
        assert_eq!(task_and_heading("holder", 15.0, &[("red-2", 25.0)]), (Task::Attack, 1.0));
        assert_eq!(task_and_heading("holder", 15.0, &[("red-3", 5.0)]), (Task::Attack, 1.0));
        assert_eq!(task_and_heading("holder", 15.0, &[("red-3", 25.0)]), (Task::Attack, -1.0));
    }

    #[test]
    fn a_wingman_goes_along_with_its_leader_but_does_not_turn_back() {
        assert_eq!(task_and_heading("wingman", 16.0, &[("red-2", 20.0)]), (Task::Escort, 1.0));
        assert_eq!(task_and_heading("wingman", 16.0, &[("red-2", 8.0)]), (Task::Attack, 1.0));
    }

    #[test]
    fn a_wingman_does_not_cross_the_map_for_its_leader() {
        assert_eq!(task_and_heading("wingman", 15.0, &[("red-2", 29.0)]).0, Task::Escort);
        assert_eq!(task_and_heading("wingman", 15.0, &[("red-2", 31.0)]).0, Task::Attack);
    }

    #[test]
    fn a_wingman_steps_onto_the_place_itself() {
        assert_eq!(task_and_heading("wingman", 27.8, &[("red-2", 30.5)]), (Task::Attack, 1.0));
    }
}
