//! The frame of an HTML page, which has its style inside it and fetches nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The style of every report.
const STYLE: &str = include_str!("../assets/report.css");

/// A whole page, with its style inside it.
pub fn document(title: &str, body: &Markup) -> String {
    document_with_head(title, &html! {}, body)
}

/// A whole page, with further elements in its `head`.
pub fn document_with_head(title: &str, head: &Markup, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (head)
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Greenroom" }
                style { (PreEscaped(STYLE)) }
            }
            body { (body) }
        }
    };
    page.into_string()
}
