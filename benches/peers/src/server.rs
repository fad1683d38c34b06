//! A loopback server on threads of its own, so that its CPU time is not the client's.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

/// Answers every request with this reply. Gives the base URL.
pub fn start(content: &str) -> String {
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"});
    let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
    let body = json!({"id": "r", "model": "m", "choices": [choice], "usage": usage}).to_string();
    let reply =
        format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, reply) = (format!("http://{}/v1", listener.local_addr().unwrap()), &*reply.leak());
    std::thread::spawn(move || {
        listener.incoming().for_each(|socket| drop(std::thread::spawn(move || serve(socket?, reply))))
    });
    url
}

fn serve(socket: TcpStream, reply: &str) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    let (mut socket, mut line, mut length) = (BufReader::new(socket), String::new(), 0);
    while socket.read_line(&mut line)? > 0 {
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.trim().parse().unwrap();
        } else if line == "\r\n" {
            socket.read_exact(&mut vec![0; length])?;
            socket.get_mut().write_all(reply.as_bytes())?;
        }
        line.clear();
    }
    Ok(())
}
