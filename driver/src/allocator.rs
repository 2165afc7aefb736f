//! An allocator on huge pages, for a process that lives for milliseconds.
//!
//! A fresh 4 KiB page costs about as much as assembling thirty lines, and a whole 2 MiB page as much as
//! thirty-five small ones. So blocks are cut from huge pages, rounded to a size class, and kept for later
//! once they are freed. Only large blocks are mapped one by one and given back.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::RefCell;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};

const MIN_ALIGN: usize = 16;
const MAX_ALIGN: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// A thread takes blocks up to this size from a heap of its own, which is refilled a slab at a time.
const SMALL: usize = 2 << 10;
const SLAB: usize = 16 << 10;
/// The shared heap serves those up to this size, and is refilled a region at a time.
const MEDIUM: usize = 2 * HUGE_PAGE;
const REGION: usize = 16 * HUGE_PAGE;
/// A region starts with this much in small pages, which is all that the shortest runs need.
const LEAD: usize = 64 << 10;

const CLASSES: usize = class_of(MEDIUM) + 1;

/// The smallest class that holds `size` bytes. Four classes lead to each power of two.
#[inline]
const fn class_of(size: usize) -> usize {
    let shift = ((size - 1) | (4 * MIN_ALIGN)).ilog2() - 2;
    4 * (shift - MIN_ALIGN.ilog2()) as usize + ((size - 1) >> shift)
}

#[inline]
const fn size_of_class(class: usize) -> usize {
    let doublings = (class / 4).saturating_sub(1);
    ((class - 4 * doublings + 1) * MIN_ALIGN) << doublings
}

struct Heap {
    /// For each class, a list that is linked through the first word of its blocks.
    free: [*mut u8; CLASSES],
    unused: *mut u8,
    unused_size: usize,
}

// SAFETY: the memory that a heap points to is nobody else's.
unsafe impl Send for Heap {}

static SHARED: Mutex<Heap> = Mutex::new(Heap::EMPTY);

thread_local! {
    /// A thread that ends leaves its free blocks unused, but there are few threads and they hold few.
    static OWN: RefCell<Heap> = const { RefCell::new(Heap::EMPTY) };
}

impl Heap {
    const EMPTY: Heap = Heap { free: [null_mut(); _], unused: null_mut(), unused_size: 0 };

    #[inline(always)]
    fn serving<R>(size: usize, work: impl FnOnce(&mut Heap) -> R) -> R {
        match size {
            ..=SMALL => OWN.with_borrow_mut(work),
            _ => work(&mut SHARED.lock().unwrap_or_else(PoisonError::into_inner)),
        }
    }

    #[inline]
    fn take(size: usize, align: usize) -> *mut u8 {
        let class = class_of(size);
        Heap::serving(size, |heap| {
            let freed = match heap.pop(class, align) {
                None if size > SMALL => heap.split(class, align),
                found => found,
            };
            freed.unwrap_or_else(|| heap.cut(size_of_class(class), align))
        })
    }

    /// A freed block may lack an unusual alignment, and is then passed over.
    #[inline]
    fn pop(&mut self, class: usize, align: usize) -> Option<*mut u8> {
        let block =
            Some(self.free[class]).filter(|block| !block.is_null() && block.addr() & (align - 1) == 0)?;
        // SAFETY: `push` left the next block's address there.
        self.free[class] = unsafe { block.cast::<*mut u8>().read() };
        Some(block)
    }

    /// # Safety
    /// `block` must have the size of `class`, and be out of use.
    #[inline]
    unsafe fn push(&mut self, block: *mut u8, class: usize) {
        // SAFETY: every class has the room and alignment for a pointer.
        unsafe { block.cast::<*mut u8>().write(std::mem::replace(&mut self.free[class], block)) }
    }

    /// Takes the start of a larger freed block, such as a growing vector leaves behind.
    fn split(&mut self, class: usize, align: usize) -> Option<*mut u8> {
        let (block, larger) =
            (class + 1..CLASSES).find_map(|larger| Some((self.pop(larger, align)?, larger)))?;
        let (mut used, size) = (size_of_class(class), size_of_class(larger));
        while size - used > SMALL {
            let fitting = class_of(size - used + 1) - 1;
            // SAFETY: this is a part of the freed block that is not handed out.
            unsafe { self.push(block.add(used), fitting) };
            used += size_of_class(fitting);
        }
        Some(block)
    }

