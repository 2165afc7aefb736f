//! Finds a place for each output section that the script does not mention: after others of its kind.
//!
//! The place depends on the orphans that have been placed already, so they take their turns in GNU ld's order.

mod likeness;

use std::collections::BTreeMap;

use likeness::{Class, Sort};
use rcc_elf::SectionFlags as Flags;

use super::plan::{Entry, Item, Plan};
use crate::ids::{Id, IdVec, LinkId, ObjectId, OutputId, SectionId};
use crate::program::Program;
use crate::resolve::LinkedObject;
use crate::scan::sections::Role;
use crate::script::Destination;

#[derive(Clone, Copy)]
enum Node {
    /// Stands before the first statement.
    Head,
    Entry(Entry),
    Glue(Sort),
}

/// The script's statements as a linked list, into which orphans are spliced.
struct Chain<'p> {
    plan: &'p Plan<'p>,
    links: IdVec<LinkId, (Node, Option<LinkId>)>,
    head: LinkId,
    latest_orphans: BTreeMap<Class, LinkId>,
}

pub fn place(program: &Program, plan: &mut Plan) {
    let mut chain = Chain::new(plan);
    for node in orphans(program, plan) {
        let is_common = |id: OutputId| {
            plan.outputs[id].first.is_some_and(|first| program.section(first).role == Role::Common)
        };
        match node {
            // GNU ld appends a `.bss` for common symbols, and does not take it for an orphan.
            Node::Entry(Entry::Output(id)) if is_common(id) => chain.append(node),
            _ => chain.add_orphan(node),
        }
    }
    plan.entries = chain.entries();
    plan.entries
        .retain(|entry| !matches!(*entry, Entry::Output(id) if !program.rules.outputs[id].is_created));
    let mut anchor = None;
    for id in Vec::from_iter(plan.order()) {
        match plan.outputs[id].spec {
            Some(_) => anchor = Some(id),
            None => plan.outputs[id].anchor = anchor,
        }
    }
}

/// In their turns. The linker's own sections come after those of the objects.
fn orphans(program: &Program, plan: &Plan) -> Vec<Node> {
    let outputs = plan.outputs.entries().filter(|(_, output)| output.spec.is_none());
    let turn = |first: SectionId| (program.is_synthetic(first), program.section(first).object, first.index());
    let mut all = Vec::from_iter(
        outputs.filter_map(|(id, output)| Some((turn(output.first?), Node::Entry(Entry::Output(id))))),
    );
    for glue in program.processor.conventions.glue {
        let owner = ObjectId::new(glue.objects_before);
        let is_orphan =
            |owner: &LinkedObject| !program.rules.could_take(&owner.file.name, glue.name.as_bytes());
        if program.resolution.objects.get(owner).is_some_and(is_orphan) {
            all.push(((false, owner, usize::MAX), Node::Glue(Sort::of_glue(glue))));
        }
    }
    all.sort_by_key(|&(turn, _)| turn);
    all.into_iter().map(|(_, node)| node).collect()
}

impl<'p> Chain<'p> {
    fn new(plan: &'p Plan<'p>) -> Self {
        let mut links = IdVec::default();
        let head = links.push((Node::Head, None));
        let mut chain = Self { plan, links, head, latest_orphans: BTreeMap::new() };
        plan.entries.iter().fold(head, |last, &entry| chain.insert(last, Node::Entry(entry)));
        chain
    }

    fn insert(&mut self, after: LinkId, node: Node) -> LinkId {
        let new = self.links.push((node, self.links[after].1));
        self.links[after].1 = Some(new);
        new
    }

    fn append(&mut self, node: Node) {
        self.insert(self.from(self.head).last().map_or(self.head, |(link, _)| link), node);
    }

    fn from(&self, start: LinkId) -> impl Iterator<Item = (LinkId, Node)> {
        std::iter::successors(Some(start), |&link| self.links[link].1).map(|link| (link, self.links[link].0))
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |(_, node)| if let Node::Entry(entry) = node { Some(entry) } else { None };
        self.from(self.head).filter_map(entry).collect()
    }

