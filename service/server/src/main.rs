//! The `spine-server` command.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use spine_server::{Options, Server};

/// Runs Spine workflows as durable cases
#[derive(Parser)]
#[command(name = "spine-server", version)]
enum Command {
    /// Serve the HTTP API and work on cases, until SIGTERM or Ctrl-C
    #[command(after_help = "SPINE_ADMIN_TOKEN sets the first bearer token. SPINE_WEBHOOK_SECRET signs deliveries.")]
    Serve(Options),
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_freed_memory();
    let Command::Serve(options) = Command::parse();
    serve(options).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

/// Left alone, glibc keeps what is freed in eight heaps for each core, and in time keeps blocks of 32 MiB there too.
/// Every heap then grows to the size of the costliest case.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn return_freed_memory() {
    const LARGE_BLOCK: i32 = 1 << 20;
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    // SAFETY: `mallopt` takes no pointers, and no other thread has been started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, cores.div_ceil(2) as i32);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE_BLOCK);
    }
}

fn serve(options: Options) -> io::Result<ExitCode> {
    let server = match Server::start(options) {
        Ok(server) => server,
        Err(error) => {
            eprintln!("{error}");
            return Ok(ExitCode::from(if error.is_invalid() { 2 } else { 1 }));
        }
    };
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let stop = stop_signal()?;
        // Whoever started the server may have closed this pipe, and that is no reason to stop.
        _ = writeln!(io::stdout(), "listening on http://{}", server.address());
        stop.await;
        io::Result::Ok(())
    })?;
    server.shut_down();
    Ok(ExitCode::SUCCESS)
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
