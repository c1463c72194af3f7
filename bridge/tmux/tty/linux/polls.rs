//! Finds the files on which a thread waits in `poll` or `select`. Their list is in the memory of its
//! process, which the kernel opens to whoever may see the system call.

use std::fs::File;
use std::os::unix::fs::FileExt;

#[cfg(target_arch = "x86_64")]
const POLLS: &[libc::c_long] = &[libc::SYS_ppoll, libc::SYS_poll];
#[cfg(not(target_arch = "x86_64"))]
const POLLS: &[libc::c_long] = &[libc::SYS_ppoll];
#[cfg(target_arch = "x86_64")]
const SELECTS: &[libc::c_long] = &[libc::SYS_pselect6, libc::SYS_select];
#[cfg(not(target_arch = "x86_64"))]
const SELECTS: &[libc::c_long] = &[libc::SYS_pselect6];

/// A longer list would cost too much to check each time that a pane is looked at.
const MAX_FILES: u64 = 256;

pub fn is_poll(call: libc::c_long) -> bool {
    POLLS.contains(&call) || SELECTS.contains(&call)
}

/// Takes the first two arguments of a call for which `is_poll` holds.
pub fn files(pid: u32, call: libc::c_long, arguments: [u64; 2]) -> Option<Vec<i32>> {
    if POLLS.contains(&call) {
        let [address, count] = arguments;
        let size = size_of::<libc::pollfd>();
        let list = memory(pid, address, within_limit(count)? * size)?;
        // Each entry starts with the number of its file.
        list.chunks(size).map(|entry| Some(i32::from_ne_bytes(*entry.first_chunk()?))).collect()
    } else {
        let [count, address] = arguments;
        let count = if address == 0 { 0 } else { within_limit(count)? };
        // Each file has a bit, which is set if the thread waits to read it.
        let bits = memory(pid, address, count.div_ceil(8))?;
        let is_set = |file: &usize| bits[file / 8] >> (file % 8) & 1 == 1;
        Some((0..count).filter(is_set).map(|file| file as i32).collect())
    }
}

fn within_limit(count: u64) -> Option<usize> {
    (count <= MAX_FILES).then_some(count as usize)
}

fn memory(pid: u32, address: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    File::open(format!("/proc/{pid}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(bytes)
}
