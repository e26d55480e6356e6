//! Clients in a mediator's teams.

use super::client::{Bot, HALL, Message, Server, play};

/// A built-in participant that wants to raid, and can only escort.
const ESCORT: &str = "--lock-step --deadline 10m --wait-for 1 --set world.duration=2m --set agents.mediator.count=1 \
                      --set agents.red.count=1 --set agents.red.offers=['escort'] --set agents.red.pace=0.25 \
                      --set agents.red.weights.defend=0";

fn join(offers: &str) -> (Server, Bot) {
    let server = Server::start(HALL, ESCORT);
    let mut bot = server.join(&format!("{{Name ada}} {{Team 0}} {offers}"));
    bot.look();
    (server, bot)
}

/// Plays until a line of this type comes, or the game ends.
fn play_to(bot: &mut Bot, kind: &str) -> Option<Message> {
    let from = bot.news.len();
    loop {
        if let Some(found) =
            bot.news[from..].iter().find(|message| [kind, "FIN"].contains(&message.kind.as_str()))
        {
            return (found.kind == kind).then(|| found.clone());
        }
        play([bot], 1);
    }
}

fn answers(server: &mut Server) -> Vec<String> {
    server.summary();
    let teams = server.desk.lines("run/teams.jsonl");
    let invitations = teams.iter().flat_map(|team| team["invitations"].as_array().into_iter().flatten());
    invitations
        .filter(|one| one["agent"] == "ada")
        .map(|one| one["answer"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_client_accepts_at_the_last_moment_and_its_capture_is_its_teams_success() {
    let (mut server, mut bot) = join("{Offers runner}");
    let invitation = play_to(&mut bot, "IVT").unwrap();
    assert_eq!(
        [&invitation["Request"], &invitation["Role"], &invitation["Target"]],
        ["raid", "runner", "test.CTFFlag1"]
    );
    while bot.one("BEG")["Time"] != invitation["AnswerBy"] {
        play([&mut bot], 1);
    }
    bot.send("ACCEPT");
    let muster = play_to(&mut bot, "MUS").unwrap();
    assert!(muster["Id"] == invitation["Id"] && muster["Partners"].ends_with(" escort}"), "{}", muster.line);

    bot.order(&format!("RUNTO {{Location {}}}", &invitation["Location"]), 65);
    bot.send("RUNTO {Location -1200,0,90}");
    let dismissal = play_to(&mut bot, "DIS").unwrap();
    assert_eq!([&dismissal["Id"], &dismissal["Outcome"]], [&invitation["Id"], "succeeded"]);
    play_to(&mut bot, "FIN");
    assert_eq!(answers(&mut server)[0], "accepted");
}

#[test]
fn a_client_can_decline_or_stay_silent() {
    let (mut server, mut bot) = join("{Offers runner}");
    play_to(&mut bot, "IVT").unwrap();
    bot.send("DECLINE");
    play_to(&mut bot, "FIN");
    assert_eq!(bot.heard("MUS"), [""; 0]);
    assert_eq!(answers(&mut server)[..2], ["declined", "silent"]);
}

#[test]
fn a_client_that_offers_nothing_hears_nothing_of_teams() {
    let (mut server, mut bot) = join("");
    play_to(&mut bot, "FIN");
    assert!(["IVT", "MUS", "DIS"].iter().all(|kind| bot.heard(kind).is_empty()));
    assert_eq!(answers(&mut server), [""; 0]);
}

#[test]
fn a_client_that_offers_an_unknown_role_is_told_which_there_are() {
    let server = Server::start(HALL, ESCORT);
    let mut bot = server.join("{Team 0} {Offers guard,runer}");
    bot.read_to("FIN");
    assert!(bot.heard("VMS").concat().contains("did you mean `runner`"), "{:?}", bot.news);
}
