//! An HTTP server on loopback, to stand in for a model or a webhook's receiver.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Received {
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Mock {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    /// `answer` gives a status and a body, or `None` to hang up. Each connection has a thread, so it may block.
    /// A body of `retry-after: WAIT` is sent as that header too. Without one, a 429 asks for a wait of a second.
    pub fn new(answer: impl Fn(&Received) -> Option<(u16, String)> + Send + Sync + 'static) -> Self {
        Self::start(answer, true)
    }

    /// It keeps no request, for a benchmark that sends very many.
    pub fn forgetful(answer: impl Fn(&Received) -> Option<(u16, String)> + Send + Sync + 'static) -> Self {
        Self::start(answer, false)
    }

    fn start(answer: impl Fn(&Received) -> Option<(u16, String)> + Send + Sync + 'static, keeps: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let shared = Arc::new((answer, mock.received.clone()));
        let serve = move |stream: TcpStream| {
            let (answer, received) = &*shared;
            let mut reader = BufReader::new(&stream);
            loop {
                let request = read(&mut reader)?;
                received.lock().unwrap().extend(keeps.then(|| request.clone()));
                let (status, body) = answer(&request)?;
                let wait = match status {
                    _ if body.starts_with("retry-after: ") => format!("{body}\r\n"),
                    429 => "retry-after: 1\r\n".to_owned(),
                    _ => String::new(),
                };
                let response = format!("HTTP/1.1 {status} Mock\r\n{wait}content-length: {}\r\n\r\n{body}", body.len());
                (&stream).write_all(response.as_bytes()).ok()?;
            }
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serve = serve.clone();
                thread::spawn(move || -> Option<()> { serve(stream) });
            }
        });
        mock
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.received.lock().unwrap().len()
    }
}

fn read(reader: &mut impl BufRead) -> Option<Received> {
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Received { headers, body: String::from_utf8(body).ok()? })
}
