//! Proxies in front of a stand-in.
//!
//! One lets it be `https://discord.com`. Without `api_url`, serenity's own rate limiter is
//! on, as it is in production.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;

use super::Chat;

impl Chat {
    /// An HTTPS proxy that ends every tunnel at the stand-in, and the certificate to trust for it.
    pub fn impersonate(&self, host: &str) -> (SocketAddr, String) {
        self.state().discord.gateway.origin = format!("wss://{host}");
        https_proxy(&self.runtime, host, self.address)
    }

    /// A SOCKS5 proxy that ends every connection to an IPv4 address at the stand-in.
    pub fn socks_proxy(&self) -> SocketAddr {
        let listener = self.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (proxy, stand_in) = (listener.local_addr().unwrap(), self.address);
        self.runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(socks(client, stand_in));
            }
        });
        proxy
    }
}

/// Gives the proxy's address, and the certificate that it has for `host`.
#[allow(deprecated, reason = "ring is the provider that the bridge already builds")]
pub fn https_proxy(runtime: &Runtime, host: &str, stand_in: SocketAddr) -> (SocketAddr, String) {
    let identity = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(Arc::new(
        tokio_rustls::rustls::crypto::ring::default_provider(),
    ));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![identity.cert.der().clone()], key.into()).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let proxy = listener.local_addr().unwrap();
    runtime.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(tunnel(client, acceptor.clone(), stand_in));
        }
    });
    (proxy, identity.cert.pem())
}

async fn socks(mut client: TcpStream, stand_in: SocketAddr) -> std::io::Result<()> {
    let methods = client.read_u16().await? as u8;
    client.read_exact(&mut vec![0; methods.into()]).await?;
    client.write_all(&[5, 0]).await?;
    client.read_exact(&mut [0; 10]).await?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    let mut server = TcpStream::connect(stand_in).await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}

async fn tunnel(
    client: TcpStream,
    acceptor: TlsAcceptor,
    stand_in: SocketAddr,
) -> std::io::Result<()> {
    let mut client = BufReader::new(client);
    let mut request = String::new();
    while client.read_line(&mut request).await? > "\r\n".len() {}
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    let mut client = acceptor.accept(client).await?;
    tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(stand_in).await?)
        .await
        .map(drop)
}
