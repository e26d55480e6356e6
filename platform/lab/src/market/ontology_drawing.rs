//! An ontology as SVG: the concepts as an indented outline, and beside them the roles that take and give them.
//!
//! All lengths are in pixels.

use std::collections::BTreeMap;

use greenroom_config::files::printable;
use greenroom_ontology::{ConceptId, Ontology, RoleDescription};
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

const ROW_HEIGHT: usize = 24;
const INDENT: usize = 22;
/// A generous width of one letter, since the reader's fonts cannot be measured.
const LETTER_WIDTH: usize = 8;
const TOP: usize = 64;
const LEFT: usize = 40;
/// From a concept's dot to where its links begin, apart from its label's letters.
const LABEL_PADDING: usize = 18;
/// The space after the longest label, before the links bend.
const LABEL_MARGIN: usize = 10;
/// The space between the concepts and the roles, in which the links bend.
const COLUMN_GAP: usize = 220;
/// From the middle of one role's box to the middle of the next, at least.
const ROLE_SPACING: usize = ROW_HEIGHT + 6;
/// A role's box, apart from its name's letters.
const BOX_PADDING: usize = 14;
/// The room that a role's row needs apart from its letters.
const ROLE_PADDING: usize = 30 + 3 * LETTER_WIDTH;
/// A role's inputs join its box this far above the middle, and its outputs this far below.
const LINK_OFFSET: usize = 3;
const RIGHT_MARGIN: usize = 20;
const LEGEND_ENTRY_WIDTH: usize = 150;
const LEGEND_WIDTH: usize = 620;

const HIERARCHY_COLOUR: &str = "#8b949e";
const INPUT_COLOUR: &str = "#0072b2";
const OUTPUT_COLOUR: &str = "#d55e00";
const NOTE_COLOUR: &str = "#57606a";
const OTHER_PARENT_DASHES: &str = "2 3";
const INPUT_DASHES: &str = "6 3";

/// The text of an SVG file that shows the ontology.
pub fn draw(ontology: &Ontology) -> String {
    let layout = Layout::new(ontology);
    let width = layout.width();
    let height = layout.height();
    let drawing = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            role="img" aria-label="The concepts and roles" font-family="Helvetica, Arial, sans-serif" font-size="13"
            fill="#1f2328" {
            rect width="100%" height="100%" fill="#fff" {}
            (legend())
            g fill="none" stroke-width="1.3" { (layout.hierarchy_links()) (layout.role_links()) }
            (layout.concept_labels())
            (layout.role_boxes())
        }
    };
    drawing.into_string()
}

fn legend() -> Markup {
    let entries = [
        (HIERARCHY_COLOUR, "none", "is a kind of"),
        (HIERARCHY_COLOUR, OTHER_PARENT_DASHES, "is also a kind of"),
        (INPUT_COLOUR, INPUT_DASHES, "is taken by"),
        (OUTPUT_COLOUR, "none", "is given by"),
    ];
    html! {
        @for (index, (colour, dashes, meaning)) in entries.into_iter().enumerate() {
            @let x = 20 + LEGEND_ENTRY_WIDTH * index;
            path d={ "M" (x) " 22h28" } stroke=(colour) stroke-dasharray=(dashes) stroke-width="1.5" {}
            text x=(x + 34) y="26" fill=(NOTE_COLOUR) { (meaning) }
        }
    }
}

/// A concept's line of the outline. `x` and `y` are those of its dot.
struct ConceptRow {
    x: usize,
    y: usize,
    label: String,
}

impl ConceptRow {
    /// The x at which the concept's links to roles begin.
    fn label_end(&self) -> usize {
        self.x + LABEL_PADDING + LETTER_WIDTH * self.label.width()
    }
}

struct RoleRow<'a> {
    role: &'a RoleDescription,
    y: usize,
    name: String,
    /// The role's constraints and parts.
    notes: String,
}

/// Where everything goes.
struct Layout<'a> {
    ontology: &'a Ontology,
    concepts: BTreeMap<ConceptId, ConceptRow>,
    /// From top to bottom.
    roles: Vec<RoleRow<'a>>,
    concepts_right: usize,
    roles_left: usize,
}

impl<'a> Layout<'a> {
    fn new(ontology: &'a Ontology) -> Self {
        let concepts = concept_rows(ontology);
        let roles = role_rows(ontology, &concepts);
        let concepts_right =
            concepts.values().map(ConceptRow::label_end).max().unwrap_or(LEFT) + LABEL_MARGIN;
        Self { ontology, concepts, roles, concepts_right, roles_left: concepts_right + COLUMN_GAP }
    }

    fn width(&self) -> usize {
        let mut width = LEGEND_WIDTH.max(self.concepts_right + RIGHT_MARGIN);
        for row in &self.roles {
            let letters = row.name.width() + row.notes.width();
            width = width.max(self.roles_left + ROLE_PADDING + LETTER_WIDTH * letters);
        }
        width
    }

    fn height(&self) -> usize {
        let last_role_y = self.roles.last().map_or(0, |row| row.y);
        let last_concept_y = TOP + ROW_HEIGHT * self.concepts.len().saturating_sub(1);
        last_role_y.max(last_concept_y) + ROW_HEIGHT
    }

