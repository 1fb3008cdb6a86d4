//! The sockets. Each request is read whole and handed to a thread.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Channel, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::Response;
use super::response::Pieces;
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::{clock, log};

const CONNECTIONS: usize = 512;
const HANDLERS: usize = 64;
const HEAD_BYTES: usize = 64 << 10;
/// For a request's head, and again for its body.
const PATIENCE: Duration = Duration::from_secs(30);
/// A client that is cut off while it sends never reads the refusal, so this much more is read and dropped.
const DRAINED_BYTES: usize = 64 << 20;

/// Gives the function that serves until `closed` is sent or dropped.
pub fn prepare(
    app: Arc<App>,
    listener: std::net::TcpListener,
    closed: oneshot::Receiver<()>,
) -> io::Result<impl FnOnce() + Send + use<>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(HANDLERS).build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    Ok(move || runtime.block_on(accept(&app, listener, closed)))
}

async fn accept(app: &Arc<App>, listener: TcpListener, mut closed: oneshot::Receiver<()>) {
    let (open, places) = (GracefulShutdown::new(), Arc::new(Semaphore::new(CONNECTIONS)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(HEAD_BYTES);
    loop {
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            _ = &mut closed => break,
        };
        match accepted {
            Ok((stream, _)) => {
                _ = stream.set_nodelay(true);
                let app = app.clone();
                let service = service_fn(move |request| answer(app.clone(), request));
                let connection = open.watch(http.serve_connection(TokioIo::new(stream), service));
                tokio::spawn(async move { drop((connection.await, place)) });
            }
            Err(error) => {
                log::warn(format_args!("cannot accept a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    _ = timeout(clock::duration(app.settings.shutdown), open.shutdown()).await;
}

type Body = Either<Full<Bytes>, Channel<Bytes, io::Error>>;

async fn answer(app: Arc<App>, request: hyper::Request<Incoming>) -> Result<hyper::Response<Body>, Infallible> {
    let (head, body) = request.into_parts();
    let body = timeout(PATIENCE, read(body, app.settings.body_bytes as usize)).await;
    let body = body.unwrap_or_else(|_| Err(Problem::new(408, "timeout", "the body did not arrive within 30 seconds")));
    let shared = app.clone();
    let response = tokio::task::spawn_blocking(move || shared.router.answer(&shared, head, body)).await;
    let Response(response, pieces) = response.unwrap_or_else(|why| Problem::internal(why).response());
    Ok(response.map(|whole| match pieces {
        None => Either::Left(Full::from(whole)),
        Some(pieces) => Either::Right(stream(app, pieces)),
    }))
}

/// A thread is taken only to make a piece, so a slow reader holds none.
fn stream(app: Arc<App>, mut pieces: Pieces) -> Channel<Bytes, io::Error> {
    let (mut sender, body) = Channel::new(1);
    tokio::spawn(async move {
        let failure = loop {
            let app = app.clone();
            match tokio::task::spawn_blocking(move || pieces(&app).map(|piece| (piece, pieces))).await {
                Ok(Ok((None, _))) => return,
                Ok(Ok((Some(piece), rest))) => {
                    pieces = rest;
                    if sender.send_data(piece.into()).await.is_err() {
                        return;
                    }
                }
                Ok(Err(problem)) => break problem.to_string(),
                Err(panic) => break panic.to_string(),
            }
        };
        log::warn(format_args!("an answer was cut short: {failure}"));
        sender.abort(io::Error::other(failure));
    });
    body
}

async fn read(mut body: Incoming, limit: usize) -> Result<Vec<u8>> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    while length <= limit + DRAINED_BYTES
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|why| Problem::new(400, "malformed", format!("the body cannot be read: {why}")))?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if length <= limit {
            bytes.extend_from_slice(&data);
        }
    }
    if length > limit {
        return Err(Problem::new(413, "too-large", format!("the body is larger than {limit} bytes")).at(""));
    }
    Ok(bytes)
}
