//! Reading the review pages without a browser.

use serde_json::json;

use super::Project;
use crate::harness::{Answer, Server};
use crate::inbox::Visitor;

pub const REVIEWS: &str = "/inbox/reviews";
pub const STUCK: &str = "/inbox/stuck-reviews";
pub const REVIEWERS: &str = "/inbox/reviewers";

impl Project {
    /// A person of this project, signed in.
    pub fn visitor(&self, server: &Server, name: &str, role: &str) -> Visitor {
        let token = json!({"name": name, "kind": "person", "roles": [role], "project": self.uuid});
        Visitor::with_token(server, &server.issue(&token).token)
    }
}

impl Visitor {
    pub fn review(&self, unit: &str, answer: &str) -> Answer {
        self.post(&format!("{REVIEWS}/{unit}"), &[], &[("answer", answer)])
    }
}

/// Without its tags.
fn words(html: &str) -> String {
    let plain: String = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect();
    plain.trim().to_owned()
}

#[track_caller]
pub fn says(page: &Answer, status: u16, expected: &str) {
    let text = words(&page.text);
    assert!(page.status == status && text.contains(expected), "expected {status} and {expected:?} in {page:?}");
}

/// The words in each cell of each row in the body of the page's table.
#[track_caller]
pub fn rows(page: &Answer) -> Vec<Vec<String>> {
    assert_eq!(page.status, 200, "{page:?}");
    let Some((_, body)) = page.text.split_once("<tbody>") else { return Vec::new() };
    let body = body.split_once("</tbody>").unwrap().0.replace("</th>", "</td>");
    let cells = |row: &str| row.split_terminator("</td>").map(words).collect();
    body.split_terminator("</tr>").map(cells).collect()
}

/// The units that the page links to.
pub fn units(page: &Answer) -> Vec<String> {
    page.text.split(r#"href="/inbox/reviews/"#).skip(1).map(|rest| rest[..64].to_owned()).collect()
}

/// The page at `path`, and each one after it.
pub fn every_page(visitor: &Visitor, path: &str) -> Vec<Answer> {
    let mut pages = vec![visitor.get(path)];
    while let Some((_, rest)) = pages.last().unwrap().text.split_once(r#"rel="next" href=""#) {
        let next = rest.split_once('"').unwrap().0.replace("&amp;", "&");
        pages.push(visitor.get(&next));
    }
    pages
}
