//! Where in the source things come from, and the messages about them.

use std::path::{Path, PathBuf};

use rcc_common::ids::IdVec;

use crate::diagnostic::{Diagnostic, Origin, Place, Severity};
use crate::error::{Error, Result, error};
use crate::limits;
use crate::options::Warnings;
use crate::pages::IdPages;

rcc_common::ids! { FileId }
rcc_common::ids! {
    /// One reading of a stretch of a file: the file itself, an inclusion or a macro call.
    ContextId,
}

/// A line of source. It is small enough to keep with everything that can fail later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub context: ContextId,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Top,
    Include(Site),
    Macro(Site),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Context {
    pub file: FileId,
    pub entry: Entry,
}

#[derive(Default)]
pub struct Report {
    files: IdVec<FileId, PathBuf>,
    file_ids: hashbrown::HashMap<PathBuf, FileId>,
    pub contexts: IdPages<ContextId, Context>,
    /// By the caller's line. A call in a loop has one context, however often it is made.
    recent_calls: [Option<ContextId>; 32],
    warnings: Warnings,
    pub diagnostics: Vec<Diagnostic>,
    pub error_count: usize,
    /// An error ended the run, and any later one would only follow from it.
    pub has_ended: bool,
}

impl Report {
    pub fn new(warnings: Warnings) -> Self {
        Report { warnings, ..Default::default() }
    }

    /// The site of the first line of a file.
    pub fn enter_file(&mut self, path: &Path, entry: Entry) -> Site {
        let file = *self.file_ids.entry_ref(path).or_insert_with(|| self.files.push(path.to_owned()));
        Site { context: self.contexts.push(Context { file, entry }), line: 1 }
    }

    /// The site of `body` when `caller` calls it.
    #[inline]
    pub fn enter_macro(&mut self, body: Site, caller: Site) -> Site {
        let context = Context { file: self.contexts[body.context].file, entry: Entry::Macro(caller) };
        let recent = &mut self.recent_calls[caller.line as usize % 32];
        let id =
            recent.filter(|&id| self.contexts[id] == context).unwrap_or_else(|| self.contexts.push(context));
        Site { context: *recent.insert(id), line: body.line }
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file]
    }

    /// The line that `site` belongs to outside any macro.
    pub fn outside_macros(&self, mut site: Site) -> (FileId, u32) {
        while let Entry::Macro(caller) = self.contexts[site.context].entry {
            site = caller;
        }
        (self.contexts[site.context].file, site.line)
    }

    pub fn place(&self, site: Site) -> Place {
        Place { file: self.files[self.contexts[site.context].file].clone(), line: site.line }
    }

    pub fn error(&mut self, site: impl Into<Option<Site>>, error: Error) {
        if self.has_ended {
            return;
        }
        self.error_count += 1;
        self.has_ended = error.ends_run();
        self.add(Severity::Error, site.into(), error);
        if self.error_count == limits::ERRORS {
            self.error(None, error!("stopping at the limit of {} errors", limits::ERRORS).ending_run());
        }
    }

    /// Reports the error in `result`, if any, so that work can go on.
    #[inline]
    pub fn check<T>(&mut self, site: impl Into<Option<Site>>, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error(site, error)).ok()
    }

    pub fn warning(&mut self, site: impl Into<Option<Site>>, warning: Error) {
        if self.warnings != Warnings::Hide && self.diagnostics.len() < limits::ERRORS {
            self.add(Severity::Warning, site.into(), warning);
        }
    }

    #[cold]
    fn add(&mut self, severity: Severity, site: Option<Site>, error: Error) {
        let mut origins = Vec::new();
        let mut inner = site;
        while let Some(site) = inner {
            inner = match self.contexts[site.context].entry {
                Entry::Top => None,
                Entry::Include(outer) => {
                    origins.push(Origin::Include(self.place(outer)));
                    Some(outer)
                }
                Entry::Macro(outer) => {
                    origins.push(Origin::Macro(self.place(outer)));
                    Some(outer)
                }
            };
        }
        // Runaway recursion would otherwise repeat one line hundreds of times.
        origins.dedup();
        let (message, hint) = error.into_message_and_hint();
        self.diagnostics.push(Diagnostic {
            severity,
            place: site.map(|site| self.place(site)),
            message,
            origins,
            hint,
        });
    }
}
