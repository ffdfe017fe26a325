//! A file on a web server, fetched by range into blocks on disk, so that a stopped download resumes.

use std::{
    fs,
    io::{self, Read, Write},
    ops::Range,
    panic::AssertUnwindSafe,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use perilune_frames::{Code, Diagnostic, StagedFile};
use perilune_terrain::{ByteSource, cache_folder, is_tiff};
use ureq::{
    Agent, Body,
    http::{Response, StatusCode},
    tls::TlsConfig,
};

use crate::jobs::monitor::Monitor;

const BLOCK: u64 = 1 << 16;
/// A request that fails is made again after each of these waits.
const WAITS_MS: [u64; 4] = [100, 500, 2000, 5000];
const PATIENCE: Duration = Duration::from_secs(30);
/// A range of a few tiles must arrive within this time.
const RANGE_PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Download {
    url: String,
    agent: AssertUnwindSafe<Agent>,
    monitor: AssertUnwindSafe<Monitor>,
    length: u64,
    /// What tells this version of the file from another.
    version: String,
    /// Holds a file for each block that has come.
    folder: PathBuf,
    /// One request is made at a time, which spares the server and fetches no block twice.
    turn: Mutex<()>,
}

/// Why a request failed.
enum Failure {
    Passing(String),
    Lasting(String),
}

impl Download {
    /// Asks for the file's first bytes, and refuses anything but a TIFF.
    pub fn open(url: &str, monitor: &Monitor) -> Result<Self, Diagnostic> {
        let failed = |why: &dyn std::fmt::Display| Diagnostic::new(Code::Unreadable, why).in_file(url);
        // The other provider needs CMake to build, and public terrain has no secret for a quantum computer to find.
        #[allow(deprecated)]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder().http_status_as_error(false).tls_config(tls.build());
        let agent: Agent =
            config.timeout_connect(Some(PATIENCE)).timeout_recv_response(Some(PATIENCE)).build().into();
        let (head, length, version) = with_retries(monitor, || {
            let mut response = ask(&agent, url, 0..512)?;
            let (length, version) = (length_of(&response), version_of(&response));
            let mut head = Vec::new();
            response.body_mut().as_reader().take(512).read_to_end(&mut head).map_err(broken)?;
            Ok((head, length, version))
        })
        .map_err(|error| failed(&error))?;
        if String::from_utf8_lossy(&head).trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            return Err(failed(
                &"the server sent a page of HTML in place of a DEM, as some do for a wrong path; check the address in a browser",
            ));
        }
        let Some(length) = length.filter(|_| is_tiff(&head)) else {
            return Err(failed(
                &"it is not a GeoTIFF of a stated length; download it yourself, and crop the file",
            ));
        };
        let name = format!("{:08x}", crc32fast::hash(format!("{url} {version}").as_bytes()));
        let (agent, monitor) = (AssertUnwindSafe(agent), AssertUnwindSafe(monitor.clone()));
        let folder = cache_folder().join("downloads").join(name);
        let download =
            Self { url: url.to_owned(), agent, monitor, length, version, folder, turn: Mutex::new(()) };
        fs::create_dir_all(&download.folder).map_err(|error| failed(&download.unwritable(&error)))?;
        Ok(download)
    }

    /// Removes the blocks, once they have served.
    pub fn discard(&self) {
        _ = fs::remove_dir_all(&self.folder);
    }

    fn unwritable(&self, error: &io::Error) -> String {
        format!(
            "what is fetched cannot be kept in {}: {error}; make room, or name another folder in PERILUNE_CACHE",
            self.folder.display()
        )
    }

    fn path(&self, block: u64) -> PathBuf {
        self.folder.join(block.to_string())
    }

    fn bytes_of(&self, block: u64) -> Range<u64> {
        block * BLOCK..self.length.min((block + 1) * BLOCK)
    }

    /// Fetches those of some blocks that have not come yet. A server that ignores ranges sends every block.
    fn fetch(&self, blocks: Range<u64>) -> Result<(), Failure> {
        let is_missing = |block: &u64| !self.path(*block).is_file();
        let (Some(first), Some(last)) = (blocks.clone().find(is_missing), blocks.rev().find(is_missing))
        else {
            return Ok(());
        };
        let mut response = ask(&self.agent, &self.url, self.bytes_of(first).start..self.bytes_of(last).end)?;
        if version_of(&response) != self.version {
            return Err(Failure::Lasting(
                "the file changed on the server meanwhile; run the command again".to_owned(),
            ));
        }
        let is_whole = response.status() == StatusCode::OK;
        if !is_whole && !header(&response, "content-range").starts_with(&format!("bytes {}-", first * BLOCK))
        {
            return Err(Failure::Lasting("the server sent another range than was asked for".to_owned()));
        }
        let (mut body, all) = (response.body_mut().as_reader(), self.length.div_ceil(BLOCK));
        for block in if is_whole { 0..all } else { first..last + 1 } {
            let heard = if is_whole {
                self.monitor.progress(block as f64 / all as f64, Some(1.0))
            } else {
                self.monitor.check()
            };
            heard.map_err(|why| Failure::Lasting(why.to_string()))?;
            let mut bytes = vec![0; self.bytes_of(block).count()];
            body.read_exact(&mut bytes).map_err(broken)?;
            let keep = || {
                let mut file = StagedFile::create(&self.path(block))?;
                file.write_all(&bytes).and_then(|()| file.commit())
            };
            keep().map_err(|error| Failure::Lasting(self.unwritable(&error)))?;
        }
        Ok(())
    }
}

