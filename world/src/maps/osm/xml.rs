//! Reading an extract in OpenStreetMap's XML.

use std::str::FromStr;

use glam::DVec2;
use roxmltree::{Document, Node};

use super::DOWNLOAD_AGAIN;
use super::extract::{CUT_IT_FIRST, Extract, Multipolygon, Way};
use super::tags::Tags;
use super::window::Bounds;
use crate::maps::tiled::check_xml;
use crate::problem::{Location, Problem};

/// A web page says what it is within this many characters of its start.
const PAGE_START_CHARS: usize = 500;

pub(super) fn read(source: &str, bytes: &[u8]) -> Result<Extract, Problem> {
    let text = String::from_utf8_lossy(bytes);
    let start = text.chars().take(PAGE_START_CHARS).collect::<String>().to_lowercase();
    if start.contains("<html") || start.contains("<!doctype html") {
        let problem =
            Problem::new("this is a web page, and not an extract: the server most likely sent an error");
        return Err(problem.help("open it in a browser to read the error").also(DOWNLOAD_AGAIN));
    }
    check_xml(&text).map_err(|problem| problem.help("use an .osm.pbf").also(format!("or {CUT_IT_FIRST}")))?;
    let line = |number: usize| {
        Location::line(source, number, text.lines().nth(number.saturating_sub(1)).unwrap_or_default())
    };
    let document = Document::parse(&text).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let (message, number) = match error {
            UnclosedRootNode | UnexpectedEndOfStream => {
                ("this extract is cut short".to_owned(), text.lines().count())
            }
            _ => (format!("this is not valid XML: {error}"), error.pos().row as usize),
        };
        Problem::new(message).help(DOWNLOAD_AGAIN).at(line(number))
    })?;
    let root = document.root_element();
    if !root.has_tag_name("osm") {
        let message = format!("this is a <{:.40}>, and an extract is an <osm>", root.tag_name().name());
        return Err(Problem::new(message).help(DOWNLOAD_AGAIN));
    }
    let mut extract = Extract::default();
    for element in root.children().filter(|element| element.is_element() && !is_deleted(*element)) {
        read_element(element, &mut extract)
            .map_err(|problem| problem.at(line(document.text_pos_at(element.range().start).row as usize)))?;
    }
    Ok(extract)
}

/// An editor such as JOSM keeps what was deleted in the file.
fn is_deleted(element: Node) -> bool {
    element.attribute("action") == Some("delete") || element.attribute("visible") == Some("false")
}

fn read_element(element: Node, extract: &mut Extract) -> Result<(), Problem> {
    match element.tag_name().name() {
        "bounds" => {
            let edges = ["minlon", "minlat", "maxlon", "maxlat"]
                .map(|edge| number(element, edge).unwrap_or(f64::NAN));
            // Bounds that make no sense are ignored, since the nodes tell the area too.
            if let Ok(bounds) = Bounds::new(&edges) {
                extract.stated_bounds =
                    Some(extract.stated_bounds.map_or(bounds, |earlier| earlier.with(bounds)));
            }
            Ok(())
        }
        "node" => {
            let position = DVec2::new(number(element, "lon")?, number(element, "lat")?);
            extract.add_node(number(element, "id")?, position, tags(element))
        }
        "way" => {
            let nodes = children(element, "nd").map(|node| number(node, "ref")).collect::<Result<_, _>>()?;
            extract.add_way(Way { id: number(element, "id")?, nodes, tags: tags(element) })
        }
        "relation" => {
            let mut area = Multipolygon { tags: tags(element), ..Multipolygon::default() };
            for member in children(element, "member").filter(|member| member.attribute("type") == Some("way"))
            {
                area.add_member(number(member, "ref")?, member.attribute("role").unwrap_or_default());
            }
            extract.add_relation(area)
        }
        // Overpass ends with such a remark when it runs out of time or memory.
        "remark" if element.text().is_some_and(|remark| remark.contains("error")) => {
            let problem = Problem::new("the server reported an error, so this extract is not whole");
            Err(problem.help("ask for a smaller area, or try again later"))
        }
        _ => Ok(()),
    }
}

fn children<'a, 'input>(
    element: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    element.children().filter(move |child| child.has_tag_name(name))
}

fn tags(element: Node) -> Tags {
    let mut tags = Tags::default();
    for tag in children(element, "tag") {
        tags.add(tag.attribute("k").unwrap_or_default(), tag.attribute("v").unwrap_or_default());
    }
    tags
}

fn number<T: FromStr>(element: Node, attribute: &str) -> Result<T, Problem> {
    element.attribute(attribute).and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
        let message = format!("a <{}> needs a number as its `{attribute}`", element.tag_name().name());
        Problem::new(message).help(format!("mend it, or {DOWNLOAD_AGAIN}"))
    })
}