    #[inline]
    fn cut(&mut self, size: usize, align: usize) -> *mut u8 {
        if self.unused_size < size + align {
            self.refill(size);
        }
        let skipped = self.unused.addr().wrapping_neg() & (align - 1);
        let block = self.unused.wrapping_add(skipped);
        (self.unused, self.unused_size) = (block.wrapping_add(size), self.unused_size - skipped - size);
        block
    }

    #[cold]
    fn refill(&mut self, size: usize) {
        let (fresh, skipped, size) = match size {
            ..=SMALL => (Heap::take(SLAB, MIN_ALIGN), 0, SLAB),
            _ => (map(REGION, HUGE_PAGE), HUGE_PAGE - LEAD, REGION),
        };
        (self.unused, self.unused_size) = (fresh.wrapping_add(skipped), size - skipped);
    }
}

/// Maps zeros, on huge pages from `offset` on. Linux aligns a mapping whose size is a multiple of theirs.
fn map(size: usize, offset: usize) -> *mut u8 {
    // SAFETY: the mapping is new, and advice changes none of its contents.
    unsafe {
        let start =
            mm::mmap_anonymous(null_mut(), size, ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE)
                .unwrap_or_else(|_| out_of_memory());
        _ = mm::madvise(start.byte_add(offset), size - offset, Advice::LinuxHugepage);
        start.cast()
    }
}

/// Rust would abort, which looks like a crash.
fn out_of_memory() -> ! {
    _ = rustix::io::write(std::io::stderr(), b"rcc: error: out of memory\n");
    // SAFETY: this ends the process at once. Unfinished outputs have no names, so they vanish.
    unsafe { libc::_exit(1) }
}

fn mapped_size(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

pub struct Allocator;

// SAFETY: a block has at least the size and alignment asked for, and is handed out again only after it is freed.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.size() {
            _ if layout.align() > MAX_ALIGN => null_mut(),
            size @ ..=MEDIUM => Heap::take(size, layout.align()),
            size => map(mapped_size(size), 0),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those of `alloc`, whose block has this size.
        unsafe {
            let block = self.alloc(layout);
            if layout.size() <= MEDIUM && !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` is live with layout `old`, and that `size` suits its alignment.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match [old.size(), size] {
                [from, to] if from.min(to) > MEDIUM => {
                    mm::mremap(block.cast(), mapped_size(from), mapped_size(to), MremapFlags::MAYMOVE)
                        .unwrap_or_else(|_| out_of_memory())
                        .cast()
                }
                [from, to] if class_of(from) == class_of(to) => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(old.size()));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `alloc` gave `block` for this layout, and is done with it.
        unsafe {
            match layout.size() {
                size @ ..=MEDIUM => Heap::serving(size, |heap| heap.push(block, class_of(size))),
                size => _ = mm::munmap(block.cast(), mapped_size(size)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_rise_by_steps_and_hold_their_sizes() {
        for size in 1..=MEDIUM {
            let class = class_of(size);
            assert!(size <= size_of_class(class) && size_of_class(class).is_multiple_of(MIN_ALIGN));
            assert!(class == 0 || size > size_of_class(class - 1));
        }
    }

    #[test]
    fn blocks_keep_their_contents_and_alignment_across_threads() {
        #[derive(Clone, Copy, PartialEq)]
        #[repr(align(128))]
        struct Wide(usize);
        let grow = |seed: usize| {
            let (mut bytes, mut wide) = (Vec::new(), Vec::new());
            for step in 0..3000 {
                bytes.push(vec![(seed + step) as u8; step * 7 % 5000]);
                wide.extend([Wide(seed); 20]);
                assert!(wide.as_ptr().is_aligned());
            }
            wide.truncate(9);
            wide.shrink_to_fit();
            assert!(wide == [Wide(seed); 9]);
            bytes
        };
        for _ in 0..3 {
            let threads: Vec<_> = (0..4).map(|seed| std::thread::spawn(move || grow(seed))).collect();
            for (seed, thread) in threads.into_iter().enumerate() {
                for (step, bytes) in thread.join().unwrap().into_iter().enumerate() {
                    assert!(bytes.iter().all(|&byte| byte == (seed + step) as u8));
                    assert!(vec![0_u8; bytes.len()].iter().all(|&byte| byte == 0));
                }
            }
        }
    }
}
