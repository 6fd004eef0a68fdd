//! The worker's line to the audit, and the ways in which it ends.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{panic, thread};

use super::host;
use crate::foreign::protocol::Reply;

static SOCKET: OnceLock<File> = OnceLock::new();

/// Ties this process's life to its parent's, and returns the requests.
pub(super) fn attach() -> BufReader<&'static File> {
    let (Ok(socket), Ok(null)) =
        (io::stdin().as_fd().try_clone_to_owned(), File::open("/dev/null"))
    else {
        exit()
    };
    let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these change only settings of this process, and which file its standard input is.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::setrlimit(libc::RLIMIT_CORE, &raw const no_core);
        libc::dup2(null.as_raw_fd(), libc::STDIN_FILENO);
    }
    let mut socket = SOCKET.get_or_init(|| socket.into());
    // A parent that died before the `prctl` sends no signal. JSON ignores the space.
    if socket.write_all(b" ").is_err() {
        exit();
    }
    // A fault of ours must not pass for one of the library's.
    panic::set_hook(Box::new(|panic| refuse(format!("the worker {panic}"))));
    BufReader::new(socket)
}

pub(super) fn send(reply: &Reply) {
    let mut line = serde_json::to_vec(reply).expect("a reply is plain data");
    line.push(b'\n');
    write(&line);
}

fn write(line: &[u8]) {
    if SOCKET.get().is_none_or(|mut socket| socket.write_all(line).is_err()) {
        exit();
    }
}

pub(super) fn refuse(reason: String) -> ! {
    send(&Reply::Refused(reason));
    exit()
}

/// Reports a fatal signal from its handler. It allocates nothing, as the heap may be the victim.
pub(super) fn die(signal: c_int) -> ! {
    static DYING: AtomicBool = AtomicBool::new(false);
    while DYING.swap(true, Relaxed) {
        thread::yield_now();
    }
    let mut line = io::Cursor::new([0; 128]);
    _ = serde_json::to_writer(&mut line, &Reply::Crashed { signal, during: host::current_entry() });
    _ = line.write_all(b"\n");
    write(&line.get_ref()[..line.position() as usize]);
    exit()
}

/// Ends the process without the library's destructors, which may wait for a stuck thread.
pub(super) fn exit() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}
