//! The annotations of a society: those in its map, and those in its `[annotations]` table.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::runtime::{Document, Loader, Maker};
use greenroom_config::names::check_name;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::annotations::{Advisor, Annotation, Annotator, Counsellor};
use greenroom_world::{Name, Problem, Stage};

use super::files::Files;
use super::{capacity, parse_text};
use crate::registry::Registry;
use crate::society::RulesMaker;

const MAX_ANNOTATIONS_PER_FILE: usize = 10_000;

/// Annotations that have been checked against the stage.
#[derive(Default)]
pub(super) struct Annotations {
    pub(super) by_id: BTreeMap<Name, Annotation>,
    /// The advisor of each game-playing annotation, by the annotation's id.
    advisors: BTreeMap<Name, Maker<dyn Advisor>>,
}

/// What it takes to read the annotations of one file.
struct AnnotationReader<'a> {
    registry: &'a Registry,
    stage: &'a Stage,
    /// `None` for the annotations of a map, which may not name other files.
    files: Option<&'a Files<'a>>,
}

impl Annotations {
    /// Reads the map's annotations, and then those in `table`. One in the table replaces the map's of the same id,
    /// and `false` removes it. If the table itself is `false`, there are none.
    pub(super) fn read(
        registry: &Registry,
        table: &Node,
        stage: &Stage,
        files: &Files,
    ) -> Result<Self, Problem> {
        let mut annotations = Self::default();
        if table.is_false() {
            return Ok(annotations);
        }
        let on_map = parse_from_map(stage)?;
        if let Some(on_map) = &on_map {
            let kept = on_map.filtered(|id| table.get(id).is_none());
            let reader = AnnotationReader { registry, stage, files: None };
            annotations
                .add_all(&kept, &reader)
                .map_err(|problem| kept.locate(problem).without_society_key())?;
        }
        let at_table = |problem: Problem| problem.at_key("annotations");
        let reader = AnnotationReader { registry, stage, files: Some(files) };
        annotations.add_all(table, &reader).map_err(at_table)?;
        annotations.check_removals(table, on_map.as_ref()).map_err(at_table)?;
        let is_scripted = |annotation: &&Annotation| {
            matches!(annotation.game, Some(Counsellor::Script(_) | Counsellor::File(_)))
        };
        capacity::check_scripts("advisors", annotations.by_id.values().filter(is_scripted).count())
            .map_err(at_table)?;
        Ok(annotations)
    }

    /// The rules that resolve the annotations for agents during a run.
    pub(super) fn into_rules(self, is_all_witnessed: bool) -> RulesMaker {
        Arc::new(move || {
            let advisors = self.advisors.iter().map(|(id, make)| (*id, make())).collect();
            Box::new(Annotator::new(self.by_id.clone(), advisors).witnessing_everything(is_all_witnessed))
        })
    }

    /// Refuses a `false` that removes nothing, since that is most likely a misspelt id.
    fn check_removals(&self, table: &Node, on_map: Option<&Node>) -> Result<(), Problem> {
        for (id, keys) in table.entries() {
            let is_on_map = || on_map.is_some_and(|on_map| on_map.get(id).is_some());
            if keys.is_false() && !keys.replaces_table && !is_on_map() {
                return Err(Problem::unknown("annotation", id, self.by_id.keys()).at_key(id));
            }
        }
        Ok(())
    }

    fn add_all(&mut self, table: &Node, reader: &AnnotationReader) -> Result<(), Problem> {
        table.check_table()?;
        if table.entries().len() > MAX_ANNOTATIONS_PER_FILE {
            return Err(Problem::new("there are too many annotations")
                .help(format!("a file may have {MAX_ANNOTATIONS_PER_FILE}")));
        }
        for (id, keys) in table.entries() {
            if !keys.is_false() {
                self.add(id, keys, reader).map_err(|problem| problem.at_key(id))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, id: &str, keys: &Node, reader: &AnnotationReader) -> Result<(), Problem> {
        check_name(id)?;
        let annotation: Annotation = Reader::new(keys).read()?;
        annotation.check(reader.stage)?;
        if let Some(counsellor) = &annotation.game {
            let advisor = reader.advisor(id, counsellor, keys).map_err(|problem| problem.at_key("game"))?;
            self.advisors.insert(Name::new(id), advisor);
        }
        self.by_id.insert(Name::new(id), annotation);
        Ok(())
    }
}

impl AnnotationReader<'_> {
    /// Finds or compiles the advisor that an annotation's `game` key gives. `keys` is the annotation's table.
    fn advisor(&self, id: &str, counsellor: &Counsellor, keys: &Node) -> Result<Maker<dyn Advisor>, Problem> {
        let script = match (counsellor, self.files) {
            (Counsellor::Advisor(name), _) => return self.registry.advisors.get(name).cloned(),
            (Counsellor::Script(text), _) => Document::new(format!("the script of `{id}`"), text.clone()),
            (Counsellor::File(name), Some(files)) => files.within(&keys.table("game")).read("file", name)?,
            _ => {
                let problem = Problem::new("a map cannot name a script's file");
                return Err(problem.help("put this annotation in the society"));
            }
        };
        self.registry.language.advisor(script)
    }
}

/// The table of annotations in the stage's map, if it has any.
fn parse_from_map(stage: &Stage) -> Result<Option<Node>, Problem> {
    let Some(map) = stage.space.map() else { return Ok(None) };
    let (label, text) = map.annotations();
    if text.is_empty() {
        return Ok(None);
    }
    parse_text(label.to_owned(), text.to_owned(), false).map(Some)
}