impl ByteSource for Download {
    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let blocks = offset / BLOCK..self.length.min(offset + buffer.len() as u64).div_ceil(BLOCK);
        {
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            with_retries(&self.monitor, || self.fetch(blocks.clone()))?;
        }
        let bytes = blocks.map(|block| fs::read(self.path(block))).collect::<io::Result<Vec<_>>>()?.concat();
        bytes.get((offset % BLOCK) as usize..).unwrap_or_default().read_exact(buffer)
    }
}

fn with_retries<T>(monitor: &Monitor, attempt: impl Fn() -> Result<T, Failure>) -> io::Result<T> {
    let mut waits_ms = WAITS_MS.into_iter();
    loop {
        match (attempt(), waits_ms.next().filter(|_| monitor.check().is_ok())) {
            (Ok(found), _) => return Ok(found),
            (Err(Failure::Passing(_)), Some(wait_ms)) => std::thread::sleep(Duration::from_millis(wait_ms)),
            (Err(Failure::Passing(why)), None) => {
                return Err(io::Error::other(format!(
                    "{why}; check the network and any proxy, and run the command again to resume"
                )));
            }
            (Err(Failure::Lasting(why)), _) => return Err(io::Error::other(why)),
        }
    }
}

fn ask(agent: &Agent, url: &str, bytes: Range<u64>) -> Result<Response<Body>, Failure> {
    let request = agent.get(url).header("Range", format!("bytes={}-{}", bytes.start, bytes.end - 1));
    let response = request.config().timeout_recv_body(Some(RANGE_PATIENCE)).build().call().map_err(broken)?;
    match response.status() {
        StatusCode::OK | StatusCode::PARTIAL_CONTENT => Ok(response),
        status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            Err(Failure::Passing(format!("the server answered {status}")))
        }
        status => Err(Failure::Lasting(format!("the server answered {status}; check the address"))),
    }
}

fn broken(error: impl std::fmt::Display) -> Failure {
    Failure::Passing(format!("the connection failed ({error})"))
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The length of the whole file.
fn length_of(response: &Response<Body>) -> Option<u64> {
    let total = header(response, "content-range").rsplit_once('/').map(|(_, total)| total);
    total.unwrap_or_else(|| header(response, "content-length")).parse().ok()
}

fn version_of(response: &Response<Body>) -> String {
    format!("{:?} {} {}", length_of(response), header(response, "etag"), header(response, "last-modified"))
}
