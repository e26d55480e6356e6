//! A replay as one HTML file, which has the main page and the run inside it and so opens with no server.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use maud::{PreEscaped, html};
use serde_json::{Map, json};

use super::assets::{self, FILES};

/// The file can run only the scripts in it, and can reach no server.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' data:; \
    style-src 'unsafe-inline'; img-src data:; connect-src data:; base-uri 'none'; form-action 'none'";
/// The lines of `watch.html` that fetch its style and its script.
const LINKED_FILES: &str =
    "<link rel=\"stylesheet\" href=\"/viewer.css\">\n  <script type=\"module\" src=\"/watch.js\"></script>";

/// The file for a replay's unpacked text. The run is in it as Base64, so nothing that an agent said can be markup.
pub fn export(replay: &[u8]) -> io::Result<String> {
    let mut packed = Vec::new();
    GzEncoder::new(replay, Compression::default()).read_to_end(&mut packed)?;
    let inlined = html! {
        meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
        style { (PreEscaped(assets::text("viewer.css").unwrap_or_default())) }
        script type="importmap" { (PreEscaped(import_map())) }
        script #embedded-replay type="application/gzip" { (BASE64_STANDARD.encode(packed)) }
        script type="module" { (PreEscaped("import \"greenroom/watch.js\";")) }
    };
    Ok(assets::text("watch.html").unwrap_or_default().replacen(LINKED_FILES, &inlined.0, 1))
}

/// Each module as a `data:` URL. Such a URL cannot be the base of a relative import, so modules get bare names.
fn import_map() -> String {
    let mut imports = Map::new();
    for (name, text) in FILES.iter().filter(|(name, _)| name.ends_with(".js")) {
        let module = BASE64_STANDARD.encode(text.replace(" from \"./", " from \"greenroom/"));
        imports.insert(format!("greenroom/{name}"), format!("data:text/javascript;base64,{module}").into());
    }
    json!({ "imports": imports }).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_links_to_no_style_or_script_and_holds_no_text_of_the_run() {
        let page = export(br#"{"title": "</script><b>"}"#).unwrap();
        assert!(page.contains("importmap") && !page.contains("/viewer.css") && !page.contains("src=\"/"));
        assert!(!page.contains("</script><b>"));
    }
}
