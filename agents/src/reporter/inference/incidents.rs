//! The inference for incidents. An incident shows its kind and how it ended, so the work is in claiming each only once.

use std::collections::BTreeMap;

use greenroom_world::games::Incident;
use greenroom_world::{Deed, Name, Percept, SeenObject, Span, Stage, Time};
use serde_json::json;

use super::Inference;
use crate::messages::{Basis, Claim};
use crate::runtime::Notion;

/// Reports each incident that it sees, with what it needs, and how each ended.
#[derive(Debug, Default)]
pub struct IncidentInference {
    by_site: BTreeMap<Name, Memory>,
}

/// An incident in the state in which it was claimed.
#[derive(Debug)]
struct Memory {
    object: SeenObject,
    seen_at: Time,
    /// After this, the same sight at the site would be another incident.
    expires_at: Time,
}

impl IncidentInference {
    /// The claim for an object in sight, if it is an incident in a state that has not been claimed.
    pub(crate) fn claim(&mut self, object: &SeenObject, percept: &Percept, stage: &Stage) -> Option<Claim> {
        let kind = stage.rulebook.incidents.get(&object.kind)?;
        let now = percept.time;
        if let Some(memory) = self.by_site.get_mut(&object.id)
            && memory.object == *object
            && now <= memory.expires_at
        {
            memory.seen_at = now;
            return None;
        }
        let is_open = object.state == object.kind;
        let lasts = if is_open { kind.lasts.longest } else { Incident::AFTERMATH };
        let earlier =
            self.by_site.insert(object.id, Memory { object: *object, seen_at: now, expires_at: now + lasts });
        if is_open {
            return Some(outbreak_claim(object.kind, object.id, stage, now));
        }
        let mut claim = Claim::new(Incident::ending(object.kind, object.state), object.id, None);
        claim.at = Some(now);
        claim.place = Some(object.position);
        if earlier.is_some_and(|earlier| now - earlier.seen_at == Span::TICK) {
            claim.basis = Basis::Witnessed;
            if object.state == Incident::RESOLVED {
                let work = Some(Deed { verb: Incident::WORK, target: object.id });
                claim.player =
                    percept.sightings.iter().filter(|seen| seen.deed == work).find_map(|seen| seen.id);
            }
        }
        Some(claim)
    }
}

/// The claim that an incident of this kind is open at a site.
pub(crate) fn outbreak_claim(kind: Name, site: Name, stage: &Stage, now: Time) -> Claim {
    let needs = stage.rulebook.incidents.get(&kind).map(|kind| kind.needs_in_words());
    Claim {
        at: Some(now),
        place: stage.place_of(site),
        data: json!({ "needs": needs }),
        ..Claim::new(kind, site, None)
    }
}

impl Inference for IncidentInference {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        for object in &percept.objects {
            claims.extend(self.claim(object, percept, stage));
        }
        self.by_site.retain(|_, memory| percept.time <= memory.expires_at);
    }

    fn forget(&mut self) {
        self.by_site.clear();
    }

    fn beliefs(&self, _: &Stage) -> Vec<Notion> {
        let notion = |Memory { object, seen_at, .. }: &Memory| {
            Notion::new(object.id, object.state, Some(object.position)).as_of(*seen_at)
        };
        self.by_site.values().map(notion).collect()
    }
}