    fn sort_of(&self, node: Node) -> Option<Sort> {
        match node {
            Node::Entry(Entry::Output(id)) => Sort::of(&self.plan.outputs[id]),
            Node::Glue(sort) => Some(sort),
            Node::Head | Node::Entry(Entry::Assign(_)) => None,
        }
    }

    fn is_read_only_orphan(&self, node: Node) -> bool {
        matches!(node, Node::Entry(Entry::Output(id)) if self.plan.outputs[id].spec.is_none())
            && self.sort_of(node).is_some_and(|sort| sort.class() == Class::ReadOnly)
    }

    /// The first orphan of a class looks for a place, and the others follow it.
    fn add_orphan(&mut self, node: Node) {
        let Some(sort) = self.sort_of(node) else { return };
        let latest = |class| self.latest_orphans.get(&class).copied();
        let after = latest(sort.class()).unwrap_or_else(|| {
            // Nothing may come before the groups.
            let anchor = self.find_anchor(sort).or(latest(Class::Group)).unwrap_or(self.head);
            let rest = self.from(anchor).skip(1).map(|(_, node)| node);
            let passed = count_passed(self.plan, rest, anchor == self.head);
            let position = self.from(anchor).nth(passed).map_or(anchor, |(link, _)| link);
            // Code stays behind the read-only orphans that already follow its anchor.
            let skipped = self.from(position).skip(1).take_while(|&(_, next)| {
                sort.class() == Class::Code && anchor != self.head && self.is_read_only_orphan(next)
            });
            skipped.last().map_or(position, |(link, _)| link)
        });
        let new = self.insert(after, node);
        self.latest_orphans.insert(sort.class(), new);
    }

    fn find_anchor(&self, orphan: Sort) -> Option<LinkId> {
        let last = |suits: &dyn Fn(Node) -> bool| {
            self.from(self.head).filter(|&(_, node)| suits(node)).last().map(|(link, _)| link)
        };
        let last_that = |suits: &dyn Fn(Sort) -> bool| last(&|node| self.sort_of(node).is_some_and(suits));
        let last_of = |classes: &[Class]| last_that(&|other| classes.contains(&other.class()));
        let alike = || orphan.likenesses().iter().find_map(|likeness| last_that(likeness));
        let named = || {
            let id = self.plan.find(orphan.class().usual_name()?.as_bytes());
            let id = id.filter(|&id| self.plan.outputs[id].spec.is_some())?;
            last(&|node| matches!(node, Node::Entry(entry) if entry == Entry::Output(id)))
        };
        match orphan.class() {
            Class::Group => None,
            Class::Unloaded => last(&|node| matches!(node, Node::Entry(Entry::Output(_)))),
            Class::Note => last_of(&[Class::Note]).or_else(named).or_else(alike),
            // The TLS block must stay in one piece.
            Class::TlsData => {
                named().or_else(|| last_of(&[Class::TlsData])).or_else(|| last_that(&Sort::is_loaded))
            }
            Class::TlsZeros => named()
                .or_else(|| last_of(&[Class::TlsData, Class::TlsZeros]))
                .or_else(|| last_that(&Sort::is_loaded)),
            _ => named().or_else(alike),
        }
    }
}

/// Where among the entries a section goes that is to follow the one at `after`, or to come first.
pub fn insertion_point(plan: &Plan, after: Option<usize>) -> usize {
    let start = after.map_or(0, |position| position + 1);
    start + count_passed(plan, plan.entries[start..].iter().copied().map(Node::Entry), after.is_none())
}

/// How many of the statements after a section stay with it. Assignments do, until one to the location counter
/// prepares the next section. At the start, the first of those sets the address of the whole output.
fn count_passed(plan: &Plan, nodes: impl Iterator<Item = Node>, mut is_at_start: bool) -> usize {
    let (mut count, mut first_move) = (0, None);
    for node in nodes {
        match node {
            Node::Entry(Entry::Assign(item)) => {
                let is_move = matches!(plan.items[item], Item::Assign(assignment) if assignment.destination == Destination::Dot);
                if is_move && !std::mem::take(&mut is_at_start) {
                    first_move.get_or_insert(count);
                }
            }
            Node::Entry(Entry::Output(next)) if !plan.outputs[next].has(Flags::ALLOC) => break,
            _ => return first_move.unwrap_or(count),
        }
        count += 1;
    }
    count
}
