//! Running a program within a time and a size. Nothing that it does with its pipes can block the caller.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::agent::Limits;

const POLL: Duration = Duration::from_millis(5);
/// How long to wait on quiet pipes after the program has exited. A daemon that it started may hold them for good.
const GRACE: Duration = Duration::from_secs(1);
const STDERR_BYTES: usize = 64 << 10;

pub struct Output {
    pub end: End,
    pub stdout: Vec<u8>,
    /// The last of it.
    pub stderr: String,
}

pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Oversized,
}

enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

pub fn run(command: &mut Command, input: String, timeout: Duration) -> io::Result<Output> {
    let deadline = Instant::now() + timeout;
    let mut running = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
    let (sender, chunks) = mpsc::sync_channel(16);
    if let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (running.0.stdin.take(), running.0.stdout.take(), running.0.stderr.take())
    {
        // A program may answer without reading, so a closed pipe is no fault.
        thread::Builder::new().spawn(move || _ = stdin.write_all(input.as_bytes()))?;
        forward(stdout, Chunk::Stdout, sender.clone())?;
        forward(stderr, Chunk::Stderr, sender)?;
    }
    let (mut stdout, mut stderr, mut last_activity) = (Vec::new(), Vec::new(), Instant::now());
    let end = loop {
        let chunk = chunks.recv_timeout(POLL);
        let is_closed = matches!(chunk, Err(RecvTimeoutError::Disconnected));
        let status = running.0.try_wait()?;
        if status.is_none() || matches!(chunk, Ok(Chunk::Stdout(_))) {
            last_activity = Instant::now();
        }
        match chunk {
            Ok(Chunk::Stdout(bytes)) => stdout.extend(bytes),
            Ok(Chunk::Stderr(bytes)) => keep_last(&mut stderr, &bytes),
            Err(_) => {}
        }
        match status {
            _ if stdout.len() > Limits::REPLY_BYTES => break End::Oversized,
            Some(status) if is_closed || last_activity.elapsed() > GRACE => break End::Exited(status),
            _ if Instant::now() >= deadline => break End::TimedOut,
            _ if is_closed => thread::sleep(POLL),
            _ => {}
        }
    };
    Ok(Output { end, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    wrap: fn(Vec<u8>) -> Chunk,
    sender: SyncSender<Chunk>,
) -> io::Result<()> {
    let mut buffer = vec![0; 16 << 10];
    let copy = move || {
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(wrap(buffer[..length].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    };
    thread::Builder::new().spawn(copy).map(drop)
}

/// Cuts between words, since half of a key would not be masked.
fn keep_last(kept: &mut Vec<u8>, more: &[u8]) {
    kept.extend(more);
    if kept.len() > 2 * STDERR_BYTES {
        let excess = kept.len() - STDERR_BYTES;
        let cut = kept[excess..].iter().position(u8::is_ascii_whitespace).unwrap_or(0);
        kept.drain(..excess + cut);
    }
}

/// Kills the program on every way out but its own exit.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(Some(_))) {
            #[cfg(target_os = "linux")]
            kill_with_descendants(&self.0);
            _ = self.0.kill();
            _ = self.0.wait();
        }
    }
}

/// A process group would be simpler, but would shield the program from the terminal's Ctrl-C.
#[cfg(target_os = "linux")]
fn kill_with_descendants(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process};

    let with_parent = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        // After the name in brackets come the state and the parent.
        Some((process, Pid::from_raw(stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?)?))
    };
    let mut others: Vec<_> = std::fs::read_dir("/proc").into_iter().flatten().filter_map(with_parent).collect();
    let mut doomed = vec![Pid::from_child(child)];
    while let Some(process) = doomed.pop() {
        _ = kill_process(process, Signal::KILL);
        doomed.extend(others.extract_if(.., |(_, parent)| *parent == process).map(|(child, _)| child));
    }
}
