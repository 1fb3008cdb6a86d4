//! An HTTP server on loopback that plays a script and keeps what it was sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

#[derive(Clone)]
pub enum Response {
    Whole {
        status: u16,
        headers: String,
        body: String,
    },
    /// Reads the request, and says nothing until the client leaves.
    Silence,
    /// Closes the connection in the middle of the body.
    Broken,
    /// Sends this again and again until the client leaves.
    Endless {
        burst: String,
        pause: Duration,
    },
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Whole { status, headers: String::new(), body: body.to_string() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }

    fn send(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        match self {
            Self::Whole { status, headers, body } => {
                write!(stream, "HTTP/1.1 {status} Mock\r\n{headers}content-length: {}\r\n\r\n{body}", body.len())?;
                stream.flush()
            }
            Self::Silence => stream.read(&mut [0]).map(drop),
            Self::Broken => stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\n{\"choices\":"),
            Self::Endless { burst, pause } => {
                stream.write_all(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")?;
                let chunk = format!("{:x}\r\n{burst}\r\n", burst.len());
                loop {
                    stream.write_all(chunk.as_bytes())?;
                    thread::sleep(*pause);
                }
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub line: String,
    pub headers: HashMap<String, String>,
    pub body: String,
    pub at: Instant,
}

impl Request {
    fn read(stream: impl Read) -> io::Result<Self> {
        let mut stream = BufReader::new(stream);
        let mut head = stream.by_ref().lines();
        let line = head.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let header = |line: io::Result<String>| {
            line.ok()?.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers: HashMap<_, _> = head.map_while(header).collect();
        let mut body = String::new();
        stream.take(headers.get("content-length").map_or(0, |n| n.parse().unwrap())).read_to_string(&mut body)?;
        Ok(Self { line, headers, body, at: Instant::now() })
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// The script's last response is repeated.
    pub fn new(script: impl Into<Vec<Response>>) -> Self {
        Self::through("http", script, |stream| stream)
    }

    pub fn through<S: Read + Write + Send + 'static>(
        scheme: &str,
        script: impl Into<Vec<Response>>,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("{scheme}://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (script, requests) = (script.into(), mock.requests.clone());
        thread::spawn(move || {
            for (at, stream) in listener.incoming().enumerate() {
                let (mut stream, requests) = (wrap(stream.unwrap()), requests.clone());
                let response = script[at.min(script.len() - 1)].clone();
                thread::spawn(move || {
                    let request = Request::read(&mut stream)?;
                    requests.lock().unwrap().push(request);
                    response.send(&mut stream)
                });
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn only_request(&self) -> Request {
        let [request] = self.requests().try_into().unwrap();
        request
    }
}
