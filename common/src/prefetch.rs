//! Asks for memory before it is needed.
//!
//! A large link mostly waits for memory: its inputs are small tables on pages of their own, and a processor
//! neither fetches ahead across a page nor guesses where a hash leads.

const LINE: usize = 64;

/// A reader takes about as long over this many bytes as memory takes to answer.
const DISTANCE: usize = 16 * LINE;

/// The start of a value.
#[inline(always)]
pub fn first<T: ?Sized>(value: &T) {
    line(std::ptr::from_ref(value).cast());
}

#[inline(always)]
pub fn whole<T>(value: &T) {
    start(std::slice::from_ref(value));
}

/// The whole of a short text.
#[inline(always)]
pub fn ends(text: &[u8]) {
    line(text.as_ptr());
    line(text.as_ptr_range().end.wrapping_sub(1));
}

/// The same, for a text in a string table.
#[inline(always)]
pub fn text(table: &[u8], offset: u32) {
    let start = table.as_ptr().wrapping_add(offset as usize);
    line(start);
    line(start.wrapping_add(LINE));
}

/// As much of a table as `ahead` will not cover.
#[inline(always)]
pub fn start<T>(table: &[T]) {
    let offsets = (0..size_of_val(table).min(DISTANCE)).step_by(LINE);
    offsets.for_each(|offset| line(table.as_ptr().cast::<u8>().wrapping_add(offset)));
}

/// What a reader who is now at `value` will soon come to.
#[inline(always)]
pub fn ahead<T: ?Sized>(value: &T) {
    line(std::ptr::from_ref(value).cast::<u8>().wrapping_add(DISTANCE));
}

#[inline(always)]
fn line(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch takes any address, and changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0)
    }
}
