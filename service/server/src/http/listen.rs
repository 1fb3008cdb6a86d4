//! The sockets. Each request is read whole and handed to a thread.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{Channel, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::connections::{Activity, CONNECTIONS, Connections, Watched};
use super::response::Pieces;
use super::uploads::{Room, Uploads};
use super::usage::Charge;
use super::{Response, router};
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::{auth, clock, log};

const HEAD_BYTES: usize = 64 << 10;
const HEAD_TIME: Duration = Duration::from_secs(30);

/// Gives the function that serves until `closed` is sent or dropped.
pub fn prepare(
    app: Arc<App>,
    listener: std::net::TcpListener,
    closed: oneshot::Receiver<()>,
) -> io::Result<impl FnOnce() + Send + use<>> {
    // With a thread for each connection, no request waits for one behind another caller's.
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(CONNECTIONS).build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    Ok(move || runtime.block_on(accept(&app, listener, closed)))
}

async fn accept(app: &Arc<App>, listener: TcpListener, mut closed: oneshot::Receiver<()>) {
    let (open, mut connections) = (GracefulShutdown::new(), Connections::new());
    let uploads = Arc::new(Uploads::new(app.settings.body_bytes as usize));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(HEAD_BYTES);
    loop {
        let socket = tokio::select! {
            socket = next(&listener, &mut connections) => socket,
            _ = &mut closed => break,
        };
        let activity = socket.activity.clone();
        let client = Client { app: app.clone(), uploads: uploads.clone(), activity: activity.clone() };
        let service = service_fn(move |request| client.clone().answer(request));
        let connection = open.watch(http.serve_connection(TokioIo::new(socket), service));
        tokio::spawn(async move {
            tokio::select! {
                _ = connection => {}
                () = activity.expired() => {}
            }
        });
    }
    drop(listener);
    _ = timeout(clock::duration(app.settings.shutdown), open.shutdown()).await;
}

async fn next(listener: &TcpListener, connections: &mut Connections) -> Watched {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                _ = stream.set_nodelay(true);
                return connections.admit(stream).await;
            }
            Err(error) => {
                log::warn(format_args!("cannot accept a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

type Body = Either<Full<Bytes>, Channel<Bytes, io::Error>>;

#[derive(Clone)]
struct Client {
    app: Arc<App>,
    uploads: Arc<Uploads>,
    activity: Arc<Activity>,
}

/// A body, which counts against its token until the last of it has been written.
struct Unread {
    bytes: Vec<u8>,
    _charge: Option<Charge>,
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Client {
    async fn answer(self, request: hyper::Request<Incoming>) -> Result<hyper::Response<Body>, Infallible> {
        let Self { app, uploads, activity } = self;
        let (head, body) = request.into_parts();
        let mut room = Room::default();
        activity.await_client();
        let body = uploads.read(body, caller_name(&app, &head), &activity, &mut room).await;

        activity.await_server();
        let Response { http, pieces, charge } = if app.router.is_health(&head) {
            app.health.refresh().await;
            app.router.answer(&app, head, body)
        } else {
            let app = app.clone();
            let handled = tokio::task::spawn_blocking(move || {
                let _room = room;
                app.router.answer(&app, head, body)
            });
            handled.await.unwrap_or_else(|why| Problem::internal(why).response())
        };
        activity.await_client();

        Ok(http.map(|bytes| match pieces {
            None => Either::Left(Full::new(Bytes::from_owner(Unread { bytes, _charge: charge }))),
            Some(pieces) => Either::Right(stream(app, pieces, charge)),
        }))
    }
}

/// It is `None` unless the request has a valid token.
async fn caller_name(app: &Arc<App>, head: &Parts) -> Option<String> {
    let (app, secret) = (app.clone(), router::bearer(head)?.to_owned());
    let caller = tokio::task::spawn_blocking(move || auth::by_secret(&app, &secret).ok().flatten()).await;
    Some(caller.ok()??.name)
}

/// A thread is taken only to make a piece, so a slow reader holds none.
fn stream(app: Arc<App>, mut pieces: Pieces, charge: Option<Charge>) -> Channel<Bytes, io::Error> {
    let (mut sender, body) = Channel::new(1);
    tokio::spawn(async move {
        let _charge = charge;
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
