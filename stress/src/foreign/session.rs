//! The worker process, as the audit sees it: started on demand, and never left behind.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use locktwo_harness::{Finding, Kind};

use super::case::{CallId, Case, Schedule};
use super::entry::Entry;
use super::protocol::{Exports, Failure, Reply, Request, Run};
use super::{Error, Settings};

/// How soon an interrupt is noticed.
const POLL: Duration = Duration::from_millis(50);
/// A library whose initialisers have not returned by now is given up on.
const LOAD_TIME: Duration = Duration::from_secs(12);

/// Why the work in hand has to end.
#[derive(Debug)]
pub(super) enum Stop {
    /// The time is up, or the user has interrupted.
    Enough,
    /// The worker has neither finished nor found itself stuck, well after the time was up.
    Unanswered,
    Failed(Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) struct Session<'a> {
    settings: &'a Settings,
    worker: Option<Worker>,
    /// When to stop waiting for a reply. That is never a finding: only the worker can tell.
    pub(super) limit: Instant,
}

struct Worker {
    child: Child,
    socket: BufReader<UnixStream>,
    /// The case that it last ran.
    case: Option<Case>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl<'a> Session<'a> {
    pub(super) fn open(settings: &'a Settings) -> Result<(Self, Exports), Stop> {
        let mut session = Self { settings, worker: None, limit: Instant::now() + LOAD_TIME };
        match session.start() {
            Err(Stop::Unanswered) => Err(session.refusal("never returned")),
            started => started.map(|exports| (session, exports)),
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.settings.interrupt.load(Relaxed)
    }

    /// Ends the worker, whose locks may be in any state. The next request starts another.
    pub(super) fn discard_worker(&mut self) {
        self.worker = None;
    }

    fn start(&mut self) -> Result<Exports, Stop> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        let (program, arguments) =
            self.settings.worker.split_first().ok_or(io::Error::from(ErrorKind::InvalidInput))?;
        let child = Command::new(program)
            .args(arguments)
            .arg(&self.settings.library)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C goes to the terminal's group, and there would look like a crash.
            .process_group(0)
            .spawn()?;
        self.worker = Some(Worker { child, socket: BufReader::new(ours), case: None });
        match self.request(&Request::Load)? {
            Reply::Loaded(exports) => Ok(exports),
            Reply::Crashed { signal, .. } => Err(self.refusal(&death(signal))),
            reply => Err(unexpected(&reply)),
        }
    }

    fn refusal(&self, what: &str) -> Stop {
        let library = self.settings.library.display();
        Stop::Failed(Error::Library(format!("cannot load {library}: its start-up {what}")))
    }

    /// Sends `request` and waits for the reply. A worker that dies answers [`Reply::Crashed`].
    pub(super) fn request(&mut self, request: &Request) -> Result<Reply, Stop> {
        let mut worker = self.take_worker()?;
        let mut line = serde_json::to_vec(request).map_err(io::Error::from)?;
        line.push(b'\n');
        // If it has died, the read says how.
        _ = worker.socket.get_ref().write_all(&line);
        line.clear();
        while let Err(error) = worker.socket.read_until(b'\n', &mut line) {
            if error.kind() != ErrorKind::WouldBlock {
                break;
            }
            if self.is_interrupted() {
                return Err(Stop::Enough);
            }
            if Instant::now() > self.limit {
                return Err(Stop::Unanswered);
            }
        }
        if !line.ends_with(b"\n") {
            // It may have closed the socket and lived on. One that is dying keeps its own status.
            _ = worker.child.kill();
            let signal = worker.child.wait()?.signal().unwrap_or(0);
            return Ok(Reply::Crashed { signal, during: None });
        }
        let reply = serde_json::from_slice(&line).map_err(io::Error::from)?;
        match &reply {
            Reply::Refused(reason) => return Err(Stop::Failed(Error::Library(reason.clone()))),
            Reply::Crashed { .. } | Reply::Answer(None) | Reply::Stripes { stuck: true, .. } => {}
            Reply::Ran(Run { failure: Some(Failure { knot: Some(_), .. }), .. }) => {}
            _ => self.worker = Some(worker),
        }
        Ok(reply)
    }

    fn take_worker(&mut self) -> Result<Worker, Stop> {
        loop {
            match self.worker.take() {
                Some(worker) => return Ok(worker),
                None => self.start()?,
            };
        }
    }

    /// Runs one execution. A crash comes back as a `trap`.
    pub(super) fn run(
        &mut self,
        case: &Case,
        schedule: &Schedule,
        trace: Option<CallId>,
        patience: Duration,
    ) -> Result<Run, Stop> {
        let mut worker = self.take_worker()?;
        let news = (worker.case.as_ref() != Some(case)).then(|| worker.case.insert(case.clone()));
        let news = news.map(|case| Box::new(case.clone()));
        self.worker = Some(worker);
        let request = Request::Run { case: news, schedule: schedule.clone(), trace, patience };
        match self.request(&request)? {
            Reply::Ran(run) => Ok(run),
            Reply::Crashed { signal, during } => {
                Ok(Run { failure: Some(trap(case, signal, during)), ..Run::default() })
            }
            reply => Err(unexpected(&reply)),
        }
    }
}

fn trap(case: &Case, signal: i32, during: Option<Entry>) -> Failure {
    let culprit = during.map_or("the library".to_owned(), |entry| entry.to_string());
    Failure {
        finding: Finding::new(Kind::Trap, format!("{culprit} {}", death(signal))),
        suspects: during.map_or_else(|| case.entries(None), |entry| [entry].into_iter().collect()),
        knot: None,
    }
}

fn death(signal: i32) -> String {
    let name = match signal {
        0 => return "ended the process".to_owned(),
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGBUS => "SIGBUS",
        libc::SIGABRT => "SIGABRT",
        libc::SIGILL => "SIGILL",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGFPE => "SIGFPE",
        other => &format!("signal {other}"),
    };
    format!("crashed with {name}")
}

pub(super) fn unexpected(reply: &Reply) -> Stop {
    io::Error::new(ErrorKind::InvalidData, format!("it answered {reply:?}")).into()
}
