//! Reading Tiled's XML, with errors that name the line.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use glam::DVec2;
use roxmltree::{Document, Node, ParsingOptions};

use super::limits::Limits;
use crate::problem::{Location, Problem};

/// Groups nest a few deep. The XML parser recurses, so a file that nests by thousands must not reach it.
const MAX_DEPTH: usize = 100;
/// Tiled writes about twenty at most. The XML parser compares each attribute of an element with every other.
const MAX_ATTRIBUTES: usize = 100;

/// A map, a tileset or a template.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    /// What errors call the file.
    pub(super) source: &'a str,
    /// The file's path from the map's folder, which is empty for the map itself.
    pub(super) path: &'a str,
    pub(super) text: &'a str,
}

impl<'a> File<'a> {
    /// Parses a file whose outermost element must be `root`.
    pub(super) fn parse(self, root: &str, limits: &Limits) -> Result<Document<'a>, Problem> {
        let whole = |problem: Problem| problem.at(Location::whole(self.source));
        if self.text.trim_start().starts_with('{') {
            let problem = Problem::new(format!("this {root} is in Tiled's JSON format"));
            return Err(whole(
                problem.help("save it from Tiled as XML: a .tmx map, a .tsx tileset or a .tx template"),
            ));
        }
        check_markup(self.text, limits).map_err(whole)?;
        // Old versions of Tiled wrote a DOCTYPE. Nothing that it names is fetched.
        let options =
            ParsingOptions { allow_dtd: !self.text.contains("<!ENTITY"), ..ParsingOptions::default() };
        let document = Document::parse_with_options(self.text, options).map_err(|error| {
            let problem = Problem::new(format!("this is not valid XML: {error}"));
            problem
                .help("restore the file, or save it again from Tiled")
                .at(self.line(error.pos().row as usize))
        })?;
        limits.parts.spend(document.descendants().filter(is_part).count()).map_err(whole)?;
        let found = document.root_element();
        if found.has_tag_name("osm") {
            return Err(whole(Problem::new("this is an OpenStreetMap extract").help("end its name in .osm")));
        }
        if !found.has_tag_name(root) {
            let message = format!("this is a <{}>, and not a Tiled {root}", found.tag_name().name());
            return Err(self.problem(found, message).help(format!("give a file that holds a <{root}>")));
        }
        Ok(document)
    }

    /// The path from the map's folder to a file that this one names.
    pub(super) fn path_to(self, named: &str) -> String {
        match self.path.rsplit_once('/') {
            Some((folder, _)) if !Path::new(named).is_absolute() => format!("{folder}/{named}"),
            _ => named.to_owned(),
        }
    }

    fn line(self, number: usize) -> Location {
        let text = self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
        Location::line(self.source, number, text.trim())
    }

    pub(super) fn location(self, node: Node) -> Location {
        self.line(node.document().text_pos_at(node.range().start).row as usize)
    }

    pub(super) fn problem(self, node: Node, message: impl Display) -> Problem {
        Problem::new(message).at(self.location(node))
    }

    /// The finite number in an attribute, or `None` if the attribute is absent.
    pub(super) fn number<T: FromStr>(self, node: Node, name: &str) -> Result<Option<T>, Problem> {
        let Some(text) = node.attribute(name) else { return Ok(None) };
        let is_finite = text.trim().parse().is_ok_and(f64::is_finite);
        if is_finite && let Ok(number) = text.trim().parse() {
            return Ok(Some(number));
        }
        let problem = self.problem(node, format!("`{text:.20}` will not do as `{name}`"));
        Err(problem.help("give a number in range"))
    }

    pub(super) fn number_or<T: FromStr>(self, node: Node, name: &str, default: T) -> Result<T, Problem> {
        Ok(self.number(node, name)?.unwrap_or(default))
    }

    /// Two numbers, each of which is 0 unless it is given.
    pub(super) fn pair(self, node: Node, [x, y]: [&str; 2]) -> Result<DVec2, Problem> {
        Ok(DVec2::new(self.number_or(node, x, 0.0)?, self.number_or(node, y, 0.0)?))
    }

    /// The value that goes with an attribute's word. The first choice is the default.
    pub(super) fn choice<T: Copy>(self, node: Node, name: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let given = node.attribute(name).unwrap_or(choices[0].0);
        let words = choices.iter().map(|(word, _)| word);
        let chosen = choices.iter().find(|(word, _)| *word == given);
        let unknown = || Problem::unknown(name, &format!("{given:.40}"), words).at(self.location(node));
        chosen.map(|(_, value)| *value).ok_or_else(unknown)
    }

    /// An attribute that must be there, and must be a whole number above 0.
    pub(super) fn positive_integer(self, node: Node, name: &str) -> Result<usize, Problem> {
        if let Some(number) = self.number(node, name)?
            && number > 0
        {
            return Ok(number);
        }
        let message = format!("this <{}> has no `{name}` that will do", node.tag_name().name());
        Err(self.problem(node, message).help("give it a whole number above 0"))
    }
}

/// An element's children that have this tag.
pub(super) fn children<'a, 'input>(
    node: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

/// Whether an element counts against [`Limits::parts`].
fn is_part(node: &Node) -> bool {
    match node.tag_name().name() {
        "object" | "layer" | "objectgroup" | "group" | "chunk" | "tileset" => true,
        "tile" => node.parent().is_some_and(|parent| parent.has_tag_name("tileset")),
        _ => false,
    }
}

/// Refuses XML of any other kind that would take the parser too much memory or time.
pub(in crate::maps) fn check_xml(text: &str) -> Result<(), Problem> {
    check_markup(text, &Limits::default())
}

/// Refuses a file that would take the XML parser too much memory, stack or time.
fn check_markup(mut text: &str, limits: &Limits) -> Result<(), Problem> {
    limits.bytes.spend(text.len())?;
    // The parser sets memory aside for each of these characters, wherever it stands.
    limits.tags.spend(text.matches('<').count())?;
    limits.attributes.spend(text.matches('=').count())?;

    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        let not_elements = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((_, end)) = not_elements.iter().find(|(start, _)| tag.starts_with(start)) {
            text = tag.split_once(end).unwrap_or_default().1;
            continue;
        }
        let (inside, rest) = tag.split_at(length_of_tag(tag)?);
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.starts_with('!') && !inside.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            let problem = Problem::new(format!("elements nest more than {MAX_DEPTH} deep"));
            return Err(problem.help("flatten the groups"));
        }
        text = rest;
    }
    Ok(())
}

/// How many bytes come before the `>` that closes a tag.
fn length_of_tag(tag: &str) -> Result<usize, Problem> {
    let mut open_quote = None;
    let mut attributes = 0;
    for (index, byte) in tag.bytes().enumerate() {
        match (open_quote, byte) {
            (Some(quote), _) if byte == quote => open_quote = None,
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (None, b'=') => attributes += 1,
            (None, b'>') => return Ok(index),
            _ => {}
        }
        if attributes > MAX_ATTRIBUTES {
            let problem = Problem::new(format!("an element has more than {MAX_ATTRIBUTES} attributes"));
            return Err(problem.help("restore the file, or save it again from Tiled"));
        }
    }
    Ok(tag.len())
}
