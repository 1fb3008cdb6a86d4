//! Clients that stop reading, or never start to send.

use std::io::{Read, Write};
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
