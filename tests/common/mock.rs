//! An HTTP server on loopback that can misbehave in the ways that real ones do.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Each is sent as a chunk of its own.
    pub chunks: Vec<Vec<u8>>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Complete,
    /// The connection closes in the middle of the body.
    Drop,
    /// Nothing more is sent, until the client goes away.
    Stall,
}

impl Reply {
    pub fn status(status: u16, body: impl ToString) -> Self {
        let body = body.to_string();
        let kind = if body.starts_with('<') { "text/html" } else { "application/json" };
        Self {
            status,
            headers: vec![("content-type", kind.into())],
            chunks: vec![body.into()],
            ending: Ending::Complete,
        }
    }

    /// Server-sent events with these data.
    pub fn events(data: impl IntoIterator<Item = impl ToString>) -> Self {
        let chunks =
            data.into_iter().map(|data| format!(": ping\r\n\r\ndata: {}\r\n\r\n", data.to_string()).into()).collect();
        Self {
            status: 200,
            headers: vec![("content-type", "text/event-stream".into())],
            chunks,
            ending: Ending::Complete,
        }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn byte_by_byte(self) -> Self {
        Self { chunks: self.chunks.concat().chunks(1).map(<[u8]>::to_vec).collect(), ..self }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Received {
    /// The request line and the headers.
    pub head: String,
    pub text: String,
    pub body: Value,
}

#[derive(Clone)]
pub struct Mock {
    port: u16,
    received: Arc<Mutex<Vec<Received>>>,
    /// Told when a client leaves a stalled reply.
    pub hung_up: Arc<Notify>,
}

impl Mock {
    /// Gives the replies in order, and then the last one again and again.
    pub async fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies: Vec<_> = replies.into_iter().collect();
        Self::answering(move |number, _| replies[number.min(replies.len() - 1)].clone()).await
    }

    pub async fn answering(answer: impl Fn(usize, &Received) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock =
            Self { port: listener.local_addr().unwrap().port(), received: Arc::default(), hung_up: Arc::default() };
        let (server, answer) = (mock.clone(), Arc::new(answer));
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let (server, answer) = (server.clone(), answer.clone());
                tokio::spawn(async move { server.serve(socket, &*answer).await });
            }
        });
        mock
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    async fn serve(
        &self,
        socket: TcpStream,
        answer: &(dyn Fn(usize, &Received) -> Reply + Sync),
    ) -> std::io::Result<()> {
        socket.set_nodelay(true)?;
        let mut socket = BufReader::new(socket);
        loop {
            let request = read_request(&mut socket).await?;
            let reply = {
                let mut received = self.received.lock().unwrap();
                received.push(request.clone());
                answer(received.len() - 1, &request)
            };
            let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
            socket
                .write_all(
                    format!("HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n{headers}\r\n", reply.status).as_bytes(),
                )
                .await?;
            for chunk in reply.chunks.iter().filter(|chunk| !chunk.is_empty()) {
                socket.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat()).await?;
            }
            match reply.ending {
                Ending::Complete => socket.write_all(b"0\r\n\r\n").await?,
                Ending::Drop => return Ok(()),
                Ending::Stall => {
                    let _ = socket.read_u8().await;
                    self.hung_up.notify_one();
                    return Ok(());
                }
            }
        }
    }
}

async fn read_request(socket: &mut BufReader<TcpStream>) -> std::io::Result<Received> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Err(std::io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut bytes = vec![0; length.unwrap_or(0)];
    socket.read_exact(&mut bytes).await?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Received { head, body: serde_json::from_str(&text).unwrap_or_default(), text })
}
