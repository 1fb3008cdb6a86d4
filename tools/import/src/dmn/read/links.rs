//! What each `href` leads to, and the order that this puts decisions in.

use std::collections::{BTreeSet, HashMap};

use spine_core::limits;

use crate::Error;
use crate::dmn::files::File;
use crate::dmn::xml::Element;

/// The elements of one kind in every file, each with the place of its file.
pub struct Targets<'a> {
    files: &'a [File],
    roots: &'a [Element<'a>],
    what: &'static str,
    /// By file and id.
    places: HashMap<(usize, &'a str), usize>,
}

/// A decision, with the places of the earlier ones that it needs.
pub struct Linked<'a> {
    pub module: usize,
    pub element: Element<'a>,
    pub requires: BTreeSet<usize>,
    pub depends_on: BTreeSet<usize>,
}

pub fn elements<'a>(roots: &[Element<'a>], tag: &'a str) -> Vec<(usize, Element<'a>)> {
    roots.iter().enumerate().flat_map(|(module, root)| root.children(tag).map(move |one| (module, one))).collect()
}

impl<'a> Targets<'a> {
    pub fn new(
        files: &'a [File],
        roots: &'a [Element<'a>],
        what: &'static str,
        elements: impl IntoIterator<Item = (usize, Element<'a>)>,
    ) -> Self {
        let mut places = HashMap::new();
        for (place, (module, element)) in elements.into_iter().enumerate() {
            if let Some(id) = element.attribute("id") {
                places.entry((module, id)).or_insert(place);
            }
        }
        Self { files, roots, what, places }
    }

    /// What comes before `#` is the namespace of a model, or in some tools the name of its file.
    pub fn find(&self, module: usize, link: Element<'a>) -> Result<usize, Error> {
        let href = link.attribute("href").unwrap_or_default();
        let (namespace, id) = href.rsplit_once('#').unwrap_or(("", href));
        let named = (0..=module).rev().filter(|other| self.roots[*other].attribute("namespace") == Some(namespace));
        let imported = self.files[module].imports.iter().map(|import| import.1);
        let found = named.chain([module]).chain(imported).find_map(|module| self.places.get(&(module, id)));
        found.copied().ok_or_else(|| link.error(format!("the model has no {} `{href}`", self.what)))
    }
}

/// The decisions, file by file, and each after those that it requires.
pub fn in_order<'a>(files: &'a [File], roots: &'a [Element<'a>]) -> Result<Vec<Linked<'a>>, Error> {
    let decisions = elements(roots, "decision");
    if let Some((_, excess)) = decisions.get(limits::NODES) {
        return Err(excess.error(format!("a model can have at most {} decisions", limits::NODES)));
    }
    let targets = Targets::new(files, roots, "decision", decisions.iter().copied());
    let required = |&(module, decision): &(usize, Element<'a>)| {
        let links = decision.children("informationRequirement").flat_map(|one| one.children("requiredDecision"));
        links.map(|link| targets.find(module, link)).collect::<Result<Vec<_>, _>>()
    };
    let required = decisions.iter().map(required).collect::<Result<Vec<_>, _>>()?;
    let (mut places, mut ordered) = (vec![None; decisions.len()], Vec::<Linked<'_>>::new());
    while let Some(first) = places.iter().position(Option::is_none) {
        let mut path = vec![first];
        while let Some(&next) = required[path[path.len() - 1]].iter().find(|&&next| places[next].is_none()) {
            if let Some(start) = path.iter().position(|&earlier| earlier == next) {
                let name = |&index: &usize| format!("`{}`", decisions[index].1.name().unwrap_or_default());
                let cycle: Vec<_> = path[start..].iter().chain([&next]).map(name).collect();
                return Err(decisions[next].1.error(format!("decisions form a cycle: {}", cycle.join(" requires "))));
            }
            path.push(next);
        }
        let ready = path[path.len() - 1];
        places[ready] = Some(ordered.len());
        let requires: BTreeSet<usize> = required[ready].iter().filter_map(|&index| places[index]).collect();
        let indirect = requires.iter().flat_map(|&place| &ordered[place].depends_on);
        let depends_on = indirect.chain(&requires).copied().collect();
        let (module, element) = decisions[ready];
        ordered.push(Linked { module, element, requires, depends_on });
    }
    Ok(ordered)
}
