//! `cargo bench --bench mediator`: what one request costs a mediator in a match, from `recruit` to `invite`.

use divan::Bencher;
use greenroom::messages::{Accept, Advertise, Invite, Recruit, Situation, TeamLog};
use greenroom::prelude::*;
use greenroom::testkit::rehearse;
use greenroom_agents::mediator::Mediator;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

/// Each advert offers all three roles of Capture the Flag, and its provider stands somewhere on the map. The mediator
/// first finishes so many raids, so that it has a record to rate them by, and explores.
#[divan::bench(args = [10, 3_000], sample_count = 200, sample_size = 1)]
fn raid_against_1000_adverts(bencher: Bencher, earlier_raids: u64) {
    let platform = Platform::new();
    let recipe = greenroom::Recipe::new("newsroom");
    let society = platform.prepare(&recipe).expect("a society");
    let points = society.setting().stage.space.points();
    let mut mediator = rehearse::<Mediator>(&platform, &recipe, Side::Green, "").expect("a mediator");
    for number in 0..1_000 {
        let name = format!("red-{number}");
        let roles = ["runner", "escort", "guard"].map(Name::fixed);
        mediator.meet(&name, Offer::PARTICIPANT, Side::Red).receive(&name, Advertise::new(roles.to_vec()));
        mediator.receive(&name, Situation::at(points[number * 7 % points.len()]));
    }
    let mediator = std::cell::RefCell::new(mediator);
    let raid = Recruit::new("raid".into()).about(Some("blue".into()), points.last().copied());
    let ask = || mediator.borrow_mut().receive("red-0", raid.clone()).step().sent::<Invite>();
    let accept_and_finish = |invitations: Vec<(Vec<AgentId>, Invite)>| {
        let mut mediator = mediator.borrow_mut();
        for (to, invite) in invitations {
            mediator.receive(to[0].as_str(), Accept::new(invite.team));
        }
        let last_log = mediator.step().wait(Span::seconds(91)).sent::<TeamLog>().pop();
        assert!(last_log.is_some_and(|(_, log)| log.terms.is_some()), "the team did not form");
    };
    for _ in 0..earlier_raids {
        accept_and_finish(ask());
    }
    // Only the request is timed. Finishing the last one, which frees its members, counts as set-up.
    let invitations = std::cell::Cell::new(ask());
    bencher
        .with_inputs(|| accept_and_finish(invitations.take()))
        .bench_local_values(|()| invitations.set(ask()));
}
