//! Which pieces of a reply could be attempts at the answer.

use std::cell::OnceCell;
use std::ops::Range;

use super::layout::{self, Layout};
use super::{echo, label, no_answer, wrapper};
use crate::decode::{ReadOptions, is_encoded, mentions, text_mentions};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::schema::{Schema, XML_ITEM};
use crate::shape::Shape;
use crate::spelling::name::{is_ellipsis, same_key};
use crate::syntax::{Body, Entry, Fault, FaultKind, Kind, Node, Piece, Scan, Syntax, View};

const MAX_CANDIDATES: usize = 1000;

/// How many brackets the comments between two items may hold. With no limit, each would read them all again.
const MAX_PIECES_IN_COMMENTS: usize = 16;

#[derive(Debug)]
pub(super) struct Candidate {
    pub node: u32,
    pub span: Range<usize>,
    pub role: Role,
    /// What it took to make a node of the span.
    pub repair: Option<RepairKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It must decode, unless it is a template.
    Answer,
    /// An answer if it decodes, and otherwise noise.
    Possible,
    /// Never the answer, but if it decodes to another value, the reply has two.
    Rival,
}

/// The reply's one value, if it is plainly that and nothing else.
pub(super) fn whole_reply(scan: &Scan, text: &str, options: &ReadOptions<'_>) -> Option<Candidate> {
    let pieces = if options.syntax == Syntax::Plain { scan.pieces.rchunks(1).next()? } else { &scan.pieces[..] };
    let [piece @ Piece { body: Body::Value(node), .. }] = *pieces else { return None };
    let view = View::new(text, &scan.tape);
    let is_whole = options.syntax == Syntax::Plain
        || (options.syntax == Syntax::Json && piece.span().len() == text.trim_ascii().len());
    (is_whole && !is_bracketed_word(view.node(node))).then(|| Candidate {
        node,
        span: piece.span(),
        role: Role::Answer,
        repair: None,
    })
}

/// `[unclear]` or `[Sorry, I cannot help]`, which is a remark more often than a list.
fn is_bracketed_word(node: Node<'_>) -> bool {
    let is_word = |item: Node<'_>| item.kind() == Kind::Word;
    let is_phrase =
        || node.kind() == Kind::List && node.items().all(is_word) && node.items().any(|item| item.text().contains(' '));
    node.sole_item().is_some_and(is_word) || is_phrase()
}

pub(super) fn find(
    scan: &mut Scan,
    text: &str,
    shape: &'static Shape,
    options: &ReadOptions<'_>,
) -> Result<Vec<Candidate>, Issue> {
    let mut finder = Finder {
        text,
        shape,
        options,
        is_keyed: shape.innermost_item().is_keyed(),
        prose_start: 0,
        found: Vec::new(),
        schema: OnceCell::new(),
    };
    let mut fallback = None;
    let (mut position, mut has_prose) = (0, false);
    while let Some(&piece) = scan.pieces.get(position) {
        position += 1;
        match piece.body {
            Body::Reasoning if !has_prose => {
                has_prose = !text[finder.prose_start..piece.span().start].trim().is_empty();
                finder.prose_start = if has_prose { finder.prose_start } else { piece.span().end };
            }
            Body::Reasoning | Body::Closer => {}
            Body::Broken { fault, is_closed } => {
                finder
                    .broken(&scan.pieces[..position - 1], piece.span(), fault, is_closed)
                    .map_err(|fault| fault.to_issue(text))?;
            }
            Body::Value(node) => {
                let run = finder.run_of_items(scan, position - 1);
                if run.len() > 1 {
                    position = run.end;
                    finder.gather(scan, run);
                } else {
                    let view = View::new(text, &scan.tape);
                    finder.value(view.node(node), piece.span()).map_err(|fault| fault.to_issue(text))?;
                }
            }
        }
        finder.check_count()?;
        if fallback.is_none() && finder.found.is_empty() && finder.layout(piece.span()) == Layout::Alone {
            fallback = Some(piece);
        }
    }
    if (!finder.is_keyed && shape.item().is_none()) || shape.is_optional() {
        label::find(scan, text, finder.prose_start, shape, &mut finder.found)?;
        if let Some(end) = finder.found.iter().map(|candidate| candidate.span.end).max() {
            finder.found.extend(label::rivals(&mut scan.tape, text, end, shape).take(MAX_CANDIDATES));
            finder.check_count()?;
        }
    }
    // With nothing like an answer, the piece that stands alone gives the most useful issues.
    match fallback.filter(|_| finder.found.is_empty()).map(|piece| (piece.body, piece.span())) {
        Some((Body::Broken { fault, .. }, _)) => Err(fault.to_issue(text)),
        Some((Body::Value(node), span)) if finder.is_keyed && options.syntax == Syntax::Json => {
            Ok(vec![Candidate { node, span, role: Role::Answer, repair: None }])
        }
        _ if finder.found.is_empty() => Err(no_answer()),
        _ => Ok(finder.found),
    }
}

