//! The `[annotations]` table, and those of the map.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Document, Loader, Maker};
use greenroom_config::names::check_name;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_world::annotations::{Advisor, Annotation, Annotator, Counsellor};
use greenroom_world::{Name, Problem, Stage};

use super::loader::Files;
use crate::registry::Registry;
use crate::society::RulesMaker;

const MAX_ANNOTATIONS: usize = 10_000;

#[derive(Default)]
pub(super) struct Annotations {
    pub(super) all: BTreeMap<Name, Annotation>,
    advisors: BTreeMap<Name, Maker<dyn Advisor>>,
}

impl Annotations {
    /// One of the society's replaces the map's of the same name, and `false` removes it.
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
        let mut names_on_map = Vec::new();
        if let Some((label, text)) =
            stage.space.map().map(|map| map.annotations()).filter(|(_, text)| !text.is_empty())
        {
            let source = Source {
                label: label.to_owned(),
                text: Some(text.to_owned()),
                folder: PathBuf::new(),
                is_trusted: false,
            };
            let on_map = Node::parse(&Arc::new(source))?;
            names_on_map.extend(on_map.entries().iter().map(|(id, _)| id.clone()));
            let own = on_map.filtered(|id| table.get(id).is_none());
            annotations
                .add_all(registry, &own, stage, None)
                .map_err(|problem| own.locate(problem).settled())?;
        }
        annotations
            .add_all(registry, table, stage, Some(files))
            .and_then(|()| annotations.check_removals(table, &names_on_map))
            .map_err(|problem| problem.at_key("annotations"))?;
        Ok(annotations)
    }

    /// A `false` that removes nothing is most likely a misspelt name.
    fn check_removals(&self, table: &Node, names_on_map: &[String]) -> Result<(), Problem> {
        for (id, keys) in table.entries() {
            if keys.is_false() && !keys.replaces_table && !names_on_map.contains(id) {
                return Err(Problem::unknown("annotation", id, self.all.keys()).at_key(id));
            }
        }
        Ok(())
    }

    fn add_all(
        &mut self,
        registry: &Registry,
        table: &Node,
        stage: &Stage,
        files: Option<&Files>,
    ) -> Result<(), Problem> {
        table.check_table()?;
        if table.entries().len() > MAX_ANNOTATIONS {
            return Err(Problem::new("there are too many annotations")
                .help(format!("a file may have {MAX_ANNOTATIONS}")));
        }
        let mut kept = table.entries().iter().filter(|(_, keys)| !keys.is_false());
        kept.try_for_each(|(id, keys)| {
            self.add(registry, id, keys, stage, files).map_err(|problem| problem.at_key(id))
        })
    }

    fn add(
        &mut self,
        registry: &Registry,
        id: &str,
        keys: &Node,
        stage: &Stage,
        files: Option<&Files>,
    ) -> Result<(), Problem> {
        check_name(id)?;
        let annotation: Annotation = Reader::new(keys).read()?;
        annotation.check(stage)?;
        let advisor =
            annotation.game.as_ref().map(|game| match (game, files) {
                (Counsellor::Advisor(name), _) => registry.advisors.get(name).cloned(),
                (Counsellor::Script(text), _) => {
                    registry.language.advisor(Document::new(format!("the script of `{id}`"), text.clone()))
                }
                (Counsellor::File(name), Some(files)) => {
                    registry.language.advisor(files.within(&keys.table("game")).read("file", name)?)
                }
                _ => Err(Problem::new("a map cannot name a script's file")
                    .help("put this annotation in the society")),
            });
        let advisor = advisor.transpose().map_err(|problem| problem.at_key("game"))?;
        self.advisors.extend(advisor.map(|advisor| (Name::new(id), advisor)));
        self.all.insert(Name::new(id), annotation);
        Ok(())
    }

    pub(super) fn into_rules(self, is_adventure: bool) -> RulesMaker {
        Arc::new(move || {
            let advisors = self.advisors.iter().map(|(id, make)| (*id, make())).collect();
            Box::new(Annotator::new(self.all.clone(), advisors).for_adventure(is_adventure))
        })
    }
}
