//! The pages' files, which are embedded in the program.

/// Pairs each file's name with its text.
macro_rules! embedded {
    ($($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!("../../assets/web/", $name)))),+] };
}

/// The pages are plain JavaScript modules, so building Greenroom needs no Node and a page fetches nothing else.
pub(super) const FILES: &[(&str, &str)] = &embedded![
    "address.js",
    "agent-details.js",
    "agents-panel.js",
    "audience.html",
    "audience.js",
    "cameras.js",
    "capture.js",
    "cast.js",
    "chains.js",
    "connection.js",
    "details.js",
    "dom.js",
    "frames.js",
    "glyphs.js",
    "ledger.js",
    "links.js",
    "lists.js",
    "map-overlay.js",
    "map-painter.js",
    "map-view.js",
    "mediator-panel.js",
    "meshes.js",
    "messages-panel.js",
    "newsroom-panel.js",
    "now-panel.js",
    "objects.js",
    "painter.js",
    "phases.js",
    "places-view.js",
    "play.html",
    "play.js",
    "playback.js",
    "player-chat.js",
    "player-controls.js",
    "player-scene.js",
    "player-seat.js",
    "player-teams.js",
    "renderer.js",
    "row-list.js",
    "rulebook.js",
    "sidebar.js",
    "sides.js",
    "situation.js",
    "society-view.js",
    "stage.js",
    "store.js",
    "team-details.js",
    "teams-panel.js",
    "terrain.js",
    "ticker.js",
    "timeline.js",
    "units.js",
    "viewer.css",
    "viewport.js",
    "watch-page.js",
    "watch.html",
    "watch.js",
    "world-view.js",
];

/// The text of the file with this name.
pub(super) fn text(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(file_name, _)| *file_name == name).map(|(_, text)| *text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_that_a_script_imports_is_served() {
        for (name, script) in FILES {
            let imports = script.lines().filter(|line| !line.contains("@import"));
            for module in imports.filter_map(|line| line.split_once(" from \"./")?.1.strip_suffix("\";")) {
                assert!(text(module).is_some(), "{name} imports {module}");
            }
        }
    }
}
