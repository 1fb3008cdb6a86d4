//! An HTTP server on loopback, to stand in for a model or a collector.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub struct Received {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Mock {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    pub fn answering(status: u16, body: &str) -> Self {
        let length = body.len();
        Self::new(Some(format!(
            "HTTP/1.1 {status} Mock\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n{body}"
        )))
    }

    /// A chat completion with this text.
    pub fn model(text: &str) -> Self {
        let completion = serde_json::json!({
            "id": "reply-1",
            "model": "small-2026",
            "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
            "usage": {"prompt_tokens": 31, "completion_tokens": 7},
        });
        Self::answering(200, &completion.to_string())
    }

    /// Closes each connection without a word.
    pub fn hanging_up() -> Self {
        Self::new(Some(String::new()))
    }

    /// Keeps each connection open, and never answers.
    pub fn silent() -> Self {
        Self::new(None)
    }

    fn new(response: Option<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let received = Arc::clone(&mock.received);
        thread::spawn(move || {
            let mut kept_open = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let request = read(&stream);
                received.lock().unwrap().extend(request);
                match &response {
                    Some(response) => _ = stream.write_all(response.as_bytes()),
                    None => kept_open.push(stream),
                }
            }
        });
        mock
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&length| length > 0)?;
    }
    let head = head.to_lowercase();
    let mut body = vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Received { head, body })
}
