//! Clients that stop reading, or never start to send.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::harness::{ADMIN_TOKEN, Server, refund, until};

fn connect(server: &Server, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

#[test]
fn stalled_clients_give_up_their_places() {
    let server = Server::start();
    // With a body to come, nothing but eviction frees a place for 30 seconds, and then it would be with a 408.
    let unfinished = "POST /inbox/sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n";
    let mut stalled: Vec<_> = (0..512).map(|_| connect(&server, unfinished)).collect();
    server.client("").get("/health").expect(200);
    let mut answer = String::new();
    _ = stalled[0].read_to_string(&mut answer);
    assert_eq!(answer, "");
}

#[test]
fn uploads_that_stall_hold_up_no_other_callers() {
    let server = Server::start();
    let upload = |token: &str, sent: usize| {
        let head = format!("POST /api/v1/cases HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n");
        connect(&server, &format!("{head}Content-Length: 1048576\r\n\r\n{}", " ".repeat(sent)))
    };
    let made_up = (0..40).map(|token| upload(&token.to_string(), 70_000));
    let stalled: Vec<_> = made_up.chain((0..40).map(|_| upload(ADMIN_TOKEN, 0))).collect();

    let mut input = refund::input("A", 40);
    input["history"] = json!("x".repeat(100_000));
    server.submit("refund", &input, &refund::edges("broken"));
    for stream in stalled {
        stream.set_nonblocking(true).unwrap();
        assert_eq!(stream.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock, "it timed out first");
    }
}

#[test]
fn a_token_that_reads_no_answer_is_refused_more_and_another_is_not() {
    let server = Server::start();
    let mut input = refund::input("A", 40);
    input["history"] = json!("x".repeat(1_000_000));
    let id = server.submit("refund", &input, &refund::edges("broken"));
    until("it has ended", || server.states(&id).contains(&"terminal".to_owned()));
    let (record, other) = (format!("/api/v1/cases/{id}/record"), server.service("other", &["read"]));

    // The sockets' buffers take the first few answers on each connection.
    let request = format!("GET {record} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\n\r\n").repeat(12);
    let stalled: Vec<_> = (0..80).map(|_| connect(&server, &request)).collect();
    until("it is refused", || server.admin().get(&record).json["code"] == "rate-limited");
    other.get(&record).expect(200);
    server.admin().get("/api/v1/cases").expect(200);
    drop(stalled);
    until("it is served again", || server.admin().get(&record).status == 200);
}