    /// An elbow from each concept's first parent, and a dashed curve to each of its other parents.
    fn hierarchy_links(&self) -> Markup {
        html! {
            @for (&concept, row) in &self.concepts {
                @for (index, parent) in self.ontology.concepts().parents(concept).enumerate() {
                    @let ConceptRow { x, y, .. } = &self.concepts[&parent];
                    @if index == 0 {
                        path d=(format!("M{x} {y}V{}H{}", row.y, row.x)) stroke=(HIERARCHY_COLOUR) {}
                    } @else {
                        path d=(format!("M{} {}C0 {} 0 {y} {x} {y}", row.x, row.y, row.y)) stroke=(HIERARCHY_COLOUR)
                            stroke-dasharray=(OTHER_PARENT_DASHES) {}
                    }
                }
            }
        }
    }

    fn role_links(&self) -> Markup {
        html! {
            @for row in &self.roles {
                @for &input in &row.role.inputs {
                    path d=(self.link(input, row.y - LINK_OFFSET)) stroke=(INPUT_COLOUR)
                        stroke-dasharray=(INPUT_DASHES) {}
                }
                @for &output in &row.role.outputs {
                    path d=(self.link(output, row.y + LINK_OFFSET)) stroke=(OUTPUT_COLOUR) {}
                }
            }
        }
    }

    /// The SVG path from a concept's label to the role at `role_y`.
    fn link(&self, concept: ConceptId, role_y: usize) -> String {
        let Self { concepts_right, roles_left, .. } = self;
        let x = self.concepts[&concept].label_end();
        let y = self.concepts[&concept].y;
        let bend = concepts_right + COLUMN_GAP / 2;
        format!("M{x} {y}H{concepts_right}C{bend} {y} {bend} {role_y} {roles_left} {role_y}")
    }

    fn concept_labels(&self) -> Markup {
        html! {
            @for ConceptRow { x, y, label } in self.concepts.values() {
                circle cx=(x) cy=(y) r="3" {}
                text x=(x + 8) y=(y + 4) { (label) }
            }
        }
    }

    fn role_boxes(&self) -> Markup {
        let x = self.roles_left;
        html! {
            @for RoleRow { y, name, notes, .. } in &self.roles {
                @let width = BOX_PADDING + LETTER_WIDTH * name.width();
                rect x=(x) y=(y - ROW_HEIGHT / 2) width=(width) height=(ROW_HEIGHT) rx="5" fill="#eef4f1"
                    stroke="#00795a" {}
                text x=(x + width / 2) y=(y + 4) text-anchor="middle" font-weight="bold" { (name) }
                text x=(x + width + 8) y=(y + 4) fill=(NOTE_COLOUR) { (notes) }
            }
        }
    }
}

/// Lays out the outline depth first. A concept stands under its first parent.
fn concept_rows(ontology: &Ontology) -> BTreeMap<ConceptId, ConceptRow> {
    let concepts = ontology.concepts();
    let mut children: BTreeMap<Option<ConceptId>, Vec<ConceptId>> = BTreeMap::new();
    for concept in concepts.all() {
        children.entry(concepts.parents(concept).next()).or_default().push(concept);
    }
    // Reversed, so that the first child comes off the stack first.
    let children_of = |parent| children.get(&parent).into_iter().flatten().rev();
    let mut stack: Vec<(ConceptId, usize)> = children_of(None).map(|&root| (root, 0)).collect();
    let mut rows = BTreeMap::new();
    while let Some((concept, depth)) = stack.pop() {
        let label = printable(concepts.name(concept));
        let row = ConceptRow { x: LEFT + INDENT * depth, y: TOP + ROW_HEIGHT * rows.len(), label };
        rows.insert(concept, row);
        stack.extend(children_of(Some(concept)).map(|&child| (child, depth + 1)));
    }
    rows
}

/// Puts each role at the mean height of its concepts, and then moves roles down until none overlap.
fn role_rows<'a>(ontology: &'a Ontology, concepts: &BTreeMap<ConceptId, ConceptRow>) -> Vec<RoleRow<'a>> {
    let mut rows = Vec::new();
    for role in ontology.roles() {
        let sum_of_heights: usize = role.inputs.iter().chain(&role.outputs).map(|id| concepts[id].y).sum();
        let y = sum_of_heights.checked_div(role.inputs.len() + role.outputs.len()).unwrap_or(TOP);
        rows.push(RoleRow { role, y, name: printable(&role.name), notes: role_notes(ontology, role) });
    }
    rows.sort_by_key(|row| row.y);
    for index in 1..rows.len() {
        rows[index].y = rows[index].y.max(rows[index - 1].y + ROLE_SPACING);
    }
    rows
}

fn role_notes(ontology: &Ontology, role: &RoleDescription) -> String {
    let mut notes: Vec<String> =
        role.constraints.iter().map(|(name, constraint)| format!("{name} {constraint}")).collect();
    if !role.parts.is_empty() {
        let parts: Vec<&str> = role.parts.iter().map(|&part| ontology.role(part).name.as_str()).collect();
        notes.push(format!("made of {}", parts.join(", ")));
    }
    printable(&notes.join("; "))
}