struct Finder<'a> {
    text: &'a str,
    shape: &'static Shape,
    options: &'a ReadOptions<'a>,
    /// Whether an answer can be told from other data by its keys.
    is_keyed: bool,
    prose_start: usize,
    found: Vec<Candidate>,
    schema: OnceCell<String>,
}

impl Finder<'_> {
    fn layout(&self, span: Range<usize>) -> Layout {
        layout::of(self.text, span, self.prose_start)
    }

    fn check_count(&self) -> Result<(), Issue> {
        let too_many =
            || Issue::of(IssueKind::Limit, format!("the reply holds more than {MAX_CANDIDATES} possible answers"));
        if self.found.len() > MAX_CANDIDATES { Err(too_many()) } else { Ok(()) }
    }

    /// Whether every line is one of the schema that the prompt showed.
    fn is_our_schema(&self, written: &str) -> bool {
        let schema = self.schema.get_or_init(|| Schema::of(self.shape).to_compact());
        written.lines().map(str::trim).all(|line| {
            let unwrapped = self.options.wrapper.and_then(|key| line.strip_prefix(key)).unwrap_or(line).trim_start();
            schema.contains(unwrapped) || unwrapped.chars().all(|c| "[]{}".contains(c))
        })
    }

    fn is_xml(&self) -> bool {
        self.options.syntax == Syntax::Xml
    }

    fn has_answer(&self) -> bool {
        self.found.iter().any(|candidate| candidate.role != Role::Rival)
    }

    fn is_wrapper_name(&self, key: &str) -> bool {
        self.options.wrapper.is_some_and(|asked| same_key(asked, key)) || self.shape.is_named_by(key)
    }

    /// Fails on a broken piece that may have been the answer, or a part of it.
    fn broken(&self, earlier: &[Piece], span: Range<usize>, fault: Fault, is_closed: bool) -> Result<(), Fault> {
        let written = &self.text[span.clone()];
        let is_near = |last: &&Candidate| {
            earlier.iter().rev().take(MAX_PIECES_IN_COMMENTS).any(|piece| piece.span().end == last.span.end)
        };
        let follows_list = self.shape.item().is_some()
            && self
                .found
                .last()
                .filter(is_near)
                .is_some_and(|last| layout::is_separator(&self.text[last.span.end..span.start]));
        // A model may write its values in the layout of our schema, which has no colons.
        let starts_with_key = |line: &str| {
            line.trim_start_matches([' ', '{', '[']).split_once(' ').is_some_and(|(key, value)| {
                (line.len() < written.len() || value.contains(|c: char| c == '"' || c.is_ascii_digit()))
                    && self.shape.innermost_item().declares(key)
            })
        };
        let holds_data = self.is_xml()
            || written.contains([':', '='])
            || written.lines().any(starts_with_key)
            || written.trim_start_matches(['{', '[', ' ', '\n']).starts_with(['"', '\'', '“']);
        let is_attempt = if self.is_keyed {
            holds_data && text_mentions(written, self.shape)
        } else {
            let is_list = fault.kind == FaultKind::Elided || written.contains([',', '"', '“']);
            (is_list && self.layout(span) > Layout::Attached) || (holds_data && !written.starts_with('['))
        };
        let is_excused = || match self.has_answer() {
            true => fault.kind != FaultKind::Elided && echo::is_template(written, self.is_xml()),
            false => echo::is_template(written, self.is_xml()) || self.is_our_schema(written),
        };
        if !is_closed || follows_list || (is_attempt && !is_excused()) { Err(fault) } else { Ok(()) }
    }

    /// The objects that stand side by side with this piece, if it is an item of the list that is wanted.
    fn run_of_items(&self, scan: &Scan, at: usize) -> Range<usize> {
        let Some(item) = self.shape.item().filter(|item| item.is_keyed() && !self.options.strict) else {
            return at..at;
        };
        let view = View::new(self.text, &scan.tape);
        let object = |piece: &Piece| match piece.body {
            Body::Value(node) => Some(view.node(node)).filter(|node| node.kind().has_keys()),
            _ => None,
        };
        let starts_run = |node: Node<'_>| {
            node.entries()
                .any(|entry| item.declares(entry.key.text()) && Some(entry.key.text()) != self.options.wrapper)
        };
        if !object(&scan.pieces[at]).is_some_and(|node| starts_run(node) && !echo::is_schema(node, self.shape)) {
            return at..at;
        }
        let is_joined = |pair: &&[Piece]| {
            pair.iter().all(|piece| object(piece).is_some())
                && layout::is_separator(&self.text[pair[0].span().end..pair[1].span().start])
        };
        // An item with no key that we know has been passed over as unrelated.
        let is_passed_over = |piece: &Piece| {
            self.found.last().is_none_or(|last| last.span.end <= piece.span().start)
                && !object(piece).is_some_and(|node| echo::is_schema(node, self.shape))
        };
        let earlier =
            scan.pieces[..=at].windows(2).rev().take_while(|pair| is_joined(pair) && is_passed_over(&pair[0]));
        at - earlier.count()..at + 1 + scan.pieces[at..].windows(2).take_while(is_joined).count()
    }

    fn gather(&mut self, scan: &mut Scan, run: Range<usize>) {
        let span = scan.pieces[run.start].span().start..scan.pieces[run.end - 1].span().end;
        let members = scan.pieces[run]
            .iter()
            .filter_map(|piece| if let Body::Value(node) = piece.body { Some(node) } else { None });
        let node = scan.tape.gather(members, span.clone());
        self.found.push(Candidate { node, span, role: Role::Answer, repair: Some(RepairKind::Listed) });
    }

    fn value(&mut self, node: Node<'_>, span: Range<usize>) -> Result<(), Fault> {
        let role = match node.key().filter(|_| self.is_xml()) {
            Some(name) if node.is_empty() && self.is_wrapper_name(name.text()) => self.keyless_role(span.clone()),
            Some(name) => self.xml_role(name, node)?,
            None => self.json_role(node, span.clone()),
        };
        self.found.extend(role.map(|role| Candidate { node: node.index, span, role, repair: None }));
        Ok(())
    }

    fn xml_role(&self, name: Node<'_>, node: Node<'_>) -> Result<Option<Role>, Fault> {
        let key = name.text();
        if self.is_wrapper_name(key) {
            return Ok(Some(Role::Answer));
        }
        if self.shape.innermost_item().declares(key) {
            return Err(FaultKind::Outside.at(name.offset()));
        }
        let is_answer = if self.is_keyed {
            wrapper::is_wrapper(Entry { key: name, value: node }, self.shape)
        } else {
            node.kind() == Kind::Element && wrapper::is_listed(key, self.shape)
        };
        let is_like_last_item =
            |last: &Candidate| node.at(last.node).entries().next().is_some_and(|item| item.key.text() == key);
        let may_be_ours = self.shape.item().is_some() || self.has_answer();
        let is_stray_item = (key == XML_ITEM && may_be_ours) || self.found.last().is_some_and(is_like_last_item);
        if !is_answer && is_stray_item && !node.is_empty() && !is_ellipsis(node.text()) {
            return Err(FaultKind::Outside.at(name.offset()));
        }
        Ok(if is_answer { Some(Role::Answer) } else { mentions(node, self.shape).then_some(Role::Rival) })
    }

    /// With no key of ours, as `[]` has none, a value in a sentence is talk, unless it follows an answer and
    /// takes it back.
    fn keyless_role(&self, span: Range<usize>) -> Option<Role> {
        match self.layout(span) {
            Layout::Alone => Some(Role::Possible),
            Layout::OwnLine | Layout::Introduced => Some(Role::Rival),
            Layout::Inline => self.has_answer().then_some(Role::Rival),
            Layout::Attached => None,
        }
    }

    fn json_role(&self, node: Node<'_>, span: Range<usize>) -> Option<Role> {
        if node.is_empty() {
            return self.keyless_role(span);
        }
        if echo::is_schema(node, self.shape) {
            return None;
        }
        // `{key: value}` in a sentence.
        let looks_like_prose = || {
            !self.text[span.clone()].contains(|c: char| c.is_ascii_digit() || !c.is_ascii() || matches!(c, '"' | '\''))
        };
        if self.is_keyed {
            let is_wrapped = node.sole_entry().is_some_and(|entry| self.is_wrapper_name(entry.key.text()));
            if !is_wrapped && !mentions(node, self.shape) {
                // A flattened map can hold a whole answer that has no key we know.
                let may_be_answer = node.kind() == Kind::Object && self.shape.keeps_other_keys();
                return may_be_answer.then(|| self.keyless_role(span)).flatten();
            }
            let is_rival = looks_like_prose() && self.layout(span.clone()) <= Layout::Inline;
            return Some(if is_rival { Role::Rival } else { Role::Answer });
        }
        let layout = self.layout(span.clone());
        // Beside a list of plain values, an object that holds no list is about something else.
        let is_unrelated = self.shape.item().is_some_and(|item| !item.takes_any_key())
            && node.descendants().all(|inner| inner.kind() != Kind::List);
        let is_answer = match node.kind() {
            _ if layout == Layout::Attached => return None,
            Kind::Object if is_unrelated && layout == Layout::Alone => return Some(Role::Possible),
            Kind::Object => layout > Layout::Inline || !looks_like_prose(),
            // A quoted line among others may be a quotation.
            Kind::Text => layout == Layout::Alone || is_encoded(node, self.shape),
            _ if !self.shape.takes_list() => layout == Layout::Alone,
            // `[1]` and `[sic]` are how prose writes footnotes and remarks.
            _ if is_bracketed_word(node) => layout == Layout::Alone && self.shape.innermost_item().any_label(&|_| true),
            _ => layout >= Layout::OwnLine || (layout == Layout::Introduced && !is_footnote(node)),
        };
        let is_remark = node.sole_item().is_some_and(|item| item.kind() != Kind::Text)
            && matches!(self.shape.innermost_item(), Shape::Text(_));
        if is_answer { Some(Role::Answer) } else { (!is_remark).then_some(Role::Rival) }
    }
}

fn is_footnote(node: Node<'_>) -> bool {
    node.sole_item().is_some_and(|item| item.kind() == Kind::Number)
}
