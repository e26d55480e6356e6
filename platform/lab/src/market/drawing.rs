//! An ontology as SVG: the concepts as an outline, and beside them the roles that take and give them.

use std::collections::BTreeMap;

use greenroom_config::files::printable;
use greenroom_ontology::{ConceptId, Ontology, RoleDescription};
use maud::html;
use unicode_width::UnicodeWidthStr;

const ROW: usize = 24;
const INDENT: usize = 22;
const LETTER: usize = 8;
const TOP: usize = 64;
const LEFT: usize = 40;
const GULF: usize = 220;
const FAINT: &str = "#8b949e";
const TAKES: &str = "#0072b2";
const GIVES: &str = "#d55e00";

/// Each concept's x and y. It stands under its first parent.
fn outline(ontology: &Ontology) -> BTreeMap<ConceptId, (usize, usize)> {
    let (concepts, mut children) = (ontology.concepts(), BTreeMap::<_, Vec<_>>::new());
    concepts
        .all()
        .for_each(|concept| children.entry(concepts.parents(concept).next()).or_default().push(concept));
    let under =
        |parent, depth| children.get(&parent).into_iter().flatten().rev().map(move |&child| (child, depth));
    let (mut places, mut open) = (BTreeMap::new(), under(None, 0).collect::<Vec<_>>());
    while let Some((concept, depth)) = open.pop() {
        places.insert(concept, (LEFT + INDENT * depth, TOP + ROW * places.len()));
        open.extend(under(Some(concept), depth + 1));
    }
    places
}

pub fn draw(ontology: &Ontology) -> String {
    let (concepts, places) = (ontology.concepts(), outline(ontology));
    let label = |concept: ConceptId| printable(concepts.name(concept));
    let end = |concept: ConceptId| places[&concept].0 + 18 + LETTER * label(concept).width();
    let shore = concepts.all().map(end).max().unwrap_or(LEFT) + 10;
    let caption = |role: &RoleDescription| {
        let parts: Vec<&str> = role.parts.iter().map(|&part| ontology.role(part).name.as_str()).collect();
        let mut notes: Vec<String> =
            role.constraints.iter().map(|(name, constraint)| format!("{name} {constraint}")).collect();
        notes.extend((!parts.is_empty()).then(|| format!("made of {}", parts.join(", "))));
        (printable(&role.name), printable(&notes.join("; ")))
    };
    // Each role sits as near as it can to the middle of its concepts.
    let middle = |role: &RoleDescription| {
        let heights: Vec<usize> =
            role.inputs.iter().chain(&role.outputs).map(|concept| places[concept].1).collect();
        heights.iter().sum::<usize>().checked_div(heights.len()).unwrap_or(TOP)
    };
    let mut roles: Vec<_> = ontology.roles().map(|role| (middle(role), role)).collect();
    roles.sort_by_key(|(y, _)| *y);
    (1..roles.len()).for_each(|next| roles[next].0 = roles[next].0.max(roles[next - 1].0 + ROW + 6));
    let (bank, letters) = (shore + GULF, |(name, notes): (String, String)| name.width() + notes.width() + 3);
    let width = roles
        .iter()
        .map(|(_, role)| bank + 30 + LETTER * letters(caption(role)))
        .fold((shore + 20).max(620), usize::max);
    let height = roles.last().map_or(0, |(y, _)| *y).max(TOP + ROW * places.len().saturating_sub(1)) + ROW;
    let strand = |concept: ConceptId, y: usize| {
        let (from, level, bend) = (end(concept), places[&concept].1, shore + GULF / 2);
        format!("M{from} {level}H{shore}C{bend} {level} {bend} {y} {bank} {y}")
    };
    let keys = [
        (FAINT, "none", "is a kind of"),
        (FAINT, "2 3", "is also a kind of"),
        (TAKES, "6 3", "is taken by"),
        (GIVES, "none", "is given by"),
    ];
    let page = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            role="img" aria-label="The concepts and roles" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328" {
            rect width="100%" height="100%" fill="#fff" {}
            @for (number, (colour, dash, words)) in keys.into_iter().enumerate() {
                path d={ "M" (20 + 150 * number) " 22h28" } stroke=(colour) stroke-dasharray=(dash) stroke-width="1.5" {}
                text x=(54 + 150 * number) y="26" fill="#57606a" { (words) }
            }
            g fill="none" stroke-width="1.3" {
                @for (&concept, &(x, y)) in &places {
                    @for (number, (parent_x, parent_y)) in concepts.parents(concept).map(|parent| places[&parent]).enumerate() {
                        @if number == 0 {
                            path d={ "M" (parent_x) " " (parent_y) "V" (y) "H" (x) } stroke=(FAINT) {}
                        } @else {
                            path d={ "M" (x) " " (y) "C0 " (y) " 0 " (parent_y) " " (parent_x) " " (parent_y) } stroke=(FAINT) stroke-dasharray="2 3" {}
                        }
                    }
                }
                @for (y, role) in &roles {
                    @for &input in &role.inputs { path d=(strand(input, y - 3)) stroke=(TAKES) stroke-dasharray="6 3" {} }
                    @for &output in &role.outputs { path d=(strand(output, y + 3)) stroke=(GIVES) {} }
                }
            }
            @for (&concept, &(x, y)) in &places { circle cx=(x) cy=(y) r="3" {} text x=(x + 8) y=(y + 4) { (label(concept)) } }
            @for (y, role) in &roles {
                @let (name, notes) = caption(role);
                @let room = 14 + LETTER * name.width();
                rect x=(bank) y=(y - 12) width=(room) height="24" rx="5" fill="#eef4f1" stroke="#00795a" {}
                text x=(bank + room / 2) y=(y + 4) text-anchor="middle" font-weight="bold" { (name) }
                text x=(bank + room + 8) y=(y + 4) fill="#57606a" { (notes) }
            }
        }
    };
    page.into_string()
}
