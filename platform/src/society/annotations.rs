//! The `[annotations]` table, and those of the map.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Document, Loader, Maker};
use greenroom_world::annotations::{Advisor, Annotation, Annotator, Counsellor};
use greenroom_world::{Name, Problem, Stage};

use super::loader::Files;
use super::tree::{Node, Source};
use super::{Reader, check_name};
use crate::Platform;
use crate::registry::RulesMaker;
use crate::script::advisor;

const MAX_ANNOTATIONS: usize = 10_000;

#[derive(Default)]
pub(super) struct Annotations {
    pub(super) all: BTreeMap<Name, Annotation>,
    advisors: BTreeMap<Name, Maker<dyn Advisor>>,
}

impl Annotations {
    /// One of the society's replaces the map's of the same name, and `false` removes it.
    pub(super) fn read(
        platform: &Platform,
        table: &Node,
        stage: &Stage,
        files: &Files,
    ) -> Result<Self, Problem> {
        let mut annotations = Self::default();
        if table.to_json() == false {
            return Ok(annotations);
        }
        if let Some((label, text)) =
            stage.space.map().map(|map| map.annotations()).filter(|(_, text)| !text.is_empty())
        {
            let source = Source {
                label: label.to_owned(),
                text: Some(text.to_owned()),
                folder: PathBuf::new(),
                is_trusted: false,
            };
            let own = Node::parse(&Arc::new(source))?.filtered(|id| table.get(id).is_none());
            annotations
                .add_all(platform, &own, stage, None)
                .map_err(|problem| own.locate(problem).settled())?;
        }
        annotations
            .add_all(platform, table, stage, Some(files))
            .map_err(|problem| problem.at_key("annotations"))?;
        Ok(annotations)
    }

    fn add_all(
        &mut self,
        platform: &Platform,
        table: &Node,
        stage: &Stage,
        files: Option<&Files>,
    ) -> Result<(), Problem> {
        table.check_table()?;
        if table.entries().len() > MAX_ANNOTATIONS {
            return Err(Problem::new("there are too many annotations")
                .help(format!("a file may have {MAX_ANNOTATIONS}")));
        }
        let mut kept = table.entries().iter().filter(|(_, keys)| keys.to_json() != false);
        kept.try_for_each(|(id, keys)| {
            self.add(platform, id, keys, stage, files).map_err(|problem| problem.at_key(id))
        })
    }

    fn add(
        &mut self,
        platform: &Platform,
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
                (Counsellor::Advisor(name), _) => platform.advisors.get(name).cloned(),
                (Counsellor::Script(text), _) => {
                    advisor::load(Document::new(format!("the script of `{id}`"), text.clone()))
                }
                (Counsellor::File(name), Some(files)) => {
                    advisor::load(files.within(&keys.table("game")).read("file", name)?)
                }
                _ => Err(Problem::new("a map cannot name a script's file")
                    .help("put this annotation in the society")),
            });
        let advisor = advisor.transpose().map_err(|problem| problem.at_key("game"))?;
        self.advisors.extend(advisor.map(|advisor| (Name::new(id), advisor)));
        self.all.insert(Name::new(id), annotation);
        Ok(())
    }

    pub(super) fn into_rules(self) -> RulesMaker {
        Arc::new(move || {
            Box::new(Annotator::new(
                self.all.clone(),
                self.advisors.iter().map(|(id, make)| (*id, make())).collect(),
            ))
        })
    }
}
