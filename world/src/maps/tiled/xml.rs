//! Reading Tiled's XML, with errors that name the line.

use std::fmt::Display;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::{Location, Problem};

/// Groups nest a few deep. The XML parser recurses, so a file that nests by thousands must not reach it.
const MAX_DEPTH: usize = 100;

/// A map, a tileset or a template.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub(super) source: &'a str,
    pub(super) text: &'a str,
}

impl<'a> File<'a> {
    /// Parses a file whose outermost element must be `root`.
    pub(super) fn parse(self, root: &str) -> Result<Document<'a>, Problem> {
        let whole = |problem: Problem| problem.at(Location::whole(self.source));
        if self.text.trim_start().starts_with('{') {
            let problem = Problem::new(format!("this {root} is in Tiled's JSON format"));
            return Err(whole(
                problem.help("save it from Tiled as XML: a .tmx map, a .tsx tileset or a .tx template"),
            ));
        }
        if depth(self.text) > MAX_DEPTH {
            return Err(whole(
                Problem::new(format!("elements nest more than {MAX_DEPTH} deep")).help("flatten the groups"),
            ));
        }
        // Old versions of Tiled wrote a DOCTYPE. Nothing that it names is fetched.
        let options =
            ParsingOptions { allow_dtd: !self.text.contains("<!ENTITY"), ..ParsingOptions::default() };
        let document = Document::parse_with_options(self.text, options).map_err(|error| {
            let problem = Problem::new(format!("this is not valid XML: {error}"));
            problem
                .help("restore the file, or save it again from Tiled")
                .at(self.line(error.pos().row as usize))
        })?;
        match document.root_element() {
            found if found.has_tag_name(root) => Ok(document),
            found => Err(self
                .problem(found, format!("this is a <{}>, and not a Tiled {root}", found.tag_name().name()))
                .help(format!("give a file that holds a <{root}>"))),
        }
    }

    fn line(self, number: usize) -> Location {
        Location::line(
            self.source,
            number,
            self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default().trim(),
        )
    }

    pub(super) fn location(self, node: Node) -> Location {
        self.line(node.document().text_pos_at(node.range().start).row as usize)
    }

    pub(super) fn problem(self, node: Node, message: impl Display) -> Problem {
        Problem::new(message).at(self.location(node))
    }

    pub(super) fn number<T: FromStr>(self, node: Node, name: &str) -> Result<Option<T>, Problem> {
        let parse = |text: &str| {
            let is_finite = text.trim().parse().is_ok_and(f64::is_finite);
            text.trim().parse().ok().filter(|_| is_finite).ok_or_else(|| {
                self.problem(node, format!("`{text:.20}` will not do as `{name}`"))
                    .help("give a number in range")
            })
        };
        node.attribute(name).map(parse).transpose()
    }

    pub(super) fn or<T: FromStr>(self, node: Node, name: &str, default: T) -> Result<T, Problem> {
        Ok(self.number(node, name)?.unwrap_or(default))
    }

    /// A whole number above 0.
    pub(super) fn required(self, node: Node, name: &str) -> Result<usize, Problem> {
        self.number(node, name)?.filter(|&number| number > 0).ok_or_else(|| {
            let problem =
                self.problem(node, format!("this <{}> has no `{name}` that will do", node.tag_name().name()));
            problem.help("give it a whole number above 0")
        })
    }
}

pub(super) fn children<'a, 'input>(
    node: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

/// How deep elements nest, found without recursion.
fn depth(mut text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    while let Some((_, tag)) = text.split_once('<') {
        if let Some((_, end)) = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .iter()
            .find(|(start, _)| tag.starts_with(start))
        {
            text = tag.split_once(end).unwrap_or_default().1;
            continue;
        }
        let mut quote = None;
        let length = tag.find(|letter| {
            quote = if quote == Some(letter) {
                None
            } else {
                quote.or(Some(letter).filter(|letter| "\"'".contains(*letter)))
            };
            letter == '>' && quote.is_none()
        });
        let (inside, rest) = tag.split_at(length.unwrap_or(tag.len()));
        let opens = !inside.starts_with('!') && !inside.ends_with('/');
        depth = if inside.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(opens) };
        (deepest, text) = (deepest.max(depth), rest);
    }
    deepest
}
