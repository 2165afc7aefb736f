//! Lists that grow a page at a time.
//!
//! A vector that doubles is copied, holds up to twice what it needs, and leaves as much again behind as holes.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rcc_common::ids::Id;

const PAGE: usize = 512;

/// All pages but the last are full. The first grows as a vector does, so a short list stays small.
pub struct Pages<T> {
    pages: Vec<Vec<T>>,
    len: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages { pages: Vec::new(), len: 0 }
    }
}

impl<T> Pages<T> {
    #[inline(always)]
    pub fn push(&mut self, value: T) {
        if self.len.is_multiple_of(PAGE) {
            self.add_page();
        }
        self.pages[self.len / PAGE].push(value);
        self.len += 1;
    }

    #[cold]
    fn add_page(&mut self) {
        self.pages.push(Vec::with_capacity(self.len.min(PAGE)));
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn last(&self) -> Option<&T> {
        self.pages.last()?.last()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flatten()
    }

    /// Frees each page as it is passed.
    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.pages.into_iter().flatten()
    }
}

/// [`Pages`] indexed by one kind of id.
pub struct IdPages<I, T>(Pages<T>, PhantomData<I>);

impl<I, T> Default for IdPages<I, T> {
    fn default() -> Self {
        IdPages(Pages::default(), PhantomData)
    }
}

impl<I: Id, T> IdPages<I, T> {
    #[inline(always)]
    pub fn push(&mut self, value: T) -> I {
        self.0.push(value);
        I::new(self.0.len - 1)
    }

    /// The ids so far. The list may grow while they are visited.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = I> + use<I, T> {
        (0..self.0.len).map(I::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(self.0.iter())
    }
}

impl<I: Id, T> Index<I> for IdPages<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.0.pages[id.index() / PAGE][id.index() % PAGE]
    }
}

impl<I: Id, T> IndexMut<I> for IdPages<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0.pages[id.index() / PAGE][id.index() % PAGE]
    }
}
