//! Calls a service over loopback, for the tests of the examples.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use axum::Router;
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;

pub async fn serve(router: Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

/// The status and the body of the response.
pub async fn post(address: SocketAddr, path: &str, body: &str) -> (u16, String) {
    let head =
        format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}", body.len());
    let request = format!("{head}\r\n\r\n{body}");
    let exchange = move || {
        let (mut stream, mut response) = (TcpStream::connect(address)?, String::new());
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut response).map(|_| response)
    };
    let response = spawn_blocking(exchange).await.unwrap().unwrap();
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}
